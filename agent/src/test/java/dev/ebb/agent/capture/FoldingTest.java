package dev.ebb.agent.capture;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.agent.capture.file.CaptureSource;
import dev.ebb.agent.capture.file.ReplayLimits;
import dev.ebb.common.Counts;
import dev.ebb.inventory.read.ClusterFile;
import dev.ebb.v1.EdgeReport;
import dev.ebb.v1.Gap;
import dev.ebb.v1.Loss;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** With room for 40 edges between addresses. */
class FoldingTest {
    private final Traffic traffic = new Traffic(5);
    private final StringBuilder cluster = new StringBuilder("- {kind: Namespace, metadata: {name: default}}\n");
    private final Map<String, Counts> edges = new TreeMap<>();
    private final List<Loss> losses = new ArrayList<>();
    private int reports;

    @TempDir
    Path folder;

    private void pod(String workload, String address) {
        cluster.append("""
                - {kind: Pod, metadata: {name: p%2$s, ownerReferences: [{kind: Deployment, name: %1$s}]}, status: {podIP: %2$s}}
                """.formatted(workload, address));
    }

    private void call(String client, String server) {
        traffic.between(client + ":40000", server + ":80").connect().request(1).close(true);
    }

    private static String name(EdgeReport.End end) {
        return end.hasPeer() ? end.getPeer().getName() : end.getAddress().isEmpty() ? "others" : end.getAddress();
    }

    private void replay() throws IOException {
        Replay replay = Replay.of(
                List.of(CaptureSource.of(Files.write(folder.resolve("a.pcap"), traffic.pcap()))),
                ClusterFile.read(List.of(Files.writeString(folder.resolve("a.yaml"), cluster)), _ -> {}),
                false,
                "node",
                _ -> {},
                new ReplayLimits(10_000, 1 << 14, 1, 40));
        replay.agent().feed().drain(report -> {
            reports += report.getEdgesCount();
            losses.addAll(report.getHeartbeat().getLossesList());
            report.getEdgesList()
                    .forEach(edge -> edges.merge(
                            name(edge.getClient()) + " > " + name(edge.getServer()) + ":" + edge.getPort(),
                            new Counts(
                                    edge.getConnections(),
                                    edge.getFailed(),
                                    edge.getOpen(),
                                    edge.getBytesToServer(),
                                    0),
                            Counts::plus));
        });
    }

    @Test
    void manyPairsOfPodsAreFewEdgesAndNoneIsLost() throws IOException {
        for (int workload = 0; workload < 30; workload++) {
            for (int pod = 1; pod <= 5; pod++) {
                pod("w" + workload, "10.0." + workload + "." + pod);
                for (int other = 1; other <= 5; other++) {
                    call("10.0." + workload + "." + pod, "10.0." + (workload + 1) % 30 + "." + other);
                    call("10.0." + workload + "." + pod, "10.0." + (workload + 2) % 30 + "." + other);
                }
            }
        }
        replay();

        assertThat(edges).hasSize(60).containsKey("w29 > w1:80");
        assertThat(edges.values()).containsOnly(new Counts(25, 0, 0, 25, 0));
        assertThat(losses).isEmpty();
        assertThat(reports).isLessThanOrEqualTo(40 + 60);
    }

    @Test
    void aCrowdFromOutsideIsFoldedWithItsTotalsAndDisplacesNoWorkload() throws IOException {
        pod("web", "10.0.0.2");
        pod("api", "10.0.0.3");
        for (int i = 1; i <= 100; i++) {
            call("203.0.113." + i, "10.0.0.2");
        }
        call("10.0.0.2", "10.0.0.3");
        replay();

        assertThat(edges)
                .hasSize(40 + 2)
                .containsEntry("others > web:80", new Counts(60, 0, 0, 60, 0))
                .containsKey("web > api:80");
        assertThat(losses).singleElement().matches(loss -> loss.getKind() == Gap.Kind.FOLDED && loss.getCount() == 60);
    }

    @Test
    void aScanDisplacesNeitherACallNorAnotherClientsFailureNorDatagramsThatGetNoReply() throws IOException {
        for (int port = 1; port <= 300; port++) {
            traffic.between("203.0.113.1:40000", "10.0.0.3:" + port).syn();
            traffic.between("203.0.113.2:40000", "10.0.0.3:" + port).datagram(true, 1);
        }
        traffic.pass(Duration.ofMinutes(10));
        call("203.0.113.1", "10.0.0.2");
        traffic.between("10.0.0.1:40000", "10.0.0.4:81").syn();
        traffic.between("10.0.0.1:40000", "10.0.0.5:8125").datagram(true, 9);
        replay();

        assertThat(edges)
                .containsKeys("203.0.113.1 > 10.0.0.2:80", "10.0.0.1 > 10.0.0.4:81", "10.0.0.1 > 10.0.0.5:8125")
                .containsEntry("203.0.113.1 > others:0", Counts.ZERO.withFailed(298))
                .hasSize(3 + 2 * 3);
    }

    @Test
    void whenTheFoldedEdgesAreTooManyBothEndsGo() throws IOException {
        for (int i = 1; i <= 100; i++) {
            call("203.0.113." + i, "198.51.100." + i);
        }
        replay();

        assertThat(edges).hasSize(40 + 10 + 1).containsEntry("others > others:0", new Counts(50, 0, 0, 50, 0));
    }
}
