package dev.ebb.cli.simulation;

import dev.ebb.api.rule.Phase;
import dev.ebb.kube.Installation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Makes calls in bursts: from outside through Services, and so through the wakers, and from pod to pod. */
final class Callers {
    /** The default of a rule's {@code holdFor}. */
    private static final Duration HOLD_FOR = Duration.ofMinutes(5);

    private final Schedule schedule;
    private final Cluster cluster;
    private final Consumer<Call> made;
    private final Map<ActualPod, WakerProcess> wakers = new LinkedHashMap<>();

    /** The rules whose workloads are in a burst. */
    private final Set<String> busy = new HashSet<>();

    /** Is told of each call that reaches neither a pod nor a waker with a route for it. */
    Consumer<Workload> unanswered = _ -> {};

    Callers(Schedule schedule, Cluster cluster, Consumer<Call> made) {
        this.schedule = schedule;
        this.cluster = cluster;
        this.made = made;
        // A waker that is told to end waits until another has taken over, and its callers have gone.
        cluster.lingers = pod -> wakers.get(pod) instanceof WakerProcess waker
                && (!waker.held.isEmpty()
                        || cluster.workloads.stream()
                                .anyMatch(each -> cluster.wakersOf(each.name).contains(pod)));
    }

    WakerProcess waker(ActualPod pod) {
        return wakers.computeIfAbsent(pod, _ -> new WakerProcess(pod, schedule, cluster));
    }

    Stream<WakerProcess.Held> held() {
        return wakers.values().stream().flatMap(waker -> waker.held.stream());
    }

    void callAtRandom() {
        for (String rule : Manifests.RULES) {
            if (schedule.oneIn(busy.contains(rule) ? 15 : 60) && !busy.remove(rule)) {
                busy.add(rule);
            }
        }
        for (Workload workload : cluster.workloads) {
            // Most of what can go wrong does so in a stop.
            int chances = workload.rule.isEmpty() || busy.contains(workload.rule)
                    ? 6
                    : cluster.phase(workload.rule) == Phase.STOPPING ? 25 : 200;
            if (!schedule.oneIn(chances)) {
                continue;
            }
            if (workload.hasService && schedule.oneIn(2)) {
                callService(workload);
            } else {
                callPod(workload);
            }
        }
    }

    void callService(Workload workload) {
        List<ActualPod> endpoints = new ArrayList<>(cluster.routed(workload.name));
        endpoints.addAll(cluster.wakersOf(workload.name));
        if (endpoints.isEmpty()) {
            unanswered.accept(workload);
            return;
        }
        ActualPod server = schedule.oneOf(endpoints);
        if (server.workload.equals(Installation.WAKER) && !waker(server).accept(workload.rule, workload.name)) {
            unanswered.accept(workload);
            return;
        }
        made.accept(new Call(null, server, schedule.now(), false));
    }

    private void callPod(Workload workload) {
        List<ActualPod> servers =
                cluster.pods(workload.name).stream().filter(pod -> pod.ready).toList();
        List<ActualPod> clients = cluster.running().stream()
                .filter(pod ->
                        pod.ready && !pod.workload.equals(workload.name) && cluster.workload(pod.workload) != null)
                .toList();
        if (!servers.isEmpty() && !clients.isEmpty()) {
            made.accept(new Call(schedule.oneOf(clients), schedule.oneOf(servers), schedule.now(), schedule.oneIn(6)));
        }
    }

    void stepWakers() {
        wakers.forEach((pod, waker) -> waker.step(server -> {
            schedule.count("calls passed on by a waker");
            made.accept(new Call(pod, server, schedule.now(), false));
        }));
        held().filter(call -> schedule.isDue(call.since().plus(HOLD_FOR)))
                .findAny()
                .ifPresent(call -> {
                    throw new AssertionError("nothing has woken for " + call);
                });
        wakers.keySet().removeIf(pod -> schedule.isDue(pod.ended));
    }
}
