package dev.ebb.controller.sizing;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.ebb.controller.kube.Leader;
import dev.ebb.controller.rules.Operator;
import dev.ebb.controller.usage.Profiles;
import dev.ebb.inventory.Container;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Pod;
import dev.ebb.inventory.kube.Api;
import dev.ebb.inventory.kube.Installation;
import dev.ebb.inventory.kube.Kube;
import dev.ebb.inventory.kube.Outage;
import dev.ebb.inventory.kube.Refusal;
import dev.ebb.v1.Peer;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Acts on the cluster's scalers and their rules, on one thread, while this replica leads. It asks the API server about
 * a scaler only when that is due, or when something that it knows already has changed.
 */
public final class Sizer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Sizer.class);
    private static final Duration PATIENCE = Duration.ofSeconds(10);
    private static final Duration ROUND = Duration.ofSeconds(2);

    /** {@code leastHistory} is how long a container must have been observed before anything is recommended. */
    public record Settings(Duration leastHistory, boolean mayAct) {}

    record Surroundings(
            Api api,
            InstantSource clock,
            Inventory inventory,
            Profiles profiles,
            Installation installation,
            Leader leader,
            Duration leastHistory,
            boolean mayAct) {}

    /** What calls for a look before one is due, if it changes. */
    private record Cue(Scaler scaler, List<ScalerRule> rules, int rivals, boolean exists, Set<String> news) {}

    private record Last(Look.Outcome outcome, @Nullable Cue cue) {}

    private final Surroundings world;
    private final ScalerWatch watch;
    private final Enrolment enrolment;
    private final Map<String, Last> looks = new HashMap<>();
    private final Outage outage = new Outage(LOG, "act on a WorkloadScaler or its rule", Duration.ofMinutes(1));
    private final Thread thread;

    public Sizer(
            Operator.Cluster cluster,
            ScalerWatch watch,
            Profiles profiles,
            Installation installation,
            Settings settings,
            InstantSource clock) {
        this.watch = watch;
        world = new Surroundings(
                new Api(cluster.client(), PATIENCE),
                clock,
                cluster.inventory(),
                profiles,
                installation,
                cluster.leader(),
                settings.leastHistory,
                settings.mayAct);
        enrolment = new Enrolment(world.api, installation);
        cluster.watch().tell(enrolment::changed);
        thread = Thread.ofPlatform().daemon().name("sizer").start(this::run);
    }

    private void run() {
        try {
            while (true) {
                if (world.leader.isLeading() && watch.isSynced() && !watch.isEmpty()) {
                    round();
                } else {
                    looks.clear();
                    enrolment.retain(Set.of());
                }
                Thread.sleep(ROUND);
            }
        } catch (InterruptedException _) {
            // It was closed.
        }
    }

    private void round() {
        Map<String, List<Scaler>> scalers = watch.byNamespace();
        List<ScalerRule> rules = watch.rules();
        Set<Peer> present = world.inventory.workloads();
        Set<String> namespaces = new TreeSet<>(scalers.keySet());
        present.forEach(workload -> namespaces.add(workload.getNamespace()));
        enrolment.retain(namespaces);
        looks.keySet()
                .retainAll(scalers.values().stream()
                        .flatMap(List::stream)
                        .map(Scaler::uid)
                        .collect(Collectors.toSet()));
        for (String namespace : namespaces) {
            List<Scaler> own = scalers.getOrDefault(namespace, List.of());
            attempt(() -> enrolment.visit(namespace, rules, own, world.clock.instant()));
            Look look = new Look(world, namespace, own, rules);
            for (Scaler scaler : own) {
                Function<Look.Outcome, Cue> cue = outcome ->
                        new Cue(scaler, rules, own.size(), present.contains(scaler.target()), news(scaler, outcome));
                lookIfDue(look, scaler, cue);
            }
        }
        attempt(() ->
                enrolment.report(rules, scalers.values(), world.clock.instant().truncatedTo(ChronoUnit.SECONDS)));
    }

    private void lookIfDue(Look look, Scaler scaler, Function<Look.Outcome, Cue> cue) {
        Last last = looks.get(scaler.uid());
        Look.Outcome before = last == null ? new Look.Outcome(Set.of(), Set.of(), Instant.MIN, false) : last.outcome;
        // Taken before the look, so that nothing which happens during it is missed.
        Cue current = cue.apply(before);
        if (before.due().isAfter(world.clock.instant())
                && last != null
                && (last.cue == null || last.cue.equals(current))) {
            return;
        }
        Duration wait = attempt(() -> looks.put(scaler.uid(), new Last(look.at(scaler), current)));
        if (!wait.isZero()) {
            Instant retry = world.clock.instant().plus(wait);
            looks.put(
                    scaler.uid(),
                    new Last(
                            new Look.Outcome(before.workloads(), before.containers(), retry, before.followsPods()),
                            null));
        }
    }

    /** Which containers have enough history or have run out of memory and, where pods are resized or on trial, how they stand. */
    private Set<String> news(Scaler scaler, Look.Outcome outcome) {
        Instant now = world.clock.instant();
        Set<String> news = new HashSet<>();
        for (Peer workload : outcome.workloads()) {
            for (String container : outcome.containers()) {
                String history = world.profiles.read(
                        new Profiles.Key(workload, container),
                        profile -> (profile.observed().compareTo(world.leastHistory) >= 0) + " " + profile.kill(now));
                news.add(container + " " + Objects.requireNonNullElse(history, "false null"));
            }
            List<Pod> pods = world.inventory.runningPods(workload);
            if (scaler.mode().equals(Policy.Mode.InPlaceOrRecreate.name())
                    || outcome.containers().isEmpty()) {
                pods.forEach(pod -> news.add(pod.uid()));
            }
            if (outcome.followsPods()) {
                pods.forEach(pod -> news.add(pod.uid()
                        + pod.readySince()
                        + pod.containers().stream().map(Container::id).toList()));
            }
        }
        return news;
    }

    private interface Work {
        void run() throws IOException;
    }

    /** Returns how long to wait if it failed, or else zero. One scaler's trouble must not hold up the others. */
    private Duration attempt(Work work) {
        try {
            if (world.leader.isLeading() && !Thread.currentThread().isInterrupted()) {
                work.run();
            }
            return Duration.ZERO;
        } catch (IOException e) {
            boolean raced = e instanceof Refusal refusal && (refusal.isConflict() || refusal.isNotFound());
            return raced ? ROUND : outage.failed(Kube.cause(e));
        } catch (RuntimeException e) {
            LOG.error("a look at a WorkloadScaler failed", e);
            return Duration.ofMinutes(10);
        }
    }

    @Override
    public void close() {
        thread.interrupt();
        Uninterruptibles.joinUninterruptibly(thread, PATIENCE);
    }
}
