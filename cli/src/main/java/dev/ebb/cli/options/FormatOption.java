package dev.ebb.cli.options;

import com.google.protobuf.Message;
import dev.ebb.cli.views.Diagram;
import dev.ebb.common.ProtoJson;
import dev.ebb.v1.GetMapResponse;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.function.BiConsumer;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The form of a command's result. */
public class FormatOption {
    public enum Format {
        TABLE,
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
            description = "table (the default) or json. A map can also be dot or mermaid, and recommendations yaml.")
    void choose(Format chosen) {
        List<String> commands = switch (chosen) {
            case TABLE, JSON -> List.of(command.name());
            case DOT, MERMAID -> List.of("map", "observe", "replay");
            case YAML -> List.of("recommend");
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

    public <M extends Message> void print(M message, BiConsumer<M, PrintWriter> text) {
        if (isJson()) {
            out().println(ProtoJson.indented(message));
        } else if (message instanceof GetMapResponse map && is(Format.DOT)) {
            new Diagram(map).dot(out());
        } else if (message instanceof GetMapResponse map && is(Format.MERMAID)) {
            new Diagram(map).mermaid(out());
        } else {
            text.accept(message, out());
        }
        out().flush();
    }
}
