package dev.ebb.cli;

import com.google.protobuf.Message;
import dev.ebb.v1.GetMapResponse;
import dev.ebb.wire.Json;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.function.BiConsumer;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The form of a command's result. */
class FormatOption {
    enum Format {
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

    boolean is(Format other) {
        return format == other;
    }

    boolean isJson() {
        return is(Format.JSON);
    }

    PrintWriter out() {
        return command.commandLine().getOut();
    }

    PrintWriter err() {
        return command.commandLine().getErr();
    }

    <M extends Message> void print(M message, BiConsumer<M, PrintWriter> text) {
        if (isJson()) {
            out().println(Json.indented(message));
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
