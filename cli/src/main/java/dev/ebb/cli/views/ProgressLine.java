package dev.ebb.cli.views;

import dev.ebb.agent.capture.file.CaptureSource;
import java.io.Console;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** One line on a terminal that says how far a replay has come. A short replay shows none. */
public final class ProgressLine implements AutoCloseable {
    private static final long EVERY_NANOS = Duration.ofMillis(500).toNanos();
    private static final String CLEAR_LINE = "\r\033[K";

    private final PrintWriter err;
    private final boolean wanted = isTerminal(2);

    /** 0 if a source's size is not known. */
    private final long totalBytes;

    private long shownAt = System.nanoTime();
    private boolean shown;

    public ProgressLine(List<CaptureSource> sources, PrintWriter err) {
        this.err = err;
        totalBytes = sources.stream().allMatch(source -> source.size().isPresent())
                ? sources.stream()
                        .mapToLong(source -> source.size().orElseThrow())
                        .sum()
                : 0;
    }

    /** Java can tell only whether input and output both are; Linux can tell for each descriptor. */
    public static boolean isTerminal(int descriptor) {
        try {
            String device = Files.readSymbolicLink(Path.of("/proc/self/fd/" + descriptor))
                    .toString();
            return device.startsWith("/dev/pts/") || device.startsWith("/dev/tty");
        } catch (IOException _) {
            return System.console() instanceof Console console && console.isTerminal();
        }
    }

    public void show(long bytes) {
        if (wanted && System.nanoTime() - shownAt >= EVERY_NANOS) {
            shownAt = System.nanoTime();
            shown = true;
            err.print(CLEAR_LINE + "read " + MapViews.bytes(bytes));
            if (totalBytes > 0) {
                err.print(" of " + MapViews.bytes(totalBytes) + " (" + Math.min(100, 100 * bytes / totalBytes) + "%)");
            }
            err.flush();
        }
    }

    @Override
    public void close() {
        if (shown) {
            err.print(CLEAR_LINE);
            err.flush();
        }
    }
}
