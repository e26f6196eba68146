package dev.ebb.agent.capture;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.ebb.agent.capture.file.CaptureSource;
import dev.ebb.agent.capture.file.CaptureSummary;
import dev.ebb.agent.capture.file.Frame;
import dev.ebb.agent.capture.file.FrameMerger;
import dev.ebb.agent.capture.file.ReplayLimits;
import dev.ebb.agent.capture.file.SkipReason;
import dev.ebb.common.Address;
import dev.ebb.common.Counts;
import dev.ebb.inventory.Inventory;
import dev.ebb.wire.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that are odd, cut, damaged or no captures. */
class FilesTest {
    private static final String EDGE = "UDP 10.0.0.1 > 10.0.0.2:53";

    private final Traffic traffic = new Traffic(4);

    FilesTest() {
        traffic.between("10.0.0.1:40000", "10.0.0.2:53")
                .datagram(true, 1)
                .datagram(true, 10)
                .datagram(true, 100);
    }

    private static byte[] join(byte[]... parts) {
        Bytes all = new Bytes();
        Arrays.stream(parts).forEach(all::add);
        return all.done();
    }

    private static Map<String, Counts> sent(int bytes) {
        return Map.of(EDGE, new Counts(0, 0, 0, bytes, 0));
    }

    private byte[] frame(int number, Link link) {
        return link.frame(traffic.packets.get(number));
    }

    @ParameterizedTest
    @EnumSource(names = {"PCAP", "PCAPNG"})
    void aFileCutAnywhereInItsLastPacketGivesThoseBeforeAndAWarning(Container container) {
        byte[] whole = container.write(traffic.packets, Link.ETHERNET);
        int two = container.write(traffic.packets.subList(0, 2), Link.ETHERNET).length;
        for (int length = two + 1; length < whole.length; length++) {
            Replayed replayed = Replayed.of(Arrays.copyOf(whole, length));
            assertThat(replayed.edges()).isEqualTo(sent(11));
            assertThat(replayed.summary().warnings()).containsExactly("a.pcap is cut off after 2 packets");
            assertThat(replayed.losses()).hasSize(1);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"PCAP", "PCAPNG"})
    void longPacketsAreSoughtPastAndACutInOneIsStillFound(Container container, @TempDir Path directory)
            throws IOException {
        Traffic large = new Traffic(4);
        var conversation = large.between("10.0.0.1:40000", "10.0.0.2:53");
        IntStream.of(60_000, 7, 50_000, 40_000, 30_000).forEach(bytes -> conversation.datagram(true, bytes));
        byte[] whole = container.write(large.packets, Link.ETHERNET);
        for (int cut : new int[] {0, 1, 5, 20_000}) {
            Path file = Files.write(directory.resolve("a.pcap"), Arrays.copyOf(whole, whole.length - cut));
            Replayed replayed = Replayed.of(Inventory.fixed(), ReplayLimits.DEFAULT, List.of(CaptureSource.of(file)));
            assertThat(replayed.edges()).isEqualTo(sent(cut == 0 ? 180_007 : 150_007));
            assertThat(replayed.summary().warnings()).hasSize(Math.min(cut, 1));
        }
    }

    @Test
    void aCutGzipFileGivesWhatCanBeUnpacked() {
        byte[] whole = Container.PCAP_GZIP.write(traffic.packets, Link.ETHERNET);
        Replayed replayed = Replayed.of(Arrays.copyOf(whole, whole.length - 12));
        assertThat(replayed.edges()).isEqualTo(sent(11));
        assertThat(replayed.summary().warnings()).containsExactly("a.pcap is cut off after 2 packets");
    }

    @Test
    void aLengthPastTheLimitEndsTheFileWithAWarning() {
        Replayed replayed = Replayed.of(
                join(traffic.pcap(), new Bytes(true).u64(1).u32(-1).u32(-1).done()));
        assertThat(replayed.edges()).isEqualTo(sent(111));
        assertThat(replayed.summary().warnings())
                .containsExactly(
                        "a.pcap is damaged after 3 packets: a packet claims 4294967295 bytes, and the limit is 16777216");
    }

    @Test
    void zerosAtTheEndAreNotTakenForPacketsFrom1970() {
        CaptureSummary summary =
                Replayed.of(join(traffic.pcap(), new byte[4096])).summary();
        assertThat(summary.first()).isAfter(Traffic.START);
        assertThat(summary.warnings()).singleElement().asString().contains("zeros");
    }

