package dev.ebb.agent.capture;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.agent.capture.file.ReplayLimits;
import dev.ebb.common.Counts;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.read.ClusterFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The lab's captures, as if tcpdump had been started at any later packet. */
class LateStartTest {
    private static final Path LAB = Path.of(System.getProperty("ebb.root"), "test-fixtures/lab");
    private static final Inventory CLUSTER = ClusterFile.read(List.of(LAB.resolve("cluster.yaml")), _ -> {});
    private static final ReplayLimits SMALL = new ReplayLimits(1000, 1024, 16, 100);
    private static final int FILE_HEADER = 24;

    @ParameterizedTest
    @ValueSource(strings = {"clusterip", "nodeport", "ipv6"})
    void noEdgeIsReversedAndNothingCountsTwice(String scene) throws IOException {
        byte[] file;
        try (InputStream stream = new GZIPInputStream(Files.newInputStream(LAB.resolve(scene, "node1.pcap.gz")))) {
            file = stream.readAllBytes();
        }
        ByteBuffer lengths = ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN);
        Counts before = total(from(file, FILE_HEADER));
        for (int at = FILE_HEADER; at < file.length; at += 16 + lengths.getInt(at + 8)) {
            Map<String, Counts> edges = from(file, at);
            assertThat(edges.keySet())
                    .as("from byte %d", at)
                    .allMatch(edge -> edge.matches(".* > \\S+:(8080|5300|80|54|3008\\d)( .*)?"));
            assertThat(before.minus(total(edges)).anyNegative())
                    .as("from byte %d: %s, and %s before", at, edges, before)
                    .isFalse();
        }
    }

    private static Map<String, Counts> from(byte[] file, int at) {
        Bytes rest = new Bytes().add(Arrays.copyOf(file, FILE_HEADER));
        rest.add(Arrays.copyOfRange(file, at, file.length));
        return Replayed.of(CLUSTER, SMALL, rest.done()).edges();
    }

    private static Counts total(Map<String, Counts> edges) {
        return edges.values().stream().reduce(Counts.ZERO, Counts::plus);
    }
}
