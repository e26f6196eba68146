package dev.ebb.cli.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.v1.Edge;
import dev.ebb.v1.Gap;
import dev.ebb.v1.GetMapResponse;
import dev.ebb.v1.Idleness;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/** Every call that was made, and what that allows the controller to say. */
final class Truth {
    /** A verdict speaks of a window that ends at most this long ago. */
    private static final Duration LAG = Duration.ofSeconds(5);

    /** What a node's drifting clock can add to an age within a schedule. */
    private static final Duration DRIFT = Duration.ofMillis(600);

    private final Schedule schedule;
    private final Headquarters headquarters;
    private final List<Call> calls = new ArrayList<>();

    Truth(Schedule schedule, Headquarters headquarters) {
        this.schedule = schedule;
        this.headquarters = headquarters;
    }

    void add(Call call) {
        calls.add(call);
    }

    /** A call is excused only if no agent has said whose its pod is, and the controller's watch has not met that pod. */
    void checkIdle(Idleness workload) {
        Instant since = headquarters.trueTime(workload.getUnusedSince());
        Instant until = schedule.now().minus(LAG);
        assertThat(since.plus(Headquarters.WINDOW)).as("%s", schedule).isBeforeOrEqualTo(schedule.now());
        // The controller can't tell a jump of its clock by under a second from drift.
        Duration slack = DRIFT.plusSeconds(schedule.has(Fault.CONTROLLER_CLOCK) ? 1 : 0);
        for (Call call : calls.reversed()) {
            if (!call.time.isAfter(since.plus(slack))) {
                return;
            }
            if (call.server.workload.equals(workload.getName())
                    && !call.refused
                    && !call.time.isAfter(until)
                    && (call.told || (headquarters.met(call.server) && headquarters.knew(call.server, until)))) {
                throw new AssertionError(schedule + ": idle since " + since + " in spite of " + call);
            }
        }
    }

    void checkTotals(GetMapResponse map) {
        Set<String> names = new TreeSet<>();
        calls.forEach(call -> names.add(call.edge()));
        for (Edge edge : map.getEdgesList()) {
            names.add(name(edge));
            assertThat(edge.getBytesToServer()).isEqualTo(Call.REQUEST_BYTES * edge.getConnections());
            assertThat(edge.getBytesToClient()).isEqualTo(Call.REPLY_BYTES * edge.getConnections());
        }
        for (String name : names) {
            check(map, name, "connections", Edge::getConnections, call -> !call.refused);
            check(map, name, "failed", Edge::getFailed, call -> call.refused);
        }
        // However names were blurred, a call that only one agent sees is in the map at most once.
        assertThat(sum(map, edge -> name(edge).startsWith(Call.OUTSIDER) ? edge.getConnections() : 0))
                .as("%s: calls from outside", schedule)
                .isBetween(count(call -> call.client == null && !inGap(call, map)), count(call -> call.client == null));
        assertThat(sum(map, Edge::getOpen))
                .as("%s: open connections", schedule)
                .isBetween(schedule.has(Fault.SMALL_TABLE) ? 0 : count(call -> call.open), count(call -> call.open));
    }

    /** Exact, but for calls within a declared gap of their node, and blurred ones, each of whose two sides may stray. */
    private void check(GetMapResponse map, String name, String what, ToLongFunction<Edge> field, Predicate<Call> kind) {
        Predicate<Call> own = kind.and(call -> call.edge().equals(name));
        boolean outside = name.startsWith(Call.OUTSIDER);
        long strays = count(kind.and(call -> call.blurred && outside == (call.client == null)));
        assertThat(sum(map, edge -> name(edge).equals(name) ? field.applyAsLong(edge) : 0))
                .as(() -> schedule + ": " + what + " of " + name + ", with gaps " + map.getGapsList())
                .isBetween(count(own.and(call -> !call.blurred && !inGap(call, map))), count(own) + 2 * strays);
    }

    private boolean inGap(Call call, GetMapResponse map) {
        Duration slack =
                DRIFT.plusSeconds(schedule.has(Fault.CONTROLLER_CLOCK) ? 2 * Headquarters.MAX_CLOCK_ERROR_SECONDS : 0);
        for (Gap gap : map.getGapsList()) {
            boolean storeLost = gap.getNode().isEmpty() && gap.getKind() == Gap.Kind.LOST;
            if ((storeLost || gap.getNode().equals(call.witness()))
                    && (storeLost || !call.time.plus(slack).isBefore(headquarters.trueTime(gap.getFrom())))
                    && !call.time.minus(slack).isAfter(headquarters.trueTime(gap.getTo()))) {
                return true;
            }
        }
        return false;
    }

    private static String name(Edge edge) {
        String client = edge.getClient().getName();
        return (client.startsWith("203.0.113.") ? Call.OUTSIDER : client) + ">"
                + edge.getServer().getName();
    }

    private static long sum(GetMapResponse map, ToLongFunction<Edge> field) {
        return map.getEdgesList().stream().mapToLong(field).sum();
    }

    private long count(Predicate<Call> wanted) {
        return calls.stream().filter(wanted).count();
    }
}
