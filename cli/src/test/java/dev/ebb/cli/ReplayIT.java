package dev.ebb.cli;

import static dev.ebb.cli.Replayed.LAB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ebb.harness.Run;
import dev.ebb.v1.Edge;
import dev.ebb.v1.GetMapResponse;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** {@code ./ebb replay} as a process, with pipes, a terminal and a controller. */
class ReplayIT {
    private static final String EBB =
            Path.of(System.getProperty("ebb.root"), "ebb").toString();
    private static final String CAPTURE = LAB.resolve("clusterip/node1.pcap.gz").toString();
    private static final String CLUSTER = LAB.resolve("cluster.yaml").toString();
    private static final Duration TIMEOUT = Duration.ofMinutes(1);

    @TempDir
    private Path folder;

    private static GetMapResponse map(String... command) {
        Run run = Run.of(command);
        return new Replayed(run.status(), run.out(), run.err()).map();
    }

    private static List<Edge> timeless(GetMapResponse map) {
        return map.getEdgesList().stream()
                .map(edge -> edge.toBuilder().clearFirstSeen().clearLastSeen().build())
                .toList();
    }

    @Test
    void aPipeGivesTheSameMapAsTheFile() {
        assertThat(map("sh", "-c", "gunzip <\"$1\" | \"$0\" replay - -o json", EBB, CAPTURE))
                .isEqualTo(Replayed.of(CAPTURE, "-o", "json").map());
    }

    @Test
    void aControllerHoldsTheMapOnceTheReplayHasEndedAndCallsNothingIdle() throws Exception {
        Path log = folder.resolve("log");
        Process controller = new ProcessBuilder(
                        EBB, "controller", "--listen", "127.0.0.1:0", "--data", folder.toString(), "--cluster", CLUSTER)
                .redirectError(log.toFile())
                .start();
        String address;
        try {
            Pattern listening = Pattern.compile("listening on (\\S+)\n");
            String said = await().atMost(TIMEOUT).until(() -> Files.readString(log), listening.asPredicate());
            address =
                    listening.matcher(said).results().findFirst().orElseThrow().group(1);

            GetMapResponse printed = Replayed.of(CAPTURE, "--cluster", CLUSTER, "--controller", address, "-o", "json")
                    .map();
            assertThat(timeless(map(EBB, "map", "--controller", address, "-o", "json")))
                    .isNotEmpty()
                    .isEqualTo(timeless(printed));
            assertThat(Run.of(EBB, "idle", "--controller", address, "--after", "1s", "-o", "json")
                            .output())
                    .contains("UNKNOWN")
                    .doesNotContain("IDLE");
        } finally {
            controller.destroy();
            controller.waitFor();
        }
        Replayed unheard = Replayed.of(CAPTURE, "--controller", address);
        assertThat(unheard.status()).isEqualTo(1);
        assertThat(unheard.err()).contains("can't report to the controller at " + address);
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aLongReplayShowsProgressOnATerminalAndKeepsItOutOfTheResult() throws Exception {
        Run.of("mkfifo", folder.resolve("pipe").toString()).output();
        Path screen = folder.resolve("screen");
        ProcessBuilder inTerminal = new ProcessBuilder(
                        "script", "-qec", "\"$EBB\" replay pipe -o json >map", "/dev/null")
                .directory(folder.toFile())
                .redirectOutput(screen.toFile());
        inTerminal.environment().put("EBB", EBB);
        Process replay = inTerminal.start();
        try {
            byte[] capture = Files.readAllBytes(Path.of(CAPTURE));
            try (OutputStream pipe = Files.newOutputStream(folder.resolve("pipe"))) {
                await().atMost(TIMEOUT).until(() -> {
                    for (int i = 0; i < 10; i++) {
                        pipe.write(capture);
                    }
                    return Files.readString(screen).contains("read ");
                });
            }
            assertThat(new Replayed(replay.waitFor(), read("map"), read("screen"))
                            .map()
                            .getEdgesList())
                    .isNotEmpty();
        } finally {
            replay.destroy();
        }
    }

    private String read(String name) throws IOException {
        return Files.readString(folder.resolve(name));
    }

    @Test
    void runningOutOfMemoryIsOneLineOnStderr() throws Exception {
        Path cluster =
                Files.writeString(folder.resolve("large.json"), "{\"a\": [" + "\"text\", ".repeat(3_000_000) + "0]}");

        Run run = Run.of("env", "JAVA_OPTS=-Xmx64m", EBB, "replay", CAPTURE, "--cluster", cluster.toString());

        assertThat(run.status()).isOne();
        assertThat(run.out()).isEmpty();
        assertThat(run.err().lines())
                .singleElement()
                .asString()
                .startsWith("ebb: out of memory")
                .contains("JAVA_OPTS=-Xmx");
    }
}
