package dev.ebb.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.ebb.agent.flow.Flow;
import dev.ebb.agent.flow.Sighting;
import dev.ebb.common.Address;
import dev.ebb.common.Counts;
import dev.ebb.common.Times;
import dev.ebb.inventory.Inventory;
import dev.ebb.v1.EdgeReport;
import dev.ebb.v1.Gap;
import dev.ebb.v1.Heartbeat;
import dev.ebb.v1.Loss;
import dev.ebb.v1.Protocol;
import dev.ebb.v1.ReportRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class AgentTest {
    private static final Instant START = Instant.parse("2026-01-05T10:00:00Z");

    private Instant now = START;
    private final Agent agent = new Agent("node1", Inventory.fixed(), () -> now, 2_000);
    private final Agent.Feed feed = agent.feed();

    private void see(int client, long connections, long open) {
        Flow flow = Flow.between(Address.v4(client), Address.v4(-2), 80, Protocol.TCP, false, null);
        agent.accept(new Sighting(flow, new Counts(connections, 0, open, 0, 0), START, now));
    }

    @Test
    void aFeedGetsTotalsOfWhatChangedAndANewOneGetsEverything() {
        see(1, 2, 0);
        see(2, 1, 0);
        assertThat(feed.next().getEdgesCount()).isEqualTo(2);
        assertThat(feed.next().getEdgesList()).isEmpty();
        see(1, 3, 1);
        now = now.plusSeconds(7);
        assertThat(feed.next().getEdgesList())
                .extracting(
                        EdgeReport::getConnections,
                        EdgeReport::getOpen,
                        edge -> edge.getLastSeenAge().getSeconds())
                .containsExactly(tuple(5L, 1L, 7L));
        assertThat(agent.feed().next().getEdgesList())
                .extracting(EdgeReport::getConnections)
                .containsExactly(1L, 5L);
    }

    @Test
    void aReportHoldsNumbersAndNamesOfEveryLength() {
        Flow flow = Flow.between(Address.v4(1), Address.v4(-2), 80, Protocol.TCP, false, null);
        for (int bits = 0; bits < 63; bits++) {
            long count = 1L << bits;
            String hostname = "h".repeat(1 + 4 * bits);
            Counts counts = new Counts(count, count - 1, 0, count + 1, Long.MAX_VALUE - count);
            var fingerprints = new Sighting.Fingerprints(count, -count);
            agent.accept(new Sighting(flow, counts, now.minusNanos(count), now, hostname, fingerprints));

            EdgeReport edge = feed.next().getEdges(0);
            assertThat(new Counts(
                            edge.getConnections(),
                            edge.getFailed(),
                            edge.getOpen(),
                            edge.getBytesToServer(),
                            edge.getBytesToClient()))
                    .isEqualTo(counts);
            assertThat(edge.getServer().getHostname()).isEqualTo(hostname);
            assertThat(edge.getFingerprintsList()).containsExactly(count, -count);
            assertThat(Times.duration(edge.getFirstSeenAge())).isEqualTo(Duration.ofNanos(count));
            assertThat(edge.hasLastSeenAge()).as("an age of zero is there too").isTrue();
        }
    }

    @Test
    void aNameIsSentOnceOnAStream() {

        for (int client = 1; client <= 600; client++) {
            see(client, 1, 0);
        }
        feed.next();
        see(600, 1, 0); // changes again before it was ever sent
        assertThat(feed.next().getEdgesList()).hasSize(100).allMatch(EdgeReport::hasClient);

        see(1, 1, 0);
        see(601, 1, 0);
        assertThat(feed.next().getEdgesList())
                .extracting(EdgeReport::getSameName, EdgeReport::hasClient, EdgeReport::getConnections)
                .containsExactly(tuple(true, false, 2L), tuple(false, true, 1L));
        assertThat(agent.feed().next().getEdgesList()).as("a new stream").allMatch(EdgeReport::hasClient);
    }

    @Test
    void theHeartbeatFollowsAllTheEdgesThatItVouchesFor() {
        for (int client = 1; client <= 1_200; client++) {
            see(client, 1, 0);
        }
        List<ReportRequest> reports = new ArrayList<>();
        feed.drain(reports::add);
        assertThat(reports)
                .extracting(ReportRequest::getEdgesCount, ReportRequest::hasHeartbeat)
                .containsExactly(tuple(500, false), tuple(500, false), tuple(200, true));

        for (int client = 1; client <= 1_450; client++) {
            see(client, 1, 0);
        }
        reports.clear();
        feed.drain(reports::add);
        assertThat(reports)
                .as("an edge with no name takes a quarter of the room")
                .extracting(ReportRequest::getEdgesCount, ReportRequest::hasHeartbeat)
                .containsExactly(tuple(1_400, false), tuple(50, true));
    }

    @Test
    void aQuietEdgeIsKeptUntilItIsStoredAndWhileItIsOpen() {
        see(1, 1, 0);
        see(2, 1, 1);
        long id = feed.next().getEdges(0).getId();
        agent.expire(agent.revision());
        now = now.plus(Duration.ofHours(1));
        agent.expire(0);
        assertThat(agent.edges()).isEqualTo(2);
        agent.expire(agent.revision());
        assertThat(agent.edges()).isEqualTo(1);
        assertThat(feed.next().getForgottenEdgesList()).containsExactly(id);

        see(1, 1, 0);
        assertThat(feed.next().getEdges(0).getId()).isNotEqualTo(id);
    }

    @Test
    void withNoControllerMemoryLevelsOffAndTheHeartbeatOwnsUp() {
        see(-3, 1, 1);
        for (int client = 1; client <= 100_000; client++) {
            see(client, 1, 0);
        }
        assertThat(agent.edges()).isBetween(1_500, 2_000);
        assertThat(agent.stats().evicted()).isEqualTo(100_001 - agent.edges());
        List<ReportRequest> reports = new ArrayList<>();
        feed.drain(reports::add);
        assertThat(reports.getFirst().getEdges(0).getOpen()).isOne();
        assertThat(reports.getLast().getHeartbeat().getForgottenRevision()).isGreaterThan(97_000);
    }

    @Test
    void foldingKeepsCoverageAndLossStartsItAgain() {
        assertThat(feed.next().getHeartbeat().hasCoveredToAge()).isFalse();
        agent.observed(START, now);
        now = now.plusSeconds(100);
        agent.lose(Gap.Kind.FOLDED, 3, now, now, "full");
        agent.lose(Gap.Kind.FOLDED, 4, now, now, "full");
        agent.observed(START, now);
        Heartbeat folded = feed.next().getHeartbeat();
        assertThat(Times.duration(folded.getCoveredFromAge())).hasSeconds(100);
        assertThat(folded.getLossesList()).extracting(Loss::getCount).containsExactly(7L);

        agent.lose(Gap.Kind.LOST, 1, now, now, "no room");
        now = now.plusSeconds(5);
        agent.observed(START, now);
        assertThat(Times.duration(feed.next().getHeartbeat().getCoveredFromAge()))
                .hasSeconds(5);
        assertThat(agent.stats().covered()).hasSeconds(5);
    }

    @Test
    void droppingAnEdgeThatEveryControllerHasStoredIsNoLoss() {
        for (int client = 1; client <= 5_000; client++) {
            see(client, 1, 0);
            agent.expire(agent.revision());
        }
        assertThat(agent.edges()).isLessThanOrEqualTo(2_000);
        assertThat(agent.stats().evicted()).isZero();
    }
}
