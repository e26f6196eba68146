package dev.ebb.controller.ingest;

import com.carrotsearch.hppc.LongIntHashMap;
import dev.ebb.common.Counts;
import dev.ebb.common.Nanos;
import dev.ebb.common.Span;
import dev.ebb.common.Times;
import dev.ebb.controller.naming.Call;
import dev.ebb.controller.request.RequestRefused;
import dev.ebb.v1.EdgeReport;
import dev.ebb.v1.ReportRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The totals that one run of an agent last gave for each edge. Only the difference is posted, so a repeat adds nothing. */
public final class AgentTotals {
    /** A time is worked out from an age anew in each report, and so wobbles with the network's delay. */
    private static final Duration WOBBLE = Duration.ofSeconds(1);

    /** Traffic recurs if it spans more than one exchange would, and has had no pause longer than a scrape's. */
    private static final Duration ONE_EXCHANGE = Duration.ofSeconds(4);

    private static final Duration LONGEST_SCRAPE_INTERVAL = Duration.ofSeconds(330);

    private final String node;
    private final EdgeAttributor attributor;
    private final AgentEdges edges;

    /** By the agent's own id. */
    private final LongIntHashMap rows = new LongIntHashMap();

    private int mentioned;

    AgentTotals(String node, EdgeAttributor attributor) {
        this.node = node;
        this.attributor = attributor;
        this.edges = attributor.edges;
    }

    int size() {
        return rows.size();
    }

    /** How many edges the agent is known to hold still. */
    int mentioned() {
        return mentioned;
    }

    private @Nullable AgentEdge find(long id) {
        int row = rows.getOrDefault(id, -1);
        return row < 0 ? null : edges.get(row);
    }

    private AgentEdge edge(long id) {
        if (find(id) instanceof AgentEdge known) {
            return known;
        }
        AgentEdge added = edges.add(node, id);
        rows.put(id, added.row);
        return added;
    }

    private Stream<AgentEdge> all() {
        return Arrays.stream(rows.values().toArray()).mapToObj(edges::get);
    }

    /** Its totals are in that row of the table already. */
    public void restore(long row, long id) {
        rows.put(id, edges.table.restore(row, id, _ -> node));
    }

    /** Refuses a report that leaves out a name which the totals does not have. */
    void requireNames(ReportRequest report) {
        Set<Long> forgotten = new HashSet<>(report.getForgottenEdgesList());
        for (EdgeReport edge : report.getEdgesList()) {
            long id = edge.getId();
            if (edge.getSameName()
                    && ((!forgotten.isEmpty() && forgotten.contains(id))
                            || !(find(id) instanceof AgentEdge known && known.isMentioned()))) {
                throw new RequestRefused(
                        RequestRefused.Reason.MALFORMED,
                        "edge " + Long.toUnsignedString(id) + ": this stream has not given its name");
            }
        }
    }

    void apply(EdgeReport report, Call call, Instant now) {
        AgentEdge edge = edge(report.getId());
        if (!edge.isMentioned()) {
            edge.setMentioned(true);
            mentioned++;
        }
        attributor.learn(edge, call, report, now);
        Counts totals = new Counts(
                report.getConnections(),
                report.getFailed(),
                edge.open(),
                report.getBytesToServer(),
                report.getBytesToClient());
        Counts change = totals.minus(edge.counts());
        if (change.anyNegative()) {
            return; // older than what is held
        }
        // Counted back from its arrival, a time can only err towards the present, and so never towards idle.
        Instant last = report.hasLastSeenAge() ? now.minus(Times.duration(report.getLastSeenAge())) : Instant.MIN;
        Instant held = Nanos.time(edge.lastNanos());
        boolean known = !held.equals(Instant.MIN);
        boolean active = !change.equals(Counts.ZERO) || last.isAfter(held.plus(WOBBLE));
        Span seen = Span.NEVER;
        if (active) {
            if (report.hasLastSeenAge()) {
                Instant first = now.minus(Times.duration(report.getFirstSeenAge()));
                seen = new Span(known ? last : first, last);
                edge.setRecurs((known ? Times.earlier(first, held) : first)
                                .plus(ONE_EXCHANGE)
                                .isBefore(last)
                        && !(known && held.plus(LONGEST_SCRAPE_INTERVAL).isBefore(last)));
            }
            held = Times.later(held, last);
            edge.set(totals);
            edge.setLast(held);
            edges.table.changed(edge.row);
        } else if (known) {
            seen = new Span(held, held);
        }
        // If the controller that stored the edge did not know the pod either, its workload's timer lacks this use.
        boolean maybeMisnamed = known && edge.side() == null && call.lacksServersWorkload();
        if (active || maybeMisnamed || (report.getOpen() > 0 && edge.open() == 0)) {
            attributor.post(edge, change, seen, report.getOpen(), now);
        } else {
            attributor.hold(edge, report.getOpen());
        }
    }

    void forget(long id) {
        if (find(id) instanceof AgentEdge edge) {
            rows.remove(id);
            mentioned -= edge.isMentioned() ? 1 : 0;
            attributor.hold(edge, 0);
            edges.remove(edge);
        }
    }

    /** A new stream starts with the agent's whole state. */
    void beginFullState() {
        all().forEach(edge -> edge.setMentioned(false));
        mentioned = 0;
    }

    /** What that state left out, the agent dropped while it was away. */
    void endFullState() {
        all().filter(edge -> !edge.isMentioned()).forEach(edge -> forget(edge.id()));
    }

    /** Stops showing the open connections of an agent that can no longer confirm them. */
    void releaseOpen() {
        all().forEach(edge -> attributor.hold(edge, 0));
    }

    void clear() {
        all().forEach(edge -> forget(edge.id()));
        rows.release();
    }
}
