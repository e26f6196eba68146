package dev.ebb.cli.admin;

import dev.ebb.cli.connect.KubeconfigOptions;
import dev.ebb.common.Printable;
import dev.ebb.kube.ApiEndpoint;
import dev.ebb.kube.ApiTransport;
import dev.ebb.kube.Installation;
import dev.ebb.operator.admin.Restorer;
import dev.ebb.wire.Failure;
import java.time.Duration;
import java.time.InstantSource;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
        name = "restore",
        description = "Bring back all that rules have stopped, with no controller, and keep it awake for 10 minutes.")
public final class RestoreCommand implements Runnable {
    static final class Scope {
        @Option(
                names = {"-A", "--all-namespaces", "--all"},
                description = "In every namespace.")
        boolean all;

        @Option(
                names = {"-n", "--namespace"},
                paramLabel = "NAMESPACE",
                description = "In this one.")
        String namespace = "";
    }

    @Spec
    private CommandSpec command;

    @ArgGroup(multiplicity = "1")
    private Scope scope = new Scope();

    @Mixin
    private KubeconfigOptions kubeconfig;

    @Override
    public void run() {
        if (!scope.all && !Installation.isNamespace(scope.namespace)) {
            throw new ParameterException(
                    command.commandLine(), "'" + scope.namespace + "' is not the name of a namespace");
        }
        try (ApiEndpoint client = kubeconfig.client()) {
            ApiTransport api = new ApiTransport(client, Duration.ofSeconds(30));
            Restorer.Outcome outcome = Restorer.restore(api, scope.all ? "" : scope.namespace, InstantSource.system());
            outcome.changes().forEach(line -> command.commandLine().getOut().println(Printable.printable(line)));
            if (!outcome.failures().isEmpty()) {
                throw new Failure("can't restore " + String.join("; ", outcome.failures()));
            }
            if (outcome.changes().isEmpty()) {
                command.commandLine().getErr().println("nothing was asleep");
            }
        }
    }
}
