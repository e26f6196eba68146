package dev.ebb.operator;

import dev.ebb.common.IgnoreRule;
import dev.ebb.controller.Observations;
import dev.ebb.controller.tls.ServerTls;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.read.ClusterWatch;
import dev.ebb.kube.Installation;
import dev.ebb.kube.lease.LeaderElector;
import dev.ebb.operator.policy.PolicyOperator;
import dev.ebb.operator.sizing.run.ScalerWatch;
import dev.ebb.operator.sizing.run.SizingOperator;
import dev.ebb.operator.sleep.SleepEnvironment;
import dev.ebb.operator.sleep.WakerDeployment;
import dev.ebb.operator.sleep.run.SleepOperator;
import dev.ebb.operator.snapshot.RuleWatch;
import dev.ebb.operator.snapshot.WatchedCluster;
import dev.ebb.operator.webhook.TouchRecorder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Starts all that changes the cluster: sizing, sleep, policies and the webhook. Closing it stops them. */
public final class Operator implements AutoCloseable {
    /**
     * What the operator may do.
     *
     * @param waker null if it may change no workload
     * @param ignored the user's ignore rules
     * @param leastHistory how long a container must have been observed before it is sized
     * @param webhookPort null for no webhook
     * @param programs the users whose requests are no use
     * @param auditToken by which the API server may send its audit events; null if it may not
     */
    public record Settings(
            @Nullable WakerDeployment waker,
            SleepEnvironment.Powers powers,
            List<IgnoreRule> ignored,
            Duration leastHistory,
            @Nullable Integer webhookPort,
            List<String> programs,
            @Nullable Supplier<String> auditToken) {}

    /** The last to start first. */
    private final Deque<Runnable> ends = new ArrayDeque<>();

    public Operator(
            KubernetesClient client,
            Inventory inventory,
            ClusterWatch watch,
            ClusterViews views,
            Observations controller,
            ServerTls tls,
            Settings settings,
            InstantSource clock) {
        Installation installation = tls.installation();
        WakerDeployment waker = settings.waker;
        RuleWatch rules = views.rules;
        ScalerWatch scalers = views.scalers;
        LeaderElector leader = new LeaderElector(
                client,
                installation,
                clock,
                () -> controller.isReady() && rules.isSynced() && (waker != null || !scalers.isEmpty()));
        ends.push(leader::close);
        WatchedCluster cluster = new WatchedCluster(client, inventory, watch, rules, views.namespaces, leader);
        SizingOperator.Settings sizing = new SizingOperator.Settings(settings.leastHistory, waker != null);
        ends.push(new SizingOperator(cluster, scalers, controller.profiles(), installation, sizing, clock)::close);
        if (waker != null) {
            ends.push(
                    new SleepOperator(cluster, controller, tls, waker, settings.powers, settings.ignored, clock)
                            ::close);
            ends.push(new PolicyOperator(cluster, installation, clock)::close);
        }
        if (settings.webhookPort instanceof Integer port) {
            ends.push(
                    new TouchRecorder(
                            cluster,
                            installation,
                            new InetSocketAddress(port),
                            settings.programs,
                            settings.auditToken,
                            clock)::close);
        }
    }

    @Override
    public void close() {
        ends.forEach(Runnable::run);
    }
}
