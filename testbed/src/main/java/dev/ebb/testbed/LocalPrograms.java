package dev.ebb.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Runs the machine's programs. */
public final class LocalPrograms {
    private static final String PATH = System.getenv().getOrDefault("PATH", "/usr/bin:/bin") + ":/usr/sbin:/sbin";

    private LocalPrograms() {}

    static boolean installed(String program) {
        return Pattern.compile(":").splitAsStream(PATH).anyMatch(dir -> Files.isExecutable(Path.of(dir, program)));
    }

    /** A command in a session of its own, so that Ctrl-C reaches only the JVM, which then cleans up in order. */
    static ProcessBuilder command(List<String> words) {
        var command = new ArrayList<>(List.of("setsid"));
        command.addAll(words);
        var builder = new ProcessBuilder(command);
        builder.environment().put("PATH", PATH);
        return builder;
    }

    static Process start(ProcessBuilder command) {
        try {
            return command.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static String run(List<String> words) {
        return run(command(words), "", String.join(" ", words));
    }

    /** Gives a command a short input, and returns its output with its errors; throws if it fails. */
    static String run(ProcessBuilder command, String input, String description) {
        Process process = start(command.redirectErrorStream(true));
        try (var stdout = process.getInputStream()) {
            try (var stdin = process.getOutputStream()) {
                stdin.write(input.getBytes(UTF_8));
            }
            String output = new String(stdout.readAllBytes(), UTF_8);
            int status = process.onExit().join().exitValue();
            if (status != 0) {
                throw new IllegalStateException(description + " ended with " + status + ": " + output.strip());
            }
            return output;
        } catch (IOException e) {
            throw new UncheckedIOException(description, e);
        }
    }
}
