package dev.ebb.cli.views;

import dev.ebb.agent.capture.file.CaptureSource;
import dev.ebb.common.Terminals;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;

/** One line on a terminal that says how far a replay has come. A short replay shows none. */
public final class ProgressLine implements AutoCloseable {
    private static final long EVERY_NANOS = Duration.ofMillis(500).toNanos();
    private static final String CLEAR_LINE = "\r\033[K";

    private final PrintWriter err;
    private final boolean wanted = Terminals.isTerminal(2);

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
