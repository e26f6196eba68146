package dev.ebb.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** A command that has run to its end. */
public record Run(List<String> command, int status, String out, String err) {
    private static final Duration LIMIT = Duration.ofMinutes(8);

    public static Run of(String... command) {
        return of(new ProcessBuilder(command), "");
    }

    /** Runs a command with {@code input} as its standard input. */
    public static Run of(ProcessBuilder builder, String input) {
        try {
            // Files, not pipes: a daemon that the command leaves behind would hold a pipe open.
            Path in = Files.writeString(Files.createTempFile("ebb-run", ".in"), input);
            Path out = Files.createTempFile("ebb-run", ".out");
            Path err = Files.createTempFile("ebb-run", ".err");
            try {
                builder.redirectInput(in.toFile()).redirectOutput(out.toFile()).redirectError(err.toFile());
                return new Run(builder.command(), finish(builder), Files.readString(out), Files.readString(err));
            } finally {
                Files.delete(in);
                Files.delete(out);
                Files.delete(err);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Standard output, or an {@link AssertionError} with all that was printed if the command failed. */
    public String output() {
        if (status != 0) {
            throw new AssertionError("%s exited with %d:%n%s%s".formatted(String.join(" ", command), status, out, err));
        }
        return out;
    }

    private static int finish(ProcessBuilder builder) throws IOException {
        Process process = builder.start();
        try {
            if (!process.waitFor(LIMIT)) {
                throw new IllegalStateException(builder.command() + " did not end in " + LIMIT);
            }
            return process.exitValue();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(builder.command() + " was interrupted", e);
        } finally {
            process.descendants().forEach(ProcessHandle::destroy);
            process.destroy();
        }
    }
}
