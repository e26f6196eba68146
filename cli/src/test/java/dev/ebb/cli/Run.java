package dev.ebb.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.util.JsonFormat;
import dev.ebb.v1.Edge;
import dev.ebb.v1.GetMapResponse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.awaitility.core.ThrowingRunnable;

/** One run of {@code ./ebb}, as a user starts it. */
final class Run implements AutoCloseable {
    static final Path LAUNCHER = Path.of(System.getProperty("ebb.root"), "ebb");

    private final Process process;
    private final Path out;
    private final Path err;

    /** {@code before} is a command that runs the rest of its arguments, or empty. */
    Run(List<String> before, Map<String, String> environment, Object... arguments) {
        List<String> command = new ArrayList<>(before);
        command.add(LAUNCHER.toString());
        Arrays.stream(arguments).map(String::valueOf).forEach(command::add);
        try {
            out = Files.createTempFile("ebb", ".out");
            err = Files.createTempFile("ebb", ".err");
            ProcessBuilder builder =
                    new ProcessBuilder(command).redirectOutput(out.toFile()).redirectError(err.toFile());
            builder.environment().keySet().removeIf(name -> name.startsWith("KUBE") || name.startsWith("EBB_"));
            builder.environment().putAll(environment);
            process = builder.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Run ebb(Object... arguments) {
        return new Run(List.of(), Map.of(), arguments);
    }

    /** What a run that must succeed prints. */
    static String output(Object... arguments) {
        try (Run run = ebb(arguments)) {
            assertThat(run.status()).as(run::err).isZero();
            return run.out();
        }
    }

    static void until(ThrowingRunnable assertion) {
        await().pollInSameThread()
                .pollInterval(Duration.ofMillis(100))
                .atMost(Duration.ofSeconds(60))
                .untilAsserted(assertion);
    }

    /** Waits for a line on stderr, and returns its match. */
    Matcher awaitErr(String regex) {
        Pattern line = Pattern.compile("(?m)^" + regex + "$");
        until(() -> assertThat(line.matcher(err()).find() || !process.isAlive())
                .as(this::err)
                .isTrue());
        Matcher match = line.matcher(err());
        assertThat(match.find()).as(this::err).isTrue();
        return match;
    }

    Run observing() {
        awaitErr("observing");
        return this;
    }

    int port() {
        return Integer.parseInt(awaitErr("listening on .*:(\\d+)").group(1));
    }

    int status() {
        return process.onExit().orTimeout(90, TimeUnit.SECONDS).join().exitValue();
    }

    /** Sends SIGTERM, and returns the exit status. */
    int stop() {
        process.toHandle().destroy();
        return status();
    }

    void signal(String name) throws IOException, InterruptedException {
        assertThat(new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid())
                        .start()
                        .waitFor())
                .isZero();
    }

    /** Sends SIGKILL. */
    void kill() {
        process.destroyForcibly();
        status();
    }

    long pid() {
        return process.pid();
    }

    /** The most that has been resident at once. */
    long peakBytes() {
        Matcher peak =
                Pattern.compile("VmHWM:\\s+(\\d+) kB").matcher(read(Path.of("/proc/" + process.pid(), "status")));
        assertThat(peak.find()).isTrue();
        return Long.parseLong(peak.group(1)) << 10;
    }

    String out() {
        return read(out);
    }

    String err() {
        return read(err);
    }

    static GetMapResponse map(String json) {
        try {
            GetMapResponse.Builder map = GetMapResponse.newBuilder();
            JsonFormat.parser().merge(json, map);
            return map.build();
        } catch (InvalidProtocolBufferException e) {
            throw new AssertionError(json, e);
        }
    }

    /** Each edge like {@code web>api:80/TCP USE 3/0/1 30/60}: connections, failed and open, then bytes. */
    static List<String> edges(GetMapResponse map) {
        return map.getEdgesList().stream().map(Run::text).toList();
    }

    private static String text(Edge edge) {
        return "%s>%s:%d/%s %s %d/%d/%d %d/%d"
                .formatted(
                        edge.getClient().getName(),
                        edge.getServer().getName(),
                        edge.getPort(),
                        edge.getProtocol(),
                        edge.getClass_(),
                        edge.getConnections(),
                        edge.getFailed(),
                        edge.getOpen(),
                        edge.getBytesToServer(),
                        edge.getBytesToClient());
    }

    private static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        kill();
        out.toFile().delete();
        err.toFile().delete();
    }
}
