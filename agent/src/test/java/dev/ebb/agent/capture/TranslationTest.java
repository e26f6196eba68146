package dev.ebb.agent.capture;

import static dev.ebb.agent.capture.Traffic.tap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.agent.capture.Traffic.Talk;
import dev.ebb.agent.capture.packet.Packet;
import dev.ebb.common.Counts;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One packet seen several times, before and after NAT. */
class TranslationTest {
    private static final String USER_TO_POD = " 203.0.113.9 > 10.244.2.5:8080 via 10.77.0.11:30080";

    private final Traffic traffic = new Traffic(2);

    private Talk throughNodePort() {
        return traffic.through(
                tap("203.0.113.9:50000", "10.77.0.11:30080", 3),
                tap("10.77.0.11:2345", "10.244.2.5:8080", 4),
                tap("10.77.0.11:2345", "10.244.2.5:8080", 5));
    }

    private Map<String, Counts> edges() {
        return Replayed.of(traffic.pcap()).edges();
    }

    private byte[] seenOn(int device, long skewMillis) {
        List<Tapped> seen = traffic.packets.stream()
                .filter(packet -> packet.device() == device)
                .map(packet -> packet.later(skewMillis * 1_000_000))
                .toList();
        return Container.PCAP.write(seen, Link.ETHERNET);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aConnectionIsCountedOnceFromItsOriginalClientToItsRealServer(boolean timestamps) {
        traffic.timestamps = timestamps;
        throughNodePort().connect().request(10).reply(20).close(true);
        assertThat(edges()).isEqualTo(Map.of("TCP" + USER_TO_POD, new Counts(1, 0, 0, 10, 20)));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4})
    void soIsAnOlderOneWhereverBetweenTwoSightingsTheCaptureStarts(int missed) {
        throughNodePort().keepAlive(0).reply(20).request(10);
        traffic.packets.subList(0, missed).clear();
        assertThat(edges()).isEqualTo(Map.of("TCP" + USER_TO_POD, new Counts(0, 0, 1, 10, 20)));
    }

    @ParameterizedTest
    @ValueSource(ints = {-900, -1, 0, 900})
    void filesWhoseClocksDisagreeGiveTheSameEdge(int skewMillis) {
        throughNodePort().connect().request(10).reply(20).close(true);
        assertThat(Replayed.of(seenOn(2, skewMillis), seenOn(0, 0)).edges())
                .isEqualTo(Map.of("TCP" + USER_TO_POD, new Counts(1, 0, 0, 10, 20)));
    }

    @Test
    void aRefusalByTheBackendFailsOnce() {
        throughNodePort().syn().segment(false, Packet.RST | Packet.ACK, 0, 0);
        assertThat(edges()).isEqualTo(Map.of("TCP" + USER_TO_POD, new Counts(0, 1, 0, 0, 0)));
    }

    @Test
    void aBridgeThatShowsEachDirectionOnlyAfterItsTranslationGivesOneConnection() {
        traffic.through(tap("10.244.1.2:40000", "10.96.0.80:80", 0), tap("10.244.1.2:40000", "10.244.1.3:8080", 0))
                .connect()
                .request(10)
                .reply(20)
                .close(true);
        traffic.packets.removeIf(packet -> !packet.outgoing());
        assertThat(edges())
                .isEqualTo(Map.of("TCP 10.244.1.2 > 10.244.1.3:8080 via 10.96.0.80:80", new Counts(1, 0, 0, 10, 20)));
    }

    @Test
    void aMasqueradedPortThatIsUsedAgainBelongsToItsNewClient() {
        throughNodePort().connect().request(1).close(true);
        traffic.through(tap("203.0.113.7:50001", "10.77.0.11:30080", 3), tap("10.77.0.11:2345", "10.244.2.5:8080", 4))
                .connect()
                .request(2);
        assertThat(edges())
                .isEqualTo(Map.of(
                        "TCP" + USER_TO_POD,
                        new Counts(1, 0, 0, 1, 0),
                        "TCP" + USER_TO_POD.replace("113.9", "113.7"),
                        new Counts(1, 0, 1, 2, 0)));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void connectionsThatOnlyShareTheirSequenceNumbersStayApart(boolean timestamps) {
        traffic.timestamps = timestamps;
        traffic.ids = false;
        for (int client = 1; client <= 3; client++) {
            Talk talk = traffic.between("10.0.0." + client + ":40000", "10.0.1.1:80");
            talk.clientSeq = 1000;
            talk.serverSeq = 2000;
            talk.connect().request(5);
        }
        assertThat(edges().values()).hasSize(3).containsOnly(new Counts(1, 0, 1, 5, 0));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void equalDatagramsCountAsOftenAsTheyWereSent(boolean ids) {
        traffic.ids = ids;
        Talk talk = throughNodePort();
        for (int i = 0; i < 100; i++) {
            talk.datagram(true, 30).datagram(false, 30);
        }
        assertThat(edges()).isEqualTo(Map.of("UDP" + USER_TO_POD, new Counts(0, 0, 0, 3000, 3000)));
    }

    @Test
    void equalDatagramsFromManyClientsStayApart() {
        traffic.ids = false;
        for (int client = 1; client <= 50; client++) {
            String address = "10.244.1." + client + ":40000";
            traffic.through(tap(address, "10.96.0.10:53", 0), tap(address, "10.244.2.2:53", 1))
                    .datagram(true, 30);
        }
        assertThat(edges().values()).hasSize(50).containsOnly(new Counts(0, 0, 0, 30, 0));
    }

    @Test
    void aDatagramStreamThatTheCaptureJoinsBetweenTwoSightingsIsOneEdge() {
        throughNodePort().datagram(true, 1).datagram(true, 10).datagram(true, 100);
        traffic.packets.removeFirst();
        assertThat(edges()).isEqualTo(Map.of("UDP" + USER_TO_POD, new Counts(0, 0, 0, 111, 0)));
    }

    @Test
    void aSocketThatIsLedToAnotherBackendLaterHasAnEdgeToEach() {
        for (String backend : List.of("10.244.2.2:53", "10.244.2.3:53")) {
            traffic.through(tap("10.244.1.2:40000", "10.96.0.10:53", 0), tap("10.244.1.2:40000", backend, 1))
                    .datagram(true, 30)
                    .datagram(false, 60);
            traffic.pass(Duration.ofSeconds(5));
        }
        assertThat(edges().values()).hasSize(2).containsOnly(new Counts(0, 0, 0, 30, 60));
    }
}
