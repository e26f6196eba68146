package dev.ebb.cli;

import dev.ebb.controller.Controller;
import dev.ebb.controller.IgnoreRule;
import dev.ebb.controller.api.Access;
import dev.ebb.controller.kube.Leader;
import dev.ebb.controller.rules.Operator;
import dev.ebb.controller.rules.RuleWatch;
import dev.ebb.controller.rules.Sleepers;
import dev.ebb.controller.rules.WakerDeployment;
import dev.ebb.controller.sizing.ScalerWatch;
import dev.ebb.controller.sizing.Sizer;
import dev.ebb.controller.touch.Touches;
import dev.ebb.controller.trust.Gate;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.kube.ClusterWatch;
import dev.ebb.inventory.kube.Installation;
import dev.ebb.wire.Failure;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** What the controller does about the cluster's rules and scalers. Closing it stops that. */
final class ActOptions implements AutoCloseable {
    @Spec(Spec.Target.MIXEE)
    private CommandSpec command;

    @Mixin
    private WakerOptions wakers;

    @Option(names = "--proxy-ingresses", description = "Let rules with 'detection: Proxy' change their Ingresses.")
    private boolean proxy;

    @Option(names = "--delete-namespaces", description = "Let rules with 'deleteAfter' delete namespaces that opt in.")
    private boolean delete;

    @Option(
            names = "--webhook-port",
            paramLabel = "PORT",
            description = "Serve the admission webhook by which kubectl counts as use.")
    private @Nullable Integer webhookPort;

    @Option(
            names = "--webhook-ignore-user",
            split = ",",
            paramLabel = "NAME",
            description = "A user who is a program. The name may end in *.")
    private List<String> programs = new ArrayList<>();

    @Option(
            names = "--least-history",
            paramLabel = "DURATION",
            description = "How long a container must have been observed before a WorkloadScaler sizes it. Default: 1d.")
    private Duration leastHistory = Duration.ofDays(1);

    /** The last to start first. */
    private final Deque<Runnable> ends = new ArrayDeque<>();

    /** The rules with which the map is to be made. */
    List<IgnoreRule> ignoring(List<IgnoreRule> given, Access access) {
        if (webhookPort != null && (webhookPort < 1 || webhookPort > 65_535)) {
            throw new ParameterException(command.commandLine(), "--webhook-port must be from 1 to 65535");
        }
        if (wakers.deployment() == null) {
            if (proxy || delete || webhookPort != null) {
                throw new ParameterException(
                        command.commandLine(),
                        "--proxy-ingresses, --delete-namespaces and --webhook-port need --waker-image");
            }
            return given;
        }
        if (!(access instanceof Gate gate)) {
            throw new Failure(
                    "wakers obey only a controller with TLS: pass --listen 0.0.0.0:7447 in a cluster, or drop --waker-image");
        }
        return Stream.concat(given.stream(), Stream.of(Operator.ownCalls(gate.installation())))
                .toList();
    }

    void start(
            NameOptions names,
            Inventory inventory,
            Controller controller,
            Access access,
            List<IgnoreRule> given,
            InstantSource clock) {
        if (!(names.client() instanceof KubernetesClient client
                && names.watch() instanceof ClusterWatch watch
                && names.rules() instanceof RuleWatch rules)) {
            return;
        }
        Sleepers.follow(rules, controller);
        // One on loopback is somebody's own, and leaves the cluster's objects to the one that is installed there.
        if (!(access instanceof Gate gate)) {
            return;
        }
        WakerDeployment waker = wakers.deployment();
        Installation installation = gate.installation();
        ScalerWatch scalers = new ScalerWatch(client);
        ends.push(scalers::close);
        Leader leader = new Leader(
                client,
                installation,
                clock,
                () -> controller.isReady() && rules.isSynced() && (waker != null || !scalers.isEmpty()));
        ends.push(leader::close);
        Operator.Cluster cluster = new Operator.Cluster(client, inventory, watch, rules, leader);
        Sizer.Settings sizing = new Sizer.Settings(leastHistory, waker != null);
        ends.push(new Sizer(cluster, scalers, controller.profiles(), installation, sizing, clock)::close);
        if (waker != null) {
            ends.push(
                    new Operator(cluster, controller, gate, waker, new Operator.Powers(proxy, delete), given, clock)
                            ::close);
        }
        if (webhookPort != null) {
            ends.push(new Touches(cluster, installation, new InetSocketAddress(webhookPort), programs, clock)::close);
        }
    }

    @Override
    public void close() {
        ends.forEach(Runnable::run);
    }
}
