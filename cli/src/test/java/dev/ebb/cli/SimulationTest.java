package dev.ebb.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.agent.Agent;
import dev.ebb.agent.Flow;
import dev.ebb.agent.Sighting;
import dev.ebb.controller.Controller;
import dev.ebb.controller.Refusal;
import dev.ebb.controller.Store;
import dev.ebb.inventory.Address;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Life;
import dev.ebb.inventory.Pod;
import dev.ebb.v1.Edge;
import dev.ebb.v1.EdgeReport;
import dev.ebb.v1.GetIdlenessRequest;
import dev.ebb.v1.GetMapRequest;
import dev.ebb.v1.GetMapResponse;
import dev.ebb.v1.Idleness;
import dev.ebb.v1.Protocol;
import dev.ebb.v1.ReportRequest;
import dev.ebb.wire.Counts;
import dev.ebb.wire.Peers;
import dev.ebb.wire.Times;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Real agents and a real controller with its store, on a stepped clock, under seeded crashes, pauses, delays, repeats
 * and wrong clocks, against what truly happened. {@code -Debb.schedules=N} runs more of them.
 */
class SimulationTest {
    private static final Duration WINDOW = Duration.ofSeconds(12);

    /** A verdict speaks of a window that ends at most this long ago. */
    private static final Duration LAG = Duration.ofSeconds(5);

    private static final int NODES = 2;
    private static final List<Pod> PODS = List.of(pod("a", 0, 1), pod("b", 0, 2), pod("b", 1, 3), pod("c", 1, 4));

    @TempDir
    Path directory;

    private final Inventory cluster = fill(Inventory.live());
    private final Map<String, NavigableSet<Instant>> uses = new HashMap<>();
    private final Map<String, Long> connections = new HashMap<>();
    private Instant now = Instant.parse("2026-01-05T10:00:00Z");
    private Random random;
    private Store store;

    private static Pod pod(String workload, int node, int number) {
        return new Pod(
                "uid" + number,
                "shop",
                workload + number,
                "node" + node,
                Peers.of("apps", "Deployment", "shop", workload),
                List.of(Address.parse("10.0.0." + number)),
                false,
                Map.of(),
                List.of(),
                Set.of(),
                Set.of(),
                false,
                Instant.EPOCH,
                "",
                Life.since(Instant.EPOCH));
    }

