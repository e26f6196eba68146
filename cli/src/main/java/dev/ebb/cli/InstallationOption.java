package dev.ebb.cli;

import dev.ebb.inventory.kube.Installation;
import picocli.CommandLine.Option;

/** Where in a cluster Ebb is. */
final class InstallationOption {
    @Option(
            names = "--system-namespace",
            paramLabel = "NAMESPACE",
            description = "Where Ebb is installed. Default: " + Installation.DEFAULT_NAMESPACE + ".")
    private String namespace = Installation.DEFAULT_NAMESPACE;

    Installation installation() {
        return new Installation(namespace);
    }
}
