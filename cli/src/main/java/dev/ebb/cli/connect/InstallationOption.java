package dev.ebb.cli.connect;

import dev.ebb.kube.Installation;
import picocli.CommandLine.Option;

/** Where in a cluster Ebb is. */
public final class InstallationOption {
    @Option(
            names = "--system-namespace",
            paramLabel = "NAMESPACE",
            description = "Where Ebb is installed. Default: " + Installation.DEFAULT_NAMESPACE + ".")
    private String namespace = Installation.DEFAULT_NAMESPACE;

    public Installation installation() {
        return new Installation(namespace);
    }
}
