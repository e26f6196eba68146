package dev.ebb.agent.capture;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.agent.capture.Traffic.Talk;
import dev.ebb.agent.capture.file.ReplayLimits;
import dev.ebb.common.Counts;
import dev.ebb.inventory.Inventory;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A full table costs nothing if it can, and otherwise says what it cost. */
class LimitsTest {
    private static final String EDGE = "TCP 10.0.0.1 > 10.0.0.2:80";

    private final Traffic traffic = new Traffic(5);

    private Talk talk(int number) {
        return traffic.between("10.0.0.1:" + (40000 + number), "10.0.0.2:80");
    }

    private Replayed replay(int legs, int recent, int fragments) {
        return Replayed.of(Inventory.fixed(), new ReplayLimits(legs, recent, fragments, 8), traffic.pcap());
    }

    @Test
    void closedConnectionsMakeRoomAtNoCostAndAQuietOpenOneStays() {
        Talk pooled = talk(0).connect();
        for (int i = 1; i <= 500; i++) {
            talk(i).connect().request(1).close(true);
            traffic.pass(Duration.ofMillis(100));
        }
        pooled.request(1);
        Replayed replayed = replay(50, 64, 1);
        assertThat(replayed.edges()).isEqualTo(Map.of(EDGE, new Counts(501, 0, 1, 501, 0)));
        assertThat(replayed.losses()).isEmpty();
    }

    @Test
    void tooManyOpenConnectionsKeepTheirTotalsAndAreALoss() {
        for (int i = 0; i < 80; i++) {
            talk(i).connect().request(1);
        }
        Replayed replayed = replay(50, 1024, 1);
        assertThat(replayed.edges()).isEqualTo(Map.of(EDGE, new Counts(80, 0, 50, 80, 0)));
        assertThat(replayed.summary().losses()).singleElement().satisfies(loss -> {
            assertThat(loss.count()).isEqualTo(30);
            assertThat(loss.detail()).startsWith("more than 50 connections");
        });
    }

    @Test
    void datagramsThatAreForgottenBeforeTheirCopiesCanComeAreALoss() {
        Talk talk = talk(0);
        for (int i = 0; i < 20; i++) {
            talk.datagram(true, 1);
        }
        assertThat(replay(50, 8, 1).losses()).singleElement().asString().contains("counted twice");
    }

    @Test
    void tooManyIncompleteFragmentsAreALoss() {
        traffic.encoding = ip -> ip.fragments(1000, 0).subList(0, 1);
        talk(0).connect().request(3000).request(3000).request(3000);
        assertThat(replay(50, 64, 2).losses()).singleElement().asString().contains("fragmented");
    }
}
