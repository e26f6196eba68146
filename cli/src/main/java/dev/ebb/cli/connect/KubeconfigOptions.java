package dev.ebb.cli.connect;

import dev.ebb.kube.ApiEndpoint;
import dev.ebb.kube.Kubeconfig;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Which cluster a command is about, and who its user is. */
public final class KubeconfigOptions {
    @Spec(Spec.Target.MIXEE)
    private CommandSpec command;

    @Option(
            names = "--kubeconfig",
            paramLabel = "FILE",
            description = "The cluster, and who you are. Default: kubectl's.")
    private @Nullable Path file;

    @Option(
            names = "--context",
            paramLabel = "NAME",
            description = "The kubeconfig's context. Default: its current one. savings, cost and nodes add up several.")
    private List<String> contexts = new ArrayList<>();

    public List<Kubeconfig> all() {
        return contexts.isEmpty()
                ? List.of(Kubeconfig.in(file))
                : contexts.stream()
                        .distinct()
                        .map(each -> new Kubeconfig(file, each))
                        .toList();
    }

    public Kubeconfig one() {
        if (all().size() > 1) {
            throw new ParameterException(
                    command.commandLine(), "only savings, cost and nodes take more than one --context");
        }
        return all().getFirst();
    }

    public ApiEndpoint client() {
        return ApiEndpoint.retrying(one());
    }
}
