package dev.ebb.browser;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A command that prints an address, and serves there until it is closed. */
public final class Served implements AutoCloseable {
    private static final Pattern ADDRESS = Pattern.compile("(http://)?127\\.0\\.0\\.1:\\S+");

    private final Process process;
    private final String address;

    public Served(ProcessBuilder command) throws IOException {
        command.environment().remove("BROWSER");
        process = command.redirectError(ProcessBuilder.Redirect.INHERIT).start();
        Optional<String> printed = process.inputReader()
                .lines()
                .map(ADDRESS::matcher)
                .filter(Matcher::find)
                .map(Matcher::group)
                .findFirst();
        assertThat(printed).as("the address that %s prints", command.command()).isPresent();
        address = printed.orElseThrow();
    }

    public String address() {
        return address;
    }

    @Override
    public void close() {
        process.destroy();
        process.onExit().join();
    }
}
