package dev.ebb.operator.policy;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.ebb.api.policy.Policy;
import dev.ebb.api.rule.Rule;
import dev.ebb.kube.ApiTransport;
import dev.ebb.kube.Installation;
import dev.ebb.kube.Kind;
import dev.ebb.kube.KubeClients;
import dev.ebb.kube.ObjectWatch;
import dev.ebb.kube.Outage;
import dev.ebb.operator.snapshot.WatchedCluster;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the {@link PolicyReconciler} while this replica leads, whenever a policy, a rule or a namespace has changed. */
public final class PolicyOperator implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(PolicyOperator.class);
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final Duration ROUND = Duration.ofSeconds(1);

    private final WatchedCluster cluster;
    private final InstantSource clock;
    private final ObjectWatch<Policy> policies;
    private final Supplier<PolicyReconciler> reconcilers;
    private final AtomicBoolean changed = new AtomicBoolean();
    private final Queue<Rule> removed = new ConcurrentLinkedQueue<>();
    private final Outage outage = new Outage(LOG, "act on an AutoStoppingPolicy", TIMEOUT);
    private final Thread thread;
    private @Nullable PolicyReconciler reconciler;
    private Instant due = Instant.MIN;

    public PolicyOperator(WatchedCluster cluster, Installation installation, InstantSource clock) {
        this.cluster = cluster;
        this.clock = clock;
        ApiTransport api = new ApiTransport(cluster.client(), TIMEOUT);
        reconcilers = () -> new PolicyReconciler(api, installation, cluster.leader()::isLeading);
        policies = new ObjectWatch<>(cluster.client(), Kind.POLICY, Policy::read);
        policies.tell((_, _) -> changed.set(true));
        cluster.namespaces().tell(_ -> changed.set(true));
        cluster.rules().tell((before, after) -> {
            if (before != null && after == null) {
                removed.add(before);
            }
            changed.set(true);
        });
        thread = Thread.ofPlatform().daemon().name("policies").start(this::run);
    }

    private void run() {
        try {
            while (true) {
                if (cluster.leader().isLeading()
                        && policies.isSynced()
                        && cluster.namespaces().isSynced()) {
                    round();
                } else {
                    reconciler = null;
                    removed.clear();
                    due = Instant.MIN;
                }
                Thread.sleep(ROUND);
            }
        } catch (InterruptedException _) {
            // It was closed.
        }
    }

    private void round() {
        Instant now = clock.instant().truncatedTo(ChronoUnit.MILLIS);
        if (!changed.getAndSet(false) && due.isAfter(now)) {
            return;
        }
        PolicyReconciler current = Objects.requireNonNullElseGet(reconciler, reconcilers);
        reconciler = current;
        List<Policy> all = policies.stream().toList();
        while (removed.poll() instanceof Rule rule) {
            current.ruleRemoved(rule, all, now);
        }
        try {
            due = all.isEmpty()
                    ? Instant.MAX
                    : current.reconcile(
                            all, cluster.namespaces().live(), cluster.rules().all(), now);
            outage.over();
        } catch (IOException | RuntimeException e) {
            due = now.plus(outage.failed(KubeClients.cause(e)));
        }
    }

    @Override
    public void close() {
        thread.interrupt();
        Uninterruptibles.joinUninterruptibly(thread, TIMEOUT);
        policies.close();
    }
}
