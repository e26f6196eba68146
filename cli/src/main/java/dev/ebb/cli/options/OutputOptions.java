package dev.ebb.cli.options;

import dev.ebb.v1.Filter;
import dev.ebb.v1.GetMapRequest;
import picocli.CommandLine.Option;

/** What to show, and in which form. */
public final class OutputOptions extends FormatOption {
    @Option(
            names = {"-n", "--namespace"},
            paramLabel = "NAMESPACE",
            description = "Show only this namespace.")
    private String namespace = "";

    @Option(names = "--workload", paramLabel = "NAME", description = "Show only the workloads of this name.")
    private String workload = "";

    public void confine(String only) {
        namespace = only;
    }

    public Filter filter() {
        return Filter.newBuilder().setNamespace(namespace).setWorkload(workload).build();
    }

    public GetMapRequest mapRequest() {
        return GetMapRequest.newBuilder().setFilter(filter()).build();
    }
}
