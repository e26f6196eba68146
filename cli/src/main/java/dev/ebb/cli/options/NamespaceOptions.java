package dev.ebb.cli.options;

import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** One namespace, or all. */
public final class NamespaceOptions {
    @Spec(Spec.Target.MIXEE)
    private CommandSpec command;

    @Option(
            names = {"-n", "--namespace"},
            paramLabel = "NAMESPACE",
            description = "Only this namespace.")
    private String namespace = "";

    @Option(
            names = {"-A", "--all-namespaces"},
            description = "All namespaces, whatever --namespace or the context says.")
    private boolean all;

    /** Empty unless one is given. */
    public String namespace() {
        return all ? "" : namespace;
    }

    public boolean isAll() {
        return all;
    }

    /** Whether one is on the command line, and not only in a variable. */
    public boolean isTyped() {
        return !all && command.commandLine().getParseResult().hasMatchedOption("--namespace");
    }
}
