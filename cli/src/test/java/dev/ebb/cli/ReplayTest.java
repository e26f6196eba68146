package dev.ebb.cli;

import static dev.ebb.cli.Replayed.LAB;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.common.Peers;
import dev.ebb.v1.Gap;
import dev.ebb.v1.GetMapResponse;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReplayTest {
    private static final Path CAPTURE = LAB.resolve("clusterip/node1.pcap.gz");
    private static final Path CLUSTER = LAB.resolve("cluster.yaml");

    @TempDir
    private Path folder;

    @Test
    void withNoClusterFilePeersAreAddressesAndTheClockIsTheCaptures() {
        GetMapResponse map = Replayed.of(CAPTURE, "-o", "json").map();
        assertThat(map.getEdgesList()).isNotEmpty().allSatisfy(edge -> {
            assertThat(edge.getClient().getKind()).isEqualTo("Address");
            assertThat(edge.getServer().getKind()).isEqualTo("Address");
            assertThat(map.getAsOf().getSeconds() - edge.getFirstSeen().getSeconds())
                    .isBetween(0L, 60L);
        });
    }

    @Test
    void theTableNamesWorkloadsAndANamespaceNarrowsIt() {
        assertThat(Replayed.of(CAPTURE, "--cluster", CLUSTER, "-n", "default").out())
                .containsPattern("default/client +default/web +8080/TCP +web:80 +USE +3 ");
        assertThat(Replayed.of(CAPTURE, "--cluster", CLUSTER, "-n", "other").out())
                .contains("No traffic seen");
    }

    @Test
    void aClusterFileSavedByPowerShellGivesTheSameMap() throws IOException {
        String text = "\ufeff" + Files.readString(CLUSTER).replace("\n", "\r\n");
        Path saved = Files.writeString(folder.resolve("cluster.txt"), text, UTF_16LE);
        assertThat(Replayed.of(CAPTURE, "--cluster", saved, "-o", "json").map())
                .isEqualTo(
                        Replayed.of(CAPTURE, "--cluster", CLUSTER, "-o", "json").map());
    }

    @Test
    void aCutCaptureGivesAMapWithAGapAndAWarning() throws IOException {
        byte[] whole = Files.readAllBytes(CAPTURE);
        Path cut = Files.write(folder.resolve("cut.pcap.gz"), Arrays.copyOf(whole, whole.length / 2));
        Replayed replayed = Replayed.of(cut, "-o", "json");
        assertThat(replayed.map().getEdgesList()).isNotEmpty();
        assertThat(replayed.map().getGapsList()).extracting(Gap::getKind).containsExactly(Gap.Kind.LOST);
        assertThat(replayed.err())
                .startsWith("ebb: warning: " + cut + " is cut off after ")
                .hasLineCount(1);
    }

    @Test
    void aScanOfMoreAddressesThanTheTableHoldsIsFoldedAndStillCounted() throws IOException {
        int syns = 30_000;
        ByteBuffer file = ByteBuffer.allocate(24 + 56 * (syns + 1));
        file.putInt(0xa1b2c3d4).putInt(0x0002_0004).putLong(0).putInt(65535).putInt(101);
        for (int i = 0; i <= syns; i++) {
            int protocol = i < syns ? 6 : 1; // and one ping
            file.putInt(1_800_000_000 + i / 100).putInt(0).putInt(40).putInt(40);
            file.putInt(0x4500_0028).putInt(0).putInt(0x4000_0000 | protocol << 16);
            file.putInt(0x0a00_0001).putInt(0xc612_0000 + i);
            file.putInt(0x9c40_0050).putInt(i).putInt(0).putInt(0x5002_ffff).putInt(0);
        }
        Replayed replayed = Replayed.of(Files.write(folder.resolve("scan.pcap"), file.array()), "-o", "json");
        GetMapResponse map = replayed.map();
        assertThat(map.getEdgesList().stream()
                        .mapToLong(edge -> edge.getFailed())
                        .sum())
                .isEqualTo(syns);
        assertThat(map.getEdgesList()).anyMatch(edge -> edge.getServer().equals(Peers.FOLDED));
        assertThat(map.getGapsList()).extracting(Gap::getKind).containsExactly(Gap.Kind.FOLDED);
        assertThat(replayed.err()).isEqualToIgnoringNewLines("ebb: skipped 1 of 30001 packets: neither TCP nor UDP");
    }

    @Test
    void whatIsNoCaptureFailsInOneLineAndPrintsNoMap() {
        assertFails(CLUSTER, "looks like Kubernetes objects; pass it with --cluster");
        assertFails(folder, "is a directory");
        assertFails(folder.resolve("absent.pcap"), "no such file");
    }

    private static void assertFails(Path file, String cause) {
        Replayed replayed = Replayed.of(CAPTURE, file);
        assertThat(replayed.status()).isEqualTo(1);
        assertThat(replayed.out()).isEmpty();
        assertThat(replayed.err()).hasLineCount(1).contains(file.toString(), cause);
    }

    @Test
    void noCaptureIsAWrongCall() {
        assertThat(Replayed.of().status()).isEqualTo(2);
    }
}
