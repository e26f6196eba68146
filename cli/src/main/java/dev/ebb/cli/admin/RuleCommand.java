package dev.ebb.cli.admin;

import dev.ebb.api.rule.RuleName;
import dev.ebb.common.Printable;
import dev.ebb.kube.KubeClients;
import dev.ebb.operator.admin.RuleAdmin;
import dev.ebb.operator.admin.RuleRequest;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** A command that changes one rule with the user's own credentials, and calls no controller. */
abstract class RuleCommand implements Runnable {
    @Spec
    private CommandSpec command;

    @Parameters(paramLabel = "RULE", description = "An AutoStoppingRule, as NAME or NAMESPACE/NAME.")
    private String rule = "";

    @Option(
            names = {"-n", "--namespace"},
            paramLabel = "NAMESPACE",
            description = "The rule's namespace. Default: that of the kubeconfig's context.")
    private @Nullable String namespace;

    @Option(
            names = "--kubeconfig",
            paramLabel = "FILE",
            description = "The cluster, and who you are. Default: kubectl's.")
    private @Nullable Path kubeconfig;

    @Override
    public final void run() {
        // A wrong call is told as one also where there is no cluster.
        var _ = name("default");
        checkOptions();
        try (KubernetesClient client = KubeClients.client(kubeconfig)) {
            String result =
                    steer(new RuleAdmin(client), name(Objects.requireNonNullElse(client.getNamespace(), "default")));
            command.commandLine().getOut().println(result);
            command.commandLine().getOut().flush();
        }
    }

    private RuleName name(String contextNamespace) {
        RuleName name;
        try {
            name = RuleName.parse(rule, Objects.requireNonNullElse(namespace, contextNamespace));
        } catch (IllegalArgumentException e) {
            throw wrongCall(String.valueOf(e.getMessage()));
        }
        if (isTyped("--namespace") && !name.namespace().equals(namespace)) {
            throw wrongCall(name + " is not in the namespace " + namespace + ": name only one");
        }
        return name;
    }

    void checkOptions() {}

    /** Returns the result, in a line. */
    abstract String steer(RuleAdmin admin, RuleName name);

    /** On the command line, and not only in a variable. */
    final boolean isTyped(String option) {
        return command.commandLine().getParseResult().hasMatchedOption(option);
    }

    final ParameterException wrongCall(String message) {
        return new ParameterException(command.commandLine(), message);
    }

    final void tell(String line) {
        command.commandLine().getErr().println(Printable.printable(line));
        command.commandLine().getErr().flush();
    }

    final void warnUnheeded(RuleName name) {
        tell("ebb: " + name + " has no status yet: " + RuleRequest.UNHEEDED);
    }
}
