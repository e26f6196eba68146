package dev.ebb.cli.query;

import com.google.common.util.concurrent.Uninterruptibles;
import com.google.protobuf.Message;
import dev.ebb.cli.options.FormatOption.Format;
import dev.ebb.cli.views.AnswerNames;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import picocli.CommandLine.Option;

/** A query that has one answer, which it prints once or keeps asking for. */
abstract class AnswerCommand<M extends Message> extends QueryCommand {
    private static final Duration WATCH_EVERY = Duration.ofSeconds(2);

    /** Times, ages and padding, which change though nothing has happened. */
    private static final Pattern PASSING_TIME = Pattern.compile(
            "\\d{4}-\\d\\d-\\d\\dT[\\d:.]+Z|(?<![\\w./-])([\\d.]+s|\\d+[dh](\\d+[hm])?|\\d+m(\\d+s|(?= ago)))\\b| +");

    @Option(
            names = {"-w", "--watch"},
            description = "Keep asking, and print what changes.")
    private boolean watch;

    private Set<String> shown = Set.of();

    abstract M answer(List<Query> queries);

    abstract void show(M answer, PrintWriter out);

    void print(M answer, PrintWriter out) {
        output.print(answer, this::show, out);
    }

    @Override
    final void ask(List<Query> queries) {
        if (!watch) {
            M answer = answer(queries);
            if (queries.size() == 1 && isEmpty(answer)) {
                queries.getFirst().explainEmpty();
            }
            print(answer, output.out());
            output.out().flush();
            return;
        }
        Retries retries = new Retries();
        retries.run(() -> {
            while (printChanges(answer(queries))) {
                retries.succeeded();
                Uninterruptibles.sleepUninterruptibly(WATCH_EVERY);
            }
        });
    }

    boolean isEmpty(M answer) {
        return AnswerNames.of(answer).isEmpty();
    }

    /** Of a table the lines that are new, and of a document all. Says whether anybody still reads. */
    private boolean printChanges(M answer) {
        StringWriter text = new StringWriter();
        print(answer, new PrintWriter(text));
        List<String> parts =
                output.is(Format.TABLE) || output.isWide() || output.is(Format.NAME) || output.is(Format.CSV)
                        ? text.toString().lines().toList()
                        : List.of((output.is(Format.YAML) ? "---\n" : "")
                                + text.toString().stripTrailing());
        UnaryOperator<String> gist = part -> PASSING_TIME.matcher(part).replaceAll("");
        parts.stream().filter(part -> !shown.contains(gist.apply(part))).forEach(output.out()::println);
        shown = parts.stream().map(gist).collect(Collectors.toSet());
        return !output.out().checkError();
    }
}
