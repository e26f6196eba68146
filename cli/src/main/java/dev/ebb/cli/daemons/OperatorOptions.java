package dev.ebb.cli.daemons;

import dev.ebb.cli.options.NameOptions;
import dev.ebb.common.IgnoreRule;
import dev.ebb.controller.Controller;
import dev.ebb.controller.auth.AccessPolicy;
import dev.ebb.controller.auth.Authenticator;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.read.ClusterWatch;
import dev.ebb.kube.TokenFile;
import dev.ebb.operator.ClusterViews;
import dev.ebb.operator.Operator;
import dev.ebb.operator.StoppedWorkloads;
import dev.ebb.operator.sleep.SleepEnvironment;
import dev.ebb.operator.sleep.run.SleepOperator;
import dev.ebb.operator.snapshot.RuleWatch;
import dev.ebb.wire.Failure;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** What the controller does about the cluster's rules and scalers. Closing it stops that. */
final class OperatorOptions implements AutoCloseable {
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
            names = "--audit-token-file",
            paramLabel = "FILE",
            description =
                    "Take the API server's audit events at /audit of the webhook's port, from whoever shows this token.")
    private @Nullable Path auditToken;

    @Option(
            names = "--least-history",
            paramLabel = "DURATION",
            description = "How long a container must have been observed before a WorkloadScaler sizes it. Default: 1d.")
    private Duration leastHistory = Duration.ofDays(1);

    private @Nullable Operator operator;

    /** The rules with which the map is to be made. */
    List<IgnoreRule> ignoring(List<IgnoreRule> given, AccessPolicy access) {
        if (webhookPort != null && (webhookPort < 1 || webhookPort > 65_535)) {
            throw new ParameterException(command.commandLine(), "--webhook-port must be from 1 to 65535");
        }
        if (auditToken != null && webhookPort == null) {
            throw new ParameterException(command.commandLine(), "--audit-token-file needs --webhook-port");
        }
        if (wakers.deployment() == null) {
            if (proxy || delete || webhookPort != null) {
                throw new ParameterException(
                        command.commandLine(),
                        "--proxy-ingresses, --delete-namespaces and --webhook-port need --waker-image");
            }
            return given;
        }
        if (!(access instanceof Authenticator authenticator)) {
            throw new Failure(
                    "wakers obey only a controller with TLS: pass --listen 0.0.0.0:7447 in a cluster, or drop --waker-image");
        }
        return Stream.concat(
                        given.stream(),
                        Stream.of(SleepOperator.ownCalls(authenticator.tls().installation())))
                .toList();
    }

    /** Null unless names come from Kubernetes. */
    @Nullable
    ClusterViews views(NameOptions names, Controller controller) {
        if (!(names.client() instanceof KubernetesClient client && names.rules() instanceof RuleWatch rules)) {
            return null;
        }
        StoppedWorkloads.follow(rules, controller);
        return new ClusterViews(client, rules, controller.profiles(), leastHistory);
    }

    void start(
            NameOptions names,
            @Nullable ClusterViews views,
            Inventory inventory,
            Controller controller,
            AccessPolicy access,
            List<IgnoreRule> given,
            InstantSource clock) {
        if (!(names.client() instanceof KubernetesClient client
                && names.watch() instanceof ClusterWatch watch
                && views != null)) {
            return;
        }
        // One on loopback is somebody's own, and leaves the cluster's objects to the one that is installed there.
        if (access instanceof Authenticator authenticator) {
            Operator.Settings settings = new Operator.Settings(
                    wakers.deployment(),
                    new SleepEnvironment.Powers(proxy, delete),
                    given,
                    leastHistory,
                    webhookPort,
                    programs,
                    auditToken == null ? null : new TokenFile(auditToken));
            operator = new Operator(client, inventory, watch, views, controller, authenticator.tls(), settings, clock);
        }
    }

    @Override
    public void close() {
        if (operator != null) {
            operator.close();
        }
    }
}
