package dev.ebb.cli;

import static dev.ebb.cli.Replayed.LAB;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.common.Counts;
import dev.ebb.v1.Edge;
import dev.ebb.v1.GetMapResponse;
import dev.ebb.v1.Peer;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Captures from a real cluster give the map that their clients wrote down as they called. */
class LabCapturesTest {
    /** The kubelet keeps its own time, so how often it called was not written down. */
    private static final Counts SOME = new Counts(-1, 0, 0, 0, 0);

    @ParameterizedTest
    @ValueSource(strings = {"clusterip", "nodeport", "ipv6", "rollout"})
    void theClientsNodeAloneShowsAllThatWasSent(String scene) throws IOException {
        assertThat(seen(scene, "node1")).isEqualTo(sent(scene));
    }

    @ParameterizedTest
    @ValueSource(strings = {"clusterip", "nodeport", "ipv6", "rollout"})
    void soDoesACaptureThatNamesNoInterfaces(String scene) throws IOException {
        assertThat(seen(scene, "node1-cooked-v1")).isEqualTo(sent(scene));
    }

    @ParameterizedTest
    @ValueSource(strings = {"clusterip", "nodeport", "ipv6", "rollout"})
    void theOtherNodesCaptureAddsNothingTwice(String scene) throws IOException {
        assertThat(seen(scene, "node2", "node1")).isEqualTo(sent(scene));
    }

    @Test
    void theBridgeAloneShowsEachUserOnceButCannotTellProbesFromUse() throws IOException {
        Map<String, Counts> seen = seen("nodeport", "node1-bridge");
        String users = "Address/10.77.0.3 Deployment/web 8080 TCP USE ";
        assertThat(seen)
                .containsEntry(users + "-", sent("nodeport").get(users + "web:80"))
                .containsKey("Node/node1 Deployment/web 8080 TCP USE -");
        assertThat(seen.keySet()).noneMatch(edge -> edge.contains("PROBE"));
    }

    private static Map<String, Counts> sent(String scene) throws IOException {
        Map<String, Counts> edges = new TreeMap<>();
        for (String line : Files.readAllLines(LAB.resolve(scene, "sent.tsv"))) {
            List<String> cells = List.of(line.split("\t", -1));
            if (!line.startsWith("#")) {
                long[] numbers = cells.subList(6, 10).stream()
                        .mapToLong(cell -> cell.equals("some") ? SOME.connections() : Long.parseLong(cell))
                        .toArray();
                Counts counts = new Counts(numbers[0], numbers[1], 0, numbers[2], numbers[3]);
                edges.merge(String.join(" ", cells.subList(0, 6)), counts, Counts::plus);
            }
        }
        return edges;
    }

    private static Map<String, Counts> seen(String scene, String... captures) {
        List<Object> arguments = new ArrayList<>(List.of("-o", "json", "--cluster", LAB.resolve("cluster.yaml")));
        if (scene.equals("rollout")) {
            arguments.addAll(List.of("--cluster", LAB.resolve("rollout/cluster-after.yaml")));
        }
        for (String capture : captures) {
            arguments.add(LAB.resolve(scene, capture + ".pcap.gz"));
        }
        GetMapResponse map = Replayed.of(arguments.toArray()).map();
        assertThat(map.getGapsList()).isEmpty();
        Map<String, Counts> edges = new TreeMap<>();
        map.getEdgesList().forEach(edge -> edges.merge(name(edge), counts(edge), Counts::plus));
        return edges;
    }

    private static Counts counts(Edge edge) {
        boolean probes = edge.getClass_() == Edge.Class.PROBE && edge.getConnections() > 0;
        return new Counts(
                probes ? SOME.connections() : edge.getConnections(),
                edge.getFailed(),
                edge.getOpen(),
                edge.getBytesToServer(),
                edge.getBytesToClient());
    }

    private static String name(Edge edge) {
        String via = edge.getViaList().stream()
                .map(each -> each.getName() + ":" + each.getPort())
                .collect(joining(","));
        return name(edge.getClient()) + " " + name(edge.getServer()) + " " + edge.getPort() + " " + edge.getProtocol()
                + " " + edge.getClass_() + " " + (via.isEmpty() ? "-" : via);
    }

    private static String name(Peer peer) {
        return peer.getKind() + "/" + peer.getName();
    }
}
