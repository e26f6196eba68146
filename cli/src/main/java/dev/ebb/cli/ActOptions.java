package dev.ebb.cli;

import dev.ebb.controller.Controller;
import dev.ebb.controller.IgnoreRule;
import dev.ebb.controller.api.Access;
import dev.ebb.controller.rules.Operator;
import dev.ebb.controller.rules.RuleWatch;
import dev.ebb.controller.rules.Sleepers;
import dev.ebb.controller.rules.WakerDeployment;
import dev.ebb.controller.trust.Gate;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.kube.ClusterWatch;
import dev.ebb.wire.Failure;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Whether the controller acts on rules, and how it runs their wakers. Closing it stops that. */
final class ActOptions implements AutoCloseable {
    enum PullPolicy {
        Always,
        IfNotPresent,
        Never
    }

    @Option(
            names = "--waker-image",
            paramLabel = "IMAGE",
            description = "Act on AutoStoppingRules, and run their wakers from this image of Ebb.")
    private @Nullable String image;

    @Option(
            names = "--waker-pull-policy",
            paramLabel = "POLICY",
            description = "Always, IfNotPresent (the default) or Never.")
    private PullPolicy pullPolicy = PullPolicy.IfNotPresent;

    @Option(
            names = "--waker-pull-secret",
            split = ",",
            paramLabel = "NAME",
            description = "A Secret for pulling the image, which each rule's namespace must have.")
    private List<String> pullSecrets = new ArrayList<>();

    private @Nullable Operator operator;

    /** The rules with which the map is to be made. */
    List<IgnoreRule> ignoring(List<IgnoreRule> given, Access access) {
        return image == null
                ? given
                : Stream.concat(
                                given.stream(),
                                Stream.of(Operator.ownCalls(gate(access).installation())))
                        .toList();
    }

    void start(
            NameOptions names,
            Inventory inventory,
            Controller controller,
            Access access,
            List<IgnoreRule> given,
            InstantSource clock) {
        if (names.client() instanceof KubernetesClient client
                && names.watch() instanceof ClusterWatch watch
                && names.rules() instanceof RuleWatch rules) {
            Sleepers.follow(rules, controller);
            if (image != null) {
                operator = new Operator(
                        new Operator.Cluster(client, inventory, watch, rules),
                        controller,
                        gate(access),
                        new WakerDeployment(image, pullPolicy.name(), List.copyOf(pullSecrets)),
                        given,
                        clock);
            }
        }
    }

    private static Gate gate(Access access) {
        if (access instanceof Gate gate) {
            return gate;
        }
        throw new Failure(
                "wakers obey only a controller with TLS: pass --listen 0.0.0.0:7447 in a cluster, or drop --waker-image");
    }

    @Override
    public void close() {
        if (operator != null) {
            operator.close();
        }
    }
}