    @ParameterizedTest
    @EnumSource
    void filesJoinedWithCatAreReadInFullEvenIfTimeGoesBack(Container container) {
        Tapped hourLater = traffic.packets.getFirst().later(Duration.ofHours(1).toNanos());
        byte[] first = container.write(List.of(hourLater), Link.RAW);
        assertThat(Replayed.of(join(first, container.write(traffic.packets.subList(1, 3), Link.ETHERNET)))
                        .edges())
                .isEqualTo(sent(111));
    }

    @Test
    void eachPcapngInterfaceHasItsOwnLinkTypeAndClock() {
        long seconds = Traffic.START.getEpochSecond();
        byte[] simple = frame(2, Link.ETHERNET);
        Replayed replayed = Replayed.of(join(
                Container.section(false),
                Container.device(false, 1, 3, 0),
                Container.device(false, 276, 0x80 | 10, seconds),
                Container.packet(false, 0, seconds * 1000 + 250, frame(0, Link.ETHERNET), Container.WHOLE),
                Container.packet(false, 1, 1024 + 512, frame(1, Link.COOKED_V2), Container.WHOLE),
                Container.block(false, 3, new Bytes().u32(simple.length).add(simple))));
        assertThat(replayed.edges()).isEqualTo(sent(111));
        assertThat(replayed.summary().first()).isEqualTo(Traffic.START.plusMillis(250));
        assertThat(replayed.summary().last()).isEqualTo(Traffic.START.plusMillis(1500));
    }

    @Test
    void dropsThatTheCapturingProgramNotedAreALoss() {
        byte[] statistics = Container.block(
                true, 5, new Bytes(true).u32(1).u64(0).u16(5).u16(8).u64(42));
        assertThat(Replayed.of(join(Container.PCAPNG.write(traffic.packets, Link.RAW), statistics, statistics))
                        .summary()
                        .losses())
                .extracting(CaptureSummary.Loss::count)
                .containsExactly(42L);
    }

    @Test
    void skippedPacketsAreCountedByReason() {
        Address host = Address.parse("10.0.0.1");
        byte[] nested = frame(0, Link.RAW);
        for (int i = 0; i <= ReplayLimits.MAX_TUNNELS; i++) {
            nested = Tunnel.IN_IPV4.wrap(nested);
        }
        Bytes file = new Bytes().add(Container.section(true));
        file.add(Container.device(true, 1, 6, 0)).add(Container.device(true, 127, 6, 0));
        for (byte[] frame : List.of(
                new Bytes().zeros(12).u16(0x0806).zeros(46).done(),
                Link.ethernet(new Ip(host, host, 64, 0, 1, new byte[8]).bytes()),
                Link.ethernet(new Ip(host, host, 64, 0, Ip.TCP, new byte[20]).bytes()),
                Link.ethernet(nested))) {
            file.add(Container.packet(true, 0, 1, frame, Container.WHOLE));
        }
        file.add(Container.packet(true, 0, 1, frame(0, Link.ETHERNET), 38));
        file.add(Container.packet(true, 0, -1, frame(0, Link.ETHERNET), Container.WHOLE));
        file.add(Container.packet(true, 1, 1, new byte[60], Container.WHOLE));
        Replayed replayed = Replayed.of(file.done());
        assertThat(replayed.summary().skipped()).containsOnlyKeys(SkipReason.values());
        assertThat(replayed.summary().skipped().values()).containsOnly(1L);
        assertThat(replayed.losses()).hasSize(5);
        assertThat(replayed.edges()).isEmpty();
    }

    @Test
    void aReplyToAClientThatHasATunnelsPortIsPlainUdp() {
        traffic.packets.clear();
        traffic.between("10.0.0.1:4789", "10.0.0.2:53").datagram(false, 100);
        traffic.between("10.0.0.1:6081", "10.0.0.2:53").datagram(false, 100);
        assertThat(Replayed.of(traffic.pcap()).edges()).isEqualTo(Map.of(EDGE, new Counts(0, 0, 0, 0, 200)));
    }

    @Test
    void anEmptyFileAmongRotatedOnesIsOnlyAWarning() {
        Replayed replayed = Replayed.of(traffic.pcap(), new byte[0]);
        assertThat(replayed.edges()).isEqualTo(sent(111));
        assertThat(replayed.summary().warnings()).containsExactly("a.pcap is empty");
    }

