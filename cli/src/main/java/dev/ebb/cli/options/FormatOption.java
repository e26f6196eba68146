package dev.ebb.cli.options;

import com.google.protobuf.Message;
import dev.ebb.cli.views.AnswerNames;
import dev.ebb.cli.views.Diagram;
import dev.ebb.common.Printable;
import dev.ebb.common.ProtoJson;
import dev.ebb.kube.json.KubeJson;
import dev.ebb.v1.GetMapResponse;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The form of a command's result. */
public class FormatOption {
    public enum Format {
        TABLE,
        WIDE,
        NAME,
        CSV,
        JSON,
        DOT,
        MERMAID,
        YAML
    }

    @Spec(Spec.Target.MIXEE)
    private CommandSpec command;

    private Format format = Format.TABLE;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description =
                    "table (the default), wide, json, yaml or name. A map can also be dot or mermaid, and costs csv.")
    void choose(Format chosen) {
        List<String> commands = switch (chosen) {
            case TABLE, WIDE, JSON, YAML -> List.of(command.name());
            case NAME ->
                List.of(
                        "map",
                        "observe",
                        "replay",
                        "idle",
                        "why",
                        "apps",
                        "recommend",
                        "rules",
                        "usage",
                        "savings",
                        "cost",
                        "nodes",
                        "network-policy");
            case DOT, MERMAID -> List.of("map", "observe", "replay");
            case CSV -> List.of("savings", "cost", "nodes");
        };
        if (!commands.contains(command.name())) {
            throw new ParameterException(
                    command.commandLine(),
                    "--output " + chosen.name().toLowerCase(Locale.ROOT) + " is only for " + String.join(", ", commands)
                            + ": use table or json");
        }
        format = chosen;
    }

    public boolean is(Format other) {
        return format == other;
    }

    public boolean isJson() {
        return is(Format.JSON);
    }

    public PrintWriter out() {
        return command.commandLine().getOut();
    }

    public PrintWriter err() {
        return command.commandLine().getErr();
    }

    public boolean isWide() {
        return is(Format.WIDE);
    }

    /** Prints JSON as it is, or as YAML. Says whether either was asked for. */
    public boolean printData(Supplier<String> json, PrintWriter out) {
        if (isJson()) {
            out.println(json.get());
        } else if (is(Format.YAML)) {
            out.print(KubeJson.yaml(KubeJson.mapper().readTree(json.get())));
        }
        return isJson() || is(Format.YAML);
    }

    public <M extends Message> void print(M message, BiConsumer<M, PrintWriter> text) {
        print(message, text, out());
        out().flush();
    }

    public <M extends Message> void print(M message, BiConsumer<M, PrintWriter> text, PrintWriter out) {
        if (is(Format.NAME)) {
            AnswerNames.of(message).forEach(name -> out.println(Printable.printable(name)));
        } else if (message instanceof GetMapResponse map && is(Format.DOT)) {
            new Diagram(map).dot(out);
        } else if (message instanceof GetMapResponse map && is(Format.MERMAID)) {
            new Diagram(map).mermaid(out);
        } else if (!printData(() -> ProtoJson.indented(message), out)) {
            text.accept(message, out);
        }
    }
}
