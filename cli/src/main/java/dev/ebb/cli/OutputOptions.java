package dev.ebb.cli;

import com.google.protobuf.Message;
import dev.ebb.v1.Filter;
import dev.ebb.v1.GetMapRequest;
import dev.ebb.wire.Json;
import java.io.PrintWriter;
import java.util.function.BiConsumer;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** What to show, and in which form. */
final class OutputOptions {
    enum Format {
        TABLE,
        JSON
    }

    @Spec(Spec.Target.MIXEE)
    private CommandSpec command;

    @Option(
            names = {"-n", "--namespace"},
            paramLabel = "NAMESPACE",
            description = "Show only this namespace.")
    private String namespace = "";

    @Option(names = "--workload", paramLabel = "NAME", description = "Show only the workloads of this name.")
    private String workload = "";

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "table (the default) or json.")
    private Format format = Format.TABLE;

    Filter filter() {
        return Filter.newBuilder().setNamespace(namespace).setWorkload(workload).build();
    }

    GetMapRequest mapRequest() {
        return GetMapRequest.newBuilder().setFilter(filter()).build();
    }

    boolean isJson() {
        return format == Format.JSON;
    }

    PrintWriter out() {
        return command.commandLine().getOut();
    }

    <M extends Message> void print(M message, BiConsumer<M, PrintWriter> table) {
        if (isJson()) {
            out().println(Json.indented(message));
        } else {
            table.accept(message, out());
        }
        out().flush();
    }
}
