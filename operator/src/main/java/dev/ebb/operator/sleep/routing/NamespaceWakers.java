package dev.ebb.operator.sleep.routing;

import com.google.common.collect.Streams;
import com.google.common.collect.Table;
import dev.ebb.api.rule.Rule;
import dev.ebb.kube.Installation;
import dev.ebb.operator.sleep.SleepEnvironment;
import dev.ebb.operator.sleep.decide.WakerActivity;
import dev.ebb.operator.sleep.decide.WakerSize;
import dev.ebb.operator.snapshot.NamespaceReader;
import dev.ebb.operator.snapshot.NamespaceSnapshot;
import dev.ebb.operator.snapshot.NetworkPolicyView;
import dev.ebb.operator.snapshot.WorkloadView;
import dev.ebb.v1.Peer;
import dev.ebb.v1.WakerPlan;
import dev.ebb.v1.WakerReport;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** A namespace's wakers. Most have one, and {@code WakerRoutes} says when there are more. */
public final class NamespaceWakers implements AutoCloseable {
    private final Map<String, ManagedWaker> wakers = new ConcurrentSkipListMap<>();
    private final Function<String, ManagedWaker> maker;
    private final SleepEnvironment environment;

    public NamespaceWakers(SleepEnvironment environment, String namespace, NamespaceReader reader, Runnable changed) {
        this.environment = environment;
        maker = name -> new ManagedWaker(environment, namespace, name, reader, changed);
    }

    ManagedWaker named(String name) {
        return wakers.computeIfAbsent(name, maker);
    }

    private Stream<ManagedWaker> of(Rule rule) {
        return rule.status().wakers().stream().map(this::named);
    }

    /** Takes in those that rules lead to, and those that an earlier controller has left. */
    public void find(NamespaceSnapshot snapshot) {
        Streams.concat(
                        snapshot.rules().stream().flatMap(rule -> rule.status().wakers().stream()),
                        snapshot.workloads().stream()
                                .map(WorkloadView::peer)
                                .filter(Installation::isWaker)
                                .map(Peer::getName),
                        snapshot.policies().stream()
                                .filter(NetworkPolicyView::isEbbs)
                                .map(NetworkPolicyView::name))
                .forEach(this::named);
    }

    /** Any thread may ask. */
    public boolean hasDemand() {
        return wakers.values().stream().anyMatch(ManagedWaker::hasDemand);
    }

    /** Says whether these ports admit only whom they should. */
    public boolean guard(List<WakerNetworkPolicy.Port> ports, NamespaceSnapshot snapshot) {
        boolean guarded = true;
        for (var each : wakers.entrySet()) {
            guarded &= each.getValue()
                    .guard(
                            ports.stream()
                                    .filter(port -> port.route().waker().equals(each.getKey()))
                                    .toList(),
                            snapshot);
        }
        return guarded;
    }

    /** Puts a plan in force. Its rows are the wakers, and its columns the rules. */
    public void follow(Table<String, String, WakerPlan.Application> plan, NamespaceSnapshot snapshot) {
        wakers.forEach((name, waker) -> waker.follow(List.copyOf(plan.row(name).values()), snapshot));
    }

    /** Makes the wakers that are needed, removes the others once they are done, and says whether any is left. */
    public boolean run(Set<String> needed, NamespaceSnapshot snapshot) throws IOException {
        WakerSize size = new WakerSize(snapshot, environment.waker().scale().min(), needed);
        boolean any = false;
        for (ManagedWaker waker : wakers.values()) {
            any |= waker.run(size, snapshot);
        }
        return any;
    }

    /** The pods that serve a rule's application, in whichever of its phases. None, unless each of its wakers has one. */
    public List<WakerActivity> serving(Rule rule) {
        List<List<WakerActivity>> all =
                of(rule).map(waker -> waker.serving(rule.name())).toList();
        return all.contains(List.of())
                ? List.of()
                : all.stream().flatMap(List::stream).toList();
    }

    /** Those, and the ones that have served it, and may still carry its connections. */
    public List<WakerActivity> heard(Rule rule) {
        return wakers.values().stream()
                .flatMap(waker -> waker.heard(rule.name()).stream())
                .toList();
    }

    /** What one waker says of the rule's application. Nothing, unless all of its pods are heard. */
    public List<WakerActivity> heardInFull(String name, Rule rule, NamespaceSnapshot snapshot) {
        return wakers.get(name) instanceof ManagedWaker waker && !waker.hasUnheardPod(snapshot)
                ? waker.heard(rule.name())
                : List.of();
    }

    boolean mayHoldCalls(Rule rule, NamespaceSnapshot snapshot) {
        return of(rule).anyMatch(waker -> waker.mayHoldCalls(rule.name(), snapshot));
    }

    /** Whether each of its wakers has a pod that listens for the rule's application as it is now. */
    boolean areListening(Rule rule) {
        return of(rule).noneMatch(waker -> waker.listening(rule.name()).isEmpty());
    }

    /** Those that are about the rule's application as it is now. */
    Stream<WakerReport> reports(Rule rule) {
        return of(rule).flatMap(waker -> waker.reports(rule.name()));
    }

    /** Whether the API server has refused what one of them needs. A pod matters only while one is {@code missing}. */
    boolean isRefused(Rule rule, boolean missing, NamespaceSnapshot snapshot) {
        return of(rule).anyMatch(waker -> waker.isRefused(missing, snapshot));
    }

    /** Why one does not listen. */
    String trouble(Rule rule, NamespaceSnapshot snapshot) {
        return of(rule).map(waker -> waker.trouble(snapshot))
                .filter(cause -> !cause.isEmpty())
                .findFirst()
                .orElse("it has no running pod");
    }

    @Override
    public void close() {
        wakers.values().forEach(ManagedWaker::close);
    }
}
