package dev.ebb.operator.sizing.run;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.ebb.api.NamespaceView;
import dev.ebb.api.scaler.Scaler;
import dev.ebb.api.scaler.ScalerRule;
import dev.ebb.api.scaler.ScalerSpec;
import dev.ebb.controller.usage.UsageProfiles;
import dev.ebb.inventory.Container;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Pod;
import dev.ebb.kube.ApiException;
import dev.ebb.kube.ApiTransport;
import dev.ebb.kube.Installation;
import dev.ebb.kube.KubeClients;
import dev.ebb.kube.Outage;
import dev.ebb.operator.snapshot.NamespaceWatch;
import dev.ebb.operator.snapshot.WatchedCluster;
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
public final class SizingOperator implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SizingOperator.class);
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final Duration ROUND = Duration.ofSeconds(2);

    /** {@code leastHistory} is how long a container must have been observed before anything is recommended. */
    public record Settings(Duration leastHistory, boolean mayAct) {}

    /** What calls for a run before one is due, if it changes. */
    private record Trigger(Scaler scaler, List<ScalerRule> rules, int rivals, boolean exists, Set<String> news) {}

    private record Last(
            ScalerReconciler.Outcome outcome, @Nullable Trigger trigger) {}

    private final SizingEnvironment environment;
    private final Inventory inventory;
    private final UsageProfiles profiles;
    private final ScalerWatch watch;
    private final NamespaceWatch namespaceWatch;
    private final ScalerProvisioner provisioner;
    private final Map<String, Last> lastRuns = new HashMap<>();
    private final Outage outage = new Outage(LOG, "act on a WorkloadScaler or its rule", Duration.ofMinutes(1));
    private final Thread thread;

    public SizingOperator(
            WatchedCluster cluster,
            ScalerWatch watch,
            UsageProfiles profiles,
            Installation installation,
            Settings settings,
            InstantSource clock) {
        this.watch = watch;
        this.profiles = profiles;
        inventory = cluster.inventory();
        namespaceWatch = cluster.namespaces();
        environment = SizingEnvironment.of(
                new ApiTransport(cluster.client(), TIMEOUT),
                clock,
                inventory,
                profiles,
                installation,
                cluster.leader()::isLeading,
                settings);
        provisioner = new ScalerProvisioner(environment.api());
        cluster.watch().tell(provisioner::changed);
        thread = Thread.ofPlatform().daemon().name("scalers").start(this::run);
    }

    private void run() {
        try {
            while (true) {
                if (environment.leading().getAsBoolean()
                        && watch.isSynced()
                        && namespaceWatch.isSynced()
                        && !watch.isEmpty()) {
                    round();
                } else {
                    lastRuns.clear();
                    provisioner.retain(Set.of());
                }
                Thread.sleep(ROUND);
            }
        } catch (InterruptedException _) {
            // It was closed.
        }
    }

    private void round() {
        Map<String, List<Scaler>> scalers = watch.byNamespace();
        List<ScalerRule> all = watch.rules();
        Map<String, NamespaceView> live = namespaceWatch.live();
        Set<Peer> present = inventory.workloads();
        Set<String> namespaces = new TreeSet<>(scalers.keySet());
        present.forEach(workload -> namespaces.add(workload.getNamespace()));
        namespaces.retainAll(live.keySet());
        provisioner.retain(namespaces);
        lastRuns.keySet()
                .retainAll(scalers.values().stream()
                        .flatMap(List::stream)
                        .map(Scaler::uid)
                        .collect(Collectors.toSet()));
        for (String namespace : namespaces) {
            NamespaceView view = Objects.requireNonNull(live.get(namespace));
            List<ScalerRule> rules = all.stream()
                    .filter(rule -> rule.reaches(view, environment.installation()))
                    .toList();
            List<Scaler> own = scalers.getOrDefault(namespace, List.of());
            attempt(() -> provisioner.provision(
                    namespace, rules, own, environment.clock().instant()));
            ScalerReconciler reconciler = new ScalerReconciler(environment, namespace, own, rules);
            for (Scaler scaler : own) {
                Function<ScalerReconciler.Outcome, Trigger> trigger = outcome -> new Trigger(
                        scaler, rules, own.size(), present.contains(scaler.target()), news(scaler, outcome));
                reconcileIfDue(reconciler, scaler, trigger);
            }
        }
        attempt(() -> provisioner.report(
                all, scalers.values(), environment.clock().instant().truncatedTo(ChronoUnit.SECONDS)));
    }

    private void reconcileIfDue(
            ScalerReconciler reconciler, Scaler scaler, Function<ScalerReconciler.Outcome, Trigger> trigger) {
        Last last = lastRuns.get(scaler.uid());
        ScalerReconciler.Outcome before =
                last == null ? new ScalerReconciler.Outcome(Set.of(), Set.of(), Instant.MIN, false) : last.outcome;
        // Taken before the run, so that nothing which happens during it is missed.
        Trigger current = trigger.apply(before);
        if (before.due().isAfter(environment.clock().instant())
                && last != null
                && (last.trigger == null || last.trigger.equals(current))) {
            return;
        }
        Duration wait = attempt(() -> lastRuns.put(scaler.uid(), new Last(reconciler.reconcile(scaler), current)));
        if (!wait.isZero()) {
            Instant retry = environment.clock().instant().plus(wait);
            lastRuns.put(
                    scaler.uid(),
                    new Last(
                            new ScalerReconciler.Outcome(
                                    before.workloads(), before.containers(), retry, before.followsPods()),
                            null));
        }
    }

    /** Which containers have enough history or have run out of memory and, where pods are resized or on trial, how they stand. */
    private Set<String> news(Scaler scaler, ScalerReconciler.Outcome outcome) {
        Instant now = environment.clock().instant();
        Set<String> news = new HashSet<>();
        for (Peer workload : outcome.workloads()) {
            for (String container : outcome.containers()) {
                String history = profiles.read(
                        new UsageProfiles.Key(workload, container),
                        profile -> (profile.observed().compareTo(environment.leastHistory()) >= 0) + " "
                                + profile.kill(now));
                news.add(container + " " + Objects.requireNonNullElse(history, "false null"));
            }
            List<Pod> pods = inventory.runningPods(workload);
            if (scaler.mode() == ScalerSpec.UpdateMode.InPlaceOrRecreate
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
            if (environment.leading().getAsBoolean() && !Thread.currentThread().isInterrupted()) {
                work.run();
            }
            return Duration.ZERO;
        } catch (IOException e) {
            boolean raced = e instanceof ApiException refusal && (refusal.isConflict() || refusal.isNotFound());
            return raced ? ROUND : outage.failed(KubeClients.cause(e));
        } catch (RuntimeException e) {
            LOG.error("reconciling a WorkloadScaler failed", e);
            return Duration.ofMinutes(10);
        }
    }

    @Override
    public void close() {
        thread.interrupt();
        Uninterruptibles.joinUninterruptibly(thread, TIMEOUT);
    }
}
