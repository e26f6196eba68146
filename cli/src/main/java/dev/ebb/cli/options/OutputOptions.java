package dev.ebb.cli.options;

import dev.ebb.v1.Filter;
import dev.ebb.v1.GetMapRequest;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What to show, and in which form. */
public final class OutputOptions extends FormatOption {
    @Mixin
    public NamespaceOptions namespaces;

    @Mixin
    private SelectorOption selector;

    @Option(names = "--workload", paramLabel = "NAME", description = "Only the workloads of this name.")
    private String workload = "";

    public Filter filter() {
        return Filter.newBuilder()
                .setNamespace(namespaces.namespace())
                .setWorkload(workload)
                .setSelector(selector.text())
                .build();
    }

    public GetMapRequest mapRequest() {
        return GetMapRequest.newBuilder().setFilter(filter()).build();
    }
}