    @Test
    void anyNumberOfFilesMayFollowOneAnotherButNotOverlap() {
        List<byte[]> rotated = new ArrayList<>();
        for (int i = 0; i < 1000; i++) {
            rotated.add(Container.PCAP.write(List.of(traffic.packets.getFirst().later(i * Frame.SECOND)), Link.RAW));
        }
        assertThat(Replayed.of(rotated.toArray(byte[][]::new)).edges()).isEqualTo(sent(1000));

        byte[][] overlapping =
                Collections.nCopies(FrameMerger.MAX_OPEN + 1, traffic.pcap()).toArray(byte[][]::new);
        assertThatThrownBy(() -> Replayed.of(overlapping))
                .isInstanceOf(Failure.class)
                .hasMessageContaining("overlap");
    }

    static Stream<Arguments> otherFiles() {
        byte[] capture = Container.PCAP.write(List.of(), Link.RAW);
        return Stream.of(
                arguments("it is empty", new byte[0]),
                arguments("pass it with --cluster", "apiVersion: v1\nkind: List\n".getBytes(UTF_8)),
                arguments("pass it with --cluster", "\ufeffapiVersion: v1".getBytes(UTF_16LE)),
                arguments("PowerShell", ("\ufeff" + new String(capture, ISO_8859_1)).getBytes(UTF_16LE)),
                arguments("tcpdump -w", "10:00:00.123456 IP 10.0.0.1.40000 > 10.0.0.2.80".getBytes(UTF_8)),
                arguments("messages before it", join("tcpdump: listening on any\r\n".getBytes(UTF_8), capture)),
                arguments("a zip archive", "PK\3\4".getBytes(UTF_8)),
                arguments(
                        "under its gzip it looks like a tar",
                        Container.gzip(join(new byte[257], "ustar".getBytes(UTF_8)))),
                arguments("zstd -dc", new Bytes().u32(0x28b52ffd).done()),
                arguments("HTML", "<!DOCTYPE html>".getBytes(UTF_8)),
                arguments("JSON", "{\"log\": {}}".getBytes(UTF_8)),
                arguments("like text", "hi".getBytes(UTF_8)),
                arguments(
                        "starts with 00 01 02 03",
                        new Bytes().u64(0x0001020304050607L).done()));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("otherFiles")
    void aFileThatIsNoCaptureGetsOneLineThatSaysWhatItLooksLike(String expected, byte[] file) {
        assertThatThrownBy(() -> Replayed.of(file))
                .isInstanceOf(Failure.class)
                .hasMessageStartingWith("a.pcap is not a pcap or pcapng capture: ")
                .hasMessageContaining(expected)
                .hasMessageNotContaining("\n");
    }

    @ParameterizedTest
    @ValueSource(ints = {-3650, -40, 40, 3650})
    void onePacketWithAWrongTimeChangesNothingWhereverItStands(int days) {
        Traffic slow = new Traffic(1);
        slow.between("10.0.0.1:40000", "10.0.0.2:80")
                .connect()
                .request(10)
                .reply(20)
                .request(30)
                .close(true);
        Replayed right = Replayed.of(slow.pcap());
        for (int i = 0; i < slow.packets.size(); i++) {
            List<Tapped> packets = new ArrayList<>(slow.packets);
            packets.set(i, packets.get(i).later(Duration.ofDays(days).toNanos()));
            Replayed replayed = Replayed.of(Container.PCAP.write(packets, Link.COOKED_V2));

            assertThat(replayed.edges()).as("packet %d", i).isEqualTo(right.edges());
            assertThat(replayed.summary().first()).isBetween(Traffic.START, slow.now());
            assertThat(replayed.summary().last()).isBetween(Traffic.START, slow.now());
            assertThat(replayed.summary().warnings()).singleElement().asString().contains("timestamps far from");
        }
    }

    @Test
    void packetsThatAreHoursApartKeepTheirTimes() {
        Traffic sparse = new Traffic(1);
        for (int hours : new int[] {5, 1, 100, 2}) {
            sparse.between("10.0.0.1:40000", "10.0.0.2:53").datagram(true, 1);
            sparse.pass(Duration.ofHours(hours));
        }
        Replayed replayed = Replayed.of(sparse.pcap());

        assertThat(replayed.summary().warnings()).isEmpty();
        assertThat(replayed.lastSeen()).isAfter(Traffic.START.plus(Duration.ofHours(106)));
    }
}
