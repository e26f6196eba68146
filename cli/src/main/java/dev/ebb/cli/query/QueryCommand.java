package dev.ebb.cli.query;

import dev.ebb.cli.connect.ConnectOptions;
import dev.ebb.cli.connect.ControllerConnection;
import dev.ebb.cli.connect.KubeconfigOptions;
import dev.ebb.cli.options.NamespaceOptions;
import dev.ebb.cli.options.OutputOptions;
import dev.ebb.cli.options.Target;
import dev.ebb.kube.Kubeconfig;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** A command that asks a controller about whatever its options and its argument select. */
public abstract class QueryCommand implements Runnable {
    public static final Duration ANSWER_LIMIT = Duration.ofSeconds(30);

    @Spec
    private CommandSpec command;

    @Parameters(
            arity = "0..1",
            paramLabel = "NAME",
            description = "Only this: NAME, KIND/NAME as in deploy/web, NAMESPACE/NAME or NAMESPACE/KIND/NAME.")
    private @Nullable String argument;

    @Mixin
    OutputOptions output;

    @Mixin
    private ConnectOptions connect;

    @Mixin
    private KubeconfigOptions kubeconfig;

    @Override
    public final void run() {
        checkOptions();
        List<Kubeconfig> clusters = addsUpClusters() ? kubeconfig.all() : List.of(kubeconfig.one());
        if (clusters.size() > 1 && !connect.controllers().isEmpty()) {
            throw wrongCall("--controller names one controller, so it takes at most one --context");
        }
        List<Query> queries = new ArrayList<>();
        try {
            for (Kubeconfig cluster : clusters) {
                ControllerConnection connection = connect.to(cluster);
                try {
                    Target target = target(connection);
                    queries.add(new Query(connection, target, output.filter(), connection.channel(target.namespace())));
                } catch (RuntimeException e) {
                    connection.close();
                    throw e;
                }
            }
            ask(queries);
        } finally {
            queries.forEach(query -> query.connection().close());
        }
    }

    private Target target(ControllerConnection connection) {
        NamespaceOptions namespaces = output.namespaces;
        Target given;
        try {
            given = argument == null
                    ? Target.ANY.orIn(namespaces.namespace())
                    : Target.parse(
                            argument,
                            namespaces,
                            name -> connection.hasNamespace(name).orElse(false));
        } catch (IllegalArgumentException e) {
            throw wrongCall(String.valueOf(e.getMessage()));
        }
        Target target = complete(given, connection);
        return target.namespace().isEmpty() && !namespaces.isAll()
                ? target.orIn(connection.confinement().orElse(""))
                : target;
    }

    /** Lets a command read its argument in a way of its own. */
    Target complete(Target given, ControllerConnection connection) {
        return given;
    }

    final boolean isOneWord() {
        return argument != null && !argument.contains("/");
    }

    /** Throws if the call is wrong, which takes no cluster. */
    void checkOptions() {}

    boolean addsUpClusters() {
        return false;
    }

    /** There is one query, unless it {@link #addsUpClusters}. */
    abstract void ask(List<Query> queries);

    final ParameterException wrongCall(String message) {
        return new ParameterException(command.commandLine(), message);
    }
}
