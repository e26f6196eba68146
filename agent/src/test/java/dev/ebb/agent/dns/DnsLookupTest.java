package dev.ebb.agent.dns;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.common.Address;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.xbill.DNS.DClass;
import org.xbill.DNS.Flags;
import org.xbill.DNS.Message;
import org.xbill.DNS.Name;
import org.xbill.DNS.Record;
import org.xbill.DNS.Section;
import org.xbill.DNS.Type;

class DnsLookupTest {
    private static final Address ONE = Address.parse("198.51.100.1");
    private static final Instant START = Instant.parse("2026-01-05T10:00:00Z");

    /** Each record is like {@code name. A 198.51.100.1}. */
    private static byte[] answer(String question, String... records) throws IOException {
        Message message = Message.newQuery(Record.newRecord(Name.fromString(question), Type.A, DClass.IN));
        message.getHeader().setFlag(Flags.QR);
        for (String record : records) {
            String[] parts = record.split(" ", -1);
            message.addRecord(
                    Record.fromString(
                            Name.fromString(parts[0]), Type.value(parts[1]), DClass.IN, 0, parts[2], Name.root),
                    Section.ANSWER);
        }
        return message.toWire();
    }

    private static List<DnsLookup> read(byte[] datagram) {
        return DnsLookup.in(ByteBuffer.wrap(datagram), false);
    }

    @Test
    void onlyTheAddressesAtTheEndOfTheAliasesAreTheNames() throws IOException {
        assertThat(read(answer(
                        "Pay.Example.",
                        "c.cdn. A 198.51.100.1",
                        "b.cdn. CNAME c.cdn.",
                        "pay.example. CNAME b.cdn.",
                        "bank.example. A 198.51.100.2")))
                .containsExactly(new DnsLookup("pay.example", List.of(ONE)));
    }

    @Test
    void aSearchDomainThatTheServerHasWalkedPastIsLeftOut() throws IOException {
        String asked = "pay.example.shop.svc.cluster.local.";

        assertThat(read(answer(asked, asked + " CNAME pay.example.", "pay.example. A 198.51.100.1")))
                .containsExactly(new DnsLookup("pay.example", List.of(ONE)));
    }

    @Test
    void aliasesInACircleNameNothing() throws IOException {
        assertThat(read(answer("a.example.", "a.example. CNAME b.example.", "b.example. CNAME a.example.")))
                .isEmpty();
    }

    @Test
    void aNameOfAnyBytesIsPrintableAndFitsAReport() throws IOException {
        String label = "\\027".repeat(61) + ".";

        assertThat(read(answer(label.repeat(4), label.repeat(4) + " A 198.51.100.1"))
                        .getFirst()
                        .name())
                .matches("\\p{Graph}{900,1024}");
    }

    @Test
    void overTcpAnswersMayShareASegmentOrComeWithoutTheirLength() throws IOException {
        byte[] one = answer("a.example.", "a.example. A 198.51.100.1");
        byte[] other = answer("b.example.", "b.example. AAAA 2001:db8::1");
        ByteBuffer both = ByteBuffer.allocate(512)
                .putShort((short) one.length)
                .put(one)
                .putShort((short) other.length)
                .put(other)
                .flip();

        assertThat(DnsLookup.in(both, true)).map(DnsLookup::name).containsExactly("a.example", "b.example");
        assertThat(DnsLookup.in(ByteBuffer.wrap(one), true))
                .map(DnsLookup::name)
                .containsExactly("a.example");
    }

    @Test
    void aDamagedAnswerGivesAPrintableNameOrNone() throws IOException {
        Random random = new Random(17);
        byte[] sound = answer(
                "pay.example.",
                "pay.example. CNAME b.cdn.",
                "b.cdn. A 198.51.100.1",
                "b.cdn. AAAA ::1",
                "b.cdn. TXT hello");
        for (int i = 0; i < 20_000; i++) {
            byte[] damaged = Arrays.copyOf(sound, i % 4 == 0 ? 1 + random.nextInt(sound.length) : sound.length);
            random.ints(1 + random.nextInt(3), 0, damaged.length).forEach(at -> damaged[at] = (byte) random.nextInt());

            assertThat(DnsLookup.in(ByteBuffer.wrap(damaged), i % 2 == 0))
                    .allMatch(lookup -> lookup.name().matches("\\p{Graph}+"));
        }
    }

    @Test
    void anAddressHasTheNameThatItHadAtTheTime() {
        Hostnames names = new Hostnames();
        names.add("web", new DnsLookup("a.example", List.of(ONE)), START);
        names.add("web", new DnsLookup("b.example", List.of(ONE)), START.plusSeconds(2));

        assertThat(Stream.of(1, 2, 1_000_000).map(seconds -> names.nameOf("web", ONE, START.plusSeconds(seconds))))
                .containsExactly("a.example", "b.example", "b.example");
        assertThat(names.nameOf("api", ONE, START)).isEmpty();
    }

    @Test
    void aCrawlerLosesOnlyItsOwnOldestNames() {
        Hostnames names = new Hostnames(100);
        names.add("web", new DnsLookup("pay.example", List.of(ONE)), START);
        for (int i = 0; i < 1_000; i++) {
            names.add("crawler", new DnsLookup("site" + i, List.of(Address.v4(i))), START);
        }

        assertThat(names.nameOf("web", ONE, START)).isEqualTo("pay.example");
        assertThat(IntStream.range(0, 1_000)
                        .filter(i ->
                                !names.nameOf("crawler", Address.v4(i), START).isEmpty()))
                .hasSizeBetween(90, 99)
                .contains(999);
    }
}
