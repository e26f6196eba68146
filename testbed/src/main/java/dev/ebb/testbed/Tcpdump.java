package dev.ebb.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A running capture. It holds every packet from its construction to {@link #stop}, or else {@code stop} throws. */
public final class Tcpdump implements AutoCloseable {
    private static final Pattern LISTENING = Pattern.compile("listening on");
    private static final Pattern COUNTS =
            Pattern.compile("(\\d+) packets? captured, (\\d+) packets? received by filter, (\\d+) packets? dropped");
    private static final String BUFFER_KIB = "131072";
    /** The kernel hands over a part-filled buffer after a second, or two at worst. */
    private static final Duration HANDOVER = Duration.ofMillis(2500);

    private static final Duration POLL = Duration.ofMillis(100);

    private final Path file;
    private final Process process;
    private final BufferedReader messages;
    private boolean stopped;

    Tcpdump(ProcessPlacement place, String device, Path file, List<String> arguments) {
        this.file = file;
        var command =
                new ArrayList<>(List.of("tcpdump", "-n", "-Z", "root", "-B", BUFFER_KIB, "-i", device, "-w", "-"));
        command.addAll(arguments);
        process = LocalPrograms.start(place.command(command).redirectOutput(file.toFile()));
        messages = process.errorReader(UTF_8);
        awaitMessage(LISTENING);
    }

    /** Waits until all that was sent so far is in the file, ends the capture, and returns the file. */
    public Path stop() {
        if (stopped) {
            return file;
        }
        stopped = true;
        try {
            drain();
        } finally {
            process.toHandle().destroy();
            process.onExit().join();
        }
        if (process.exitValue() != 0) {
            throw new IllegalStateException("tcpdump ended with " + process.exitValue());
        }
        return file;
    }

    @Override
    public void close() {
        stop();
    }

    // On a signal tcpdump abandons what the kernel still holds, so ask for its counts until it has caught up. On
    // loopback the kernel counts each packet twice, and only a standstill shows that nothing more will come.
    private void drain() {
        Counts atStop = counts();
        Counts now = atStop;
        long lastProgress = System.nanoTime();
        while (now.captured + now.dropped < atStop.received && System.nanoTime() - lastProgress < HANDOVER.toNanos()) {
            LockSupport.parkNanos(POLL.toNanos());
            Counts before = now;
            now = counts();
            if (now.captured > before.captured) {
                lastProgress = System.nanoTime();
            }
        }
        if (now.dropped > 0) {
            throw new IllegalStateException("tcpdump lost " + now.dropped + " packets");
        }
    }

    private Counts counts() {
        LocalPrograms.run(List.of("sh", "-c", "kill -USR1 " + process.pid()));
        Matcher line = awaitMessage(COUNTS);
        return new Counts(Long.parseLong(line.group(1)), Long.parseLong(line.group(2)), Long.parseLong(line.group(3)));
    }

    private Matcher awaitMessage(Pattern wanted) {
        var others = new ArrayList<String>();
        try {
            for (String line = messages.readLine(); line != null; line = messages.readLine()) {
                Matcher matcher = wanted.matcher(line);
                if (matcher.find()) {
                    return matcher;
                }
                others.add(line);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        throw new IllegalStateException("tcpdump ended: " + String.join(" ", others));
    }

    private record Counts(long captured, long received, long dropped) {}
}
