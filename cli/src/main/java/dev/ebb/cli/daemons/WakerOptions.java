package dev.ebb.cli.daemons;

import dev.ebb.operator.sleep.WakerDeployment;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** How the controller runs wakers. */
final class WakerOptions {
    enum PullPolicy {
        Always,
        IfNotPresent,
        Never
    }

    private static final int MAX_REPLICAS = 20;

    @Spec(Spec.Target.MIXEE)
    private CommandSpec command;

    @Option(
            names = "--waker-image",
            paramLabel = "IMAGE",
            description = "Act on workloads, and run the wakers of AutoStoppingRules from this image of Ebb.")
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

    @Option(names = "--waker-replicas", paramLabel = "N", description = "The pods of each waker. Default: 1.")
    private int replicas = 1;

    @Option(
            names = "--waker-max-replicas",
            paramLabel = "N",
            description = "If more than that, each waker gets a HorizontalPodAutoscaler.")
    private int maxReplicas;

    @Option(
            names = "--waker-target-memory",
            paramLabel = "MIB",
            description = "The memory of a pod that the autoscaler aims for. Default: 128.")
    private int targetMebibytes = 128;

    /** Null if the controller does not act. */
    @Nullable
    WakerDeployment deployment() {
        if (replicas < 1 || Math.max(replicas, maxReplicas) > MAX_REPLICAS || targetMebibytes < 1) {
            throw new ParameterException(
                    command.commandLine(),
                    "--waker-replicas and --waker-max-replicas go from 1 to " + MAX_REPLICAS
                            + ", and --waker-target-memory must be above 0");
        }
        var scale = new WakerDeployment.Scale(replicas, Math.max(replicas, maxReplicas), targetMebibytes);
        return image == null ? null : new WakerDeployment(image, pullPolicy.name(), List.copyOf(pullSecrets), scale);
    }
}
