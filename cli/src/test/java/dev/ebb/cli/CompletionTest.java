package dev.ebb.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.cli.options.Version;
import dev.ebb.harness.Run;
import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CompletionTest {
    private static String output(String... arguments) {
        StringWriter out = new StringWriter();
        assertThat(Ebb.commandLine(arguments).setOut(new PrintWriter(out)).execute(arguments))
                .isZero();
        return out.toString();
    }

    @ParameterizedTest
    @CsvSource({"ebb con, controller", "ebb agent --cpu, --cpu-threshold", "ebb completion z, zsh"})
    void bashCompletesCommandsOptionsAndValues(String line, String word) {
        String script = output("completion", "bash") + """

                COMP_LINE='%1$s' COMP_WORDS=(%1$s)
                COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
                $(complete -p ebb | sed 's/.*-F //; s/ .*//')
                echo "${COMPREPLY[@]}"
                """.formatted(line);

        assertThat(Run.of(new ProcessBuilder("bash"), script).output().strip()).isEqualTo(word);
    }

    @Test
    void eachCommandTellsTheVersion() {
        assertThat(output("--version")).isEqualTo("ebb " + Version.current() + "\n");
        assertThat(Ebb.commandLine().getSubcommands().keySet())
                .allSatisfy(command -> assertThat(output(command, "--version")).isEqualTo(output("--version")));
    }
}
