package dev.ebb.cli.ui;

import dev.ebb.common.Printable;
import java.io.Console;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.Optional;

/** Opens an address in the user's browser: {@code $BROWSER}, or from a terminal the desktop's own. */
final class DesktopBrowser {
    private DesktopBrowser() {}

    static void open(String url, PrintWriter err) {
        browser().ifPresent(program -> {
            try {
                new ProcessBuilder(program, url)
                        .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                        .redirectError(ProcessBuilder.Redirect.DISCARD)
                        .start();
            } catch (IOException _) {
                err.println("ebb: can't run " + Printable.printable(program) + "; open the address yourself");
            }
        });
    }

    private static Optional<String> browser() {
        return variable("BROWSER").or(() -> {
            if (!(System.console() instanceof Console console && console.isTerminal())) {
                return Optional.empty();
            }
            return System.getProperty("os.name").startsWith("Mac")
                    ? Optional.of("open")
                    : variable("DISPLAY").or(() -> variable("WAYLAND_DISPLAY")).map(_ -> "xdg-open");
        });
    }

    private static Optional<String> variable(String name) {
        return Optional.ofNullable(System.getenv(name)).filter(value -> !value.isEmpty());
    }
}