    private static Inventory fill(Inventory inventory) {
        PODS.forEach(inventory::put);
        inventory.markSynced();
        return inventory;
    }

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("ebb.schedules", 60));
    }

    private boolean oneIn(int chances) {
        return random.nextInt(chances) == 0;
    }

    private final class Node {
        final String name;
        final int maxEdges;
        final Duration skew = Duration.ofSeconds(random.nextInt(-100_000, 100_000));
        final List<Sighting> kernel = new ArrayList<>();
        final Queue<ReportRequest> inFlight = new ArrayDeque<>();
        Agent agent;
        Instant startedAt;
        Agent.Feed feed;
        Controller.Ingest ingest;
        int paused;
        int stalled;

        Node(String name, int maxEdges) {
            this.name = name;
            this.maxEdges = maxEdges;
        }

        Instant clock() {
            return now.plus(skew);
        }

        void call(Pod pod) {
            String workload = pod.workload().getName();
            uses.computeIfAbsent(workload, _ -> new TreeSet<>()).add(now);
            connections.merge(workload, 1L, Long::sum);
            if (agent != null) {
                Flow flow = new Flow(
                        EdgeReport.Side.SERVER,
                        0,
                        0,
                        false,
                        Address.parse("203.0.113." + random.nextInt(4)),
                        pod.addresses().getFirst(),
                        80,
                        Protocol.TCP,
                        null);
                kernel.add(new Sighting(flow, new Counts(1, 0, 0, 10, 20), clock(), clock()));
            }
        }

        void disconnect() {
            if (ingest != null) {
                ingest.close();
                feed.close();
            }
            ingest = null;
            inFlight.clear();
        }

        void crash() {
            disconnect();
            agent = null;
            kernel.clear();
        }

        void step(boolean calm) {
            if (agent == null && (calm || oneIn(5))) {
                agent = new Agent(name, fill(Inventory.fixed()), this::clock, maxEdges);
                startedAt = clock();
            }
            if (agent != null && (paused-- <= 0 || calm)) {
                kernel.forEach(agent);
                kernel.clear();
                agent.observed(startedAt, clock());
                if (ingest == null && store != null && (calm || oneIn(4))) {
                    ingest = store.controller().ingest(agent.hello());
                    feed = agent.feed();
                    feed.accept(ingest.response());
                }
                if (ingest != null) {
                    feed.drain(inFlight::add);
                }
            }
            if (stalled-- <= 0 || calm) {
                deliver();
            }
        }

        private void deliver() {
            try {
                for (ReportRequest report; (report = inFlight.poll()) != null; ) {
                    ingest.accept(report);
                    if (oneIn(10)) {
                        ingest.accept(report.toBuilder().clearHeartbeat().build());
                    }
                    feed.accept(ingest.response());
                    agent.expire(ingest.response().getStoredRevision());
                }
            } catch (Refusal refusal) {
                assertThat(refusal.reason()).isEqualTo(Refusal.Reason.STREAM_REPLACED);
                disconnect();
            }
        }
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void nothingIsFalselyIdleOrCountedTwiceAndNothingIsLostSilently(int seed) {
        random = new Random(seed);
        boolean agentsCrash = seed % 3 == 1;
        boolean tableOverflows = seed % 3 == 2;
        List<Node> nodes = IntStream.range(0, NODES)
                .mapToObj(i -> new Node("node" + i, tableOverflows ? 3 : 100))
                .toList();
        try {
            second(nodes, true);
            for (int second = 0; second < 200; second++) {
                upset(nodes, agentsCrash);
                for (Pod pod : PODS) {
                    if (oneIn(25)) {
                        nodes.get(pod.node().charAt(4) - '0').call(pod);
                    }
                }
                second(nodes, false);
            }
            for (int second = 0; second < WINDOW.toSeconds() + 45; second++) {
                second(nodes, true);
            }

            assertThat(idleness()).hasSize(3).allMatch(workload -> workload.getState() == Idleness.State.IDLE);
            GetMapResponse map = store.controller().getMap(GetMapRequest.getDefaultInstance());
            Map<String, Long> counted = new HashMap<>();
            for (Edge edge : map.getEdgesList()) {
                counted.merge(edge.getServer().getName(), edge.getConnections(), Long::sum);
                assertThat(edge.getBytesToClient()).isEqualTo(20 * edge.getConnections());
            }
            if (!agentsCrash && !tableOverflows) {
                assertThat(map.getGapsList()).isEmpty();
            }
            if (map.getGapsCount() == 0) {
                assertThat(counted).isEqualTo(connections);
            }
            counted.forEach((workload, count) -> assertThat(count).isLessThanOrEqualTo(connections.get(workload)));
        } finally {
            if (store != null) {
                store.close();
            }
        }
    }

    private void upset(List<Node> nodes, boolean agentsCrash) {
        if (store != null && oneIn(80)) {
            nodes.forEach(Node::disconnect);
            store.close();
            store = null;
        }
        for (Node node : nodes) {
            switch (random.nextInt(250)) {
                case 0, 1 -> node.disconnect();
                case 2 -> node.paused = random.nextInt(40);
                case 3, 4 -> node.stalled = random.nextInt(40);
                case 5, 6 -> {
                    if (agentsCrash) {
                        node.crash();
                    }
                }
                default -> {}
            }
        }
    }

    private void second(List<Node> nodes, boolean calm) {
        now = now.plusSeconds(1);
        boolean starts = store == null && (calm || oneIn(6));
        if (starts) {
            store = Store.open(directory, cluster, () -> now, Controller.Settings.DEFAULT);
        }
        nodes.forEach(node -> node.step(calm));
        if (store == null) {
            return;
        }
        store.controller().step();
        if (starts || oneIn(8)) {
            store.flush();
        }
        for (Idleness workload : idleness()) {
            if (workload.getState() == Idleness.State.IDLE) {
                Instant since = Times.instant(workload.getUnusedSince());
                assertThat(since.plus(WINDOW)).isBeforeOrEqualTo(now);
                assertThat(uses.getOrDefault(workload.getName(), new TreeSet<>())
                                .subSet(since, false, now.minus(LAG), true))
                        .as("uses of %s, called idle at %s", workload, now)
                        .isEmpty();
            }
        }
    }

    private List<Idleness> idleness() {
        return store.controller()
                .getIdleness(GetIdlenessRequest.newBuilder()
                        .setIdleAfter(Times.proto(WINDOW))
                        .build())
                .getWorkloadsList();
    }
}
