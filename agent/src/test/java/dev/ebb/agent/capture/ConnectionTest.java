package dev.ebb.agent.capture;

import static dev.ebb.agent.capture.packet.Packet.ACK;
import static dev.ebb.agent.capture.packet.Packet.PSH;
import static dev.ebb.agent.capture.packet.Packet.RST;
import static dev.ebb.agent.capture.packet.Packet.SYN;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.agent.capture.Traffic.Talk;
import dev.ebb.common.Counts;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConnectionTest {
    private final Traffic traffic = new Traffic(1);
    private final Talk talk = again();

    private Talk again() {
        return traffic.between("10.0.0.1:40000", "10.0.0.2:80");
    }

    private Replayed assertCounts(long connections, long failed, long open, long toServer, long toClient) {
        Replayed replayed = Replayed.of(traffic.pcap());
        assertThat(replayed.edges())
                .isEqualTo(Map.of(
                        "TCP 10.0.0.1 > 10.0.0.2:80", new Counts(connections, failed, open, toServer, toClient)));
        assertThat(replayed.losses()).isEmpty();
        return replayed;
    }

    @Test
    void thousandsOfShortConnectionsClosedFromEitherEndAreOneEdge() {
        for (int i = 0; i < 10_000; i++) {
            traffic.between("10.0.0.1:" + (40000 + i % 700), "10.0.0.2:80")
                    .connect()
                    .request(10)
                    .reply(20)
                    .close(i % 2 == 0);
        }
        assertThat(assertCounts(10_000, 0, 0, 100_000, 200_000).sightings()).hasSizeLessThan(100);
    }

    @Test
    void aRetransmissionAddsNothing() {
        talk.syn().connect().synAck().request(100).segment(true, PSH | ACK, talk.clientSeq - 100, 100);
        talk.segment(true, PSH | ACK, talk.clientSeq - 50, 80);
        assertCounts(1, 0, 1, 130, 0);
    }

    @Test
    void aSegmentThatTheCaptureMissedStillCounts() {
        talk.connect().clientSeq += 1000;
        talk.request(10).serverSeq += 500;
        talk.close(false);
        assertCounts(1, 0, 0, 1010, 500);
    }

    @Test
    void bytesAreCountedPastFourGibibytes() {
        talk.connect();
        for (int i = 0; i < 50; i++) {
            talk.serverSeq += 100_000_000 - 1;
            talk.reply(1);
        }
        assertCounts(1, 0, 1, 0, 5_000_000_000L);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void keepAlivesAndClosesAreNeitherBytesNorActivity(int keepAliveBytes) {
        talk.connect().request(5);
        Instant used = traffic.now();
        traffic.pass(ofHours(2));
        talk.keepAlive(keepAliveBytes).close(true);
        assertThat(assertCounts(1, 0, 0, 5, 0).lastSeen()).isBetween(used.minusMillis(1), used);
    }

    @Test
    void aByteNowAndThenIsActivity() {
        talk.connect();
        traffic.pass(ofHours(2));
        talk.request(1);
        assertThat(assertCounts(1, 0, 1, 1, 0).lastSeen()).isAfter(Traffic.START.plus(ofHours(2)));
    }

    @Test
    void aRefusedAttemptFails() {
        talk.syn().segment(false, RST | ACK, 0, 0);
        assertCounts(0, 1, 0, 0, 0);
    }

    @Test
    void anUnansweredAttemptFailsOnceHoweverOftenItsSynIsRepeated() {
        for (int wait = 1; wait <= 64; wait *= 2) {
            talk.syn();
            traffic.pass(ofSeconds(wait));
        }
        talk.syn();
        assertThat(assertCounts(0, 1, 0, 0, 0).lastSeen()).isBefore(Traffic.START.plusSeconds(1));
    }

    @Test
    void aHandshakeThatTheClientResetsFails() {
        talk.syn().synAck().segment(true, RST, talk.clientSeq, 0);
        assertCounts(0, 1, 0, 0, 0);
    }

    @Test
    void aSynThatMeetsTimeWaitAndIsRepeatedConnectsOnce() {
        talk.connect().close(false);
        Talk next = again().syn();
        talk.segment(false, ACK, talk.serverSeq, 0).segment(true, RST, talk.clientSeq, 0);
        next.connect().request(7);
        assertCounts(2, 0, 1, 7, 0);
    }

    @Test
    void payloadInASynCountsOnce() {
        talk.segment(true, SYN, talk.clientSeq - 1, 30).clientSeq += 30;
        talk.synAck().reply(4).close(true);
        assertCounts(1, 0, 0, 30, 4);
    }

    @Test
    void aHalfClosedConnectionIsOpenAndGoesOnCounting() {
        talk.connect().fin(true).reply(9);
        assertCounts(1, 0, 1, 0, 9);
    }

    @Test
    void aResetCloses() {
        talk.connect().request(3).segment(false, RST | ACK, talk.serverSeq, 20);
        assertCounts(1, 0, 0, 3, 0);
    }

    @Test
    void aConnectionOlderThanTheCaptureIsOpenButNoHandshake() {
        talk.reply(40).request(2);
        assertCounts(0, 0, 1, 2, 40);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void anOlderConnectionFirstSeenByItsKeepAliveGainsNoByte(int keepAliveBytes) {
        talk.keepAlive(keepAliveBytes).request(10);
        assertCounts(0, 0, 1, 10, 0);
    }

    @Test
    void anOlderConnectionThatIsOnlyKeptAliveIsOpenButWasNeverSeenInUse() {
        talk.keepAlive(1);
        traffic.pass(ofHours(1));
        talk.keepAlive(1);
        assertThat(assertCounts(0, 0, 1, 0, 0).sightings().getFirst().last()).isNull();
    }

    @Test
    void oneUnansweredKeepAliveShowsAnOpenConnection() {
        talk.segment(true, ACK, talk.clientSeq - 1, 1);
        assertCounts(0, 0, 1, 0, 0);
    }

    @Test
    void theTailOfAnOlderConnectionIsNoEdge() {
        talk.close(true);
        traffic.between("10.0.0.1:40001", "10.0.0.2:80").segment(true, ACK, 1, 0);
        assertThat(Replayed.of(traffic.pcap()).edges()).isEmpty();
    }

    @Test
    void aNewConnectionOnOldPortsWhoseHandshakeWasMissedIsNotTakenForProgress() {
        talk.connect().request(1).close(true);
        again().request(5).reply(6);
        assertCounts(1, 0, 1, 6, 6);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void oneDirectionAloneShowsTheConnectionAndItsOwnBytes(boolean fromClient) {
        talk.connect().request(10).reply(20).close(true);
        traffic.packets.removeIf(packet -> packet.outgoing() != fromClient);
        assertCounts(1, 0, 0, fromClient ? 10 : 0, fromClient ? 0 : 20);
    }

    @Test
    void noSightingSpansTwoSecondsOfLastUse() {
        talk.connect().close(true);
        traffic.pass(ofSeconds(1));
        again().connect().close(true);
        assertThat(assertCounts(2, 0, 0, 0, 0).sightings())
                .extracting(sighting -> sighting.last().getEpochSecond() - Traffic.START.getEpochSecond())
                .containsExactly(0L, 1L);
    }
}
