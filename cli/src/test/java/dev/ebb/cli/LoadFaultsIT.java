package dev.ebb.cli;

import static dev.ebb.cli.Run.until;
import static dev.ebb.v1.Idleness.State.ACTIVE;
import static dev.ebb.v1.Idleness.State.IDLE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.testbed.ManyCallers;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Gap;
import dev.ebb.v1.GetMapResponse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Surges that a real agent and controller have to take within the memory that the chart gives them. */
@Tag(UnderTraffic.SLOW)
class LoadFaultsIT extends UnderTraffic {
    private static final Path ROOT = Run.LAUNCHER.getParent();
    private static final int FLOOD = 100_000;
    private static final int AGENT = 0;
    private static final int CONTROLLER = 1;

    /** Starts later runs with the tarball's JVM flags, sized for a memory limit of the chart's. */
    private long asPod(int part) throws IOException {
        Path home = directory.resolve("home");
        if (Files.notExists(home)) {
            Files.copy(
                    ROOT.resolve("dist/ebb"),
                    Files.createDirectories(home.resolve("bin")).resolve("ebb"));
            Files.createSymbolicLink(home.resolve("runtime"), Path.of(System.getProperty("java.home")));
            Files.createSymbolicLink(home.resolve("ebb.jar"), ROOT.resolve("cli/target/ebb.jar"));
        }
        MatchResult limit = Pattern.compile("limits: .*memory: (\\d+)([MG])i")
                .matcher(Files.readString(ROOT.resolve("charts/ebb/values.yaml")))
                .results()
                .toList()
                .get(part);
        long bytes = Long.parseLong(limit.group(1)) << (limit.group(2).equals("M") ? 20 : 30);
        before = List.of("sh", "-c", "shift; exec sh \"$0\" \"$@\"", home + "/bin/ebb");
        environment = Map.of("JAVA_OPTS", "-XX:MaxRAM=" + bytes);
        return bytes;
    }

    @Test
    void aFloodFromAHundredThousandAddressesIsFoldedAndCountedWithinThePodsMemory() throws IOException {
        long controllersLimit = asPod(CONTROLLER);
        Run controller = controller();
        long agentsLimit = asPod(AGENT);
        Run agent = agent();
        startCalling();
        ManyCallers crowd = new ManyCallers(testbed, api);
        for (int first = 0; first < FLOOD; ) {
            int burst = first == 0 ? 30_000 : 1_000; // more than the kernel's table holds
            crowd.call(80, EXCHANGE, first, burst);
            first += burst;
            assertThat(idleness("api").getState()).isNotEqualTo(IDLE);
            // The kernel frees slots meanwhile, so most addresses get through unfolded, which costs the most memory.
            LockSupport.parkNanos(150_000_000);
        }
        awaitState("api", ACTIVE);

        awaitCounted();
        long all = FLOOD + calls.stop();
        until(() -> assertThat(map().getEdgesList().stream()
                        .mapToLong(Edge::getConnections)
                        .sum())
                .isEqualTo(all));
        GetMapResponse map = map();
        assertThat(map.getEdgesList().stream().mapToLong(Edge::getBytesToClient).sum())
                .isEqualTo(all * EXCHANGE.replyBytes());
        assertThat(map.getGapsList()).extracting(Gap::getKind).containsOnly(Gap.Kind.FOLDED);
        assertThat(agent.err()).contains("folded together: raise --max-edges");
        System.out.printf(
                "flood: %d edges; at most %d MiB resident in the agent, and %d in the controller%n",
                map.getEdgesCount(), agent.peakBytes() >> 20, controller.peakBytes() >> 20);
        assertThat(agent.peakBytes()).isLessThan(agentsLimit);
        assertThat(controller.peakBytes()).isLessThan(controllersLimit);
    }

    @Test
    void fiveHundredAgentsThatReconnectAtOnceWithAllTheirEdgesChangedAreCountedExactly() throws IOException {
        asPod(CONTROLLER);
        Run controller = controller();
        asPod(AGENT);
        agent();
        startCalling();
        try (Fleet fleet = new Fleet(500, 200, address())) {
            fleet.call();
            fleet.awaitExact(this::map);
            controller.kill();
            fleet.call();
            asPod(CONTROLLER);
            controller();
            fleet.awaitExact(this::map);
        }
        awaitExact();
    }
}
