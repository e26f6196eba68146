package dev.ebb.cli.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.v1.Edge;
import dev.ebb.v1.Gap;
import dev.ebb.v1.GetMapResponse;
import dev.ebb.v1.Idleness;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** Holds what the controller says against every call that was made. */
final class MapChecks {
    /** A verdict speaks of a window that ends at most this long ago. */
    static final Duration LAG = Duration.ofSeconds(5);

    /** What a node's drifting clock can add to an age within a schedule. */
    private static final Duration DRIFT = Duration.ofMillis(600);

    private final Schedule schedule;
    private final ControllerProcess controller;
    private final List<Call> calls;

    MapChecks(Schedule schedule, ControllerProcess controller, List<Call> calls) {
        this.calls = calls;
        this.schedule = schedule;
        this.controller = controller;
    }

    /** How far a time may be off. The controller can't tell a jump of its clock by under a second from drift. */
    static Duration slack(Schedule schedule) {
        return DRIFT.plusSeconds(schedule.has(Fault.CONTROLLER_CLOCK) ? 1 : 0);
    }

    /** A call is excused only if no agent has said whose its pod is, and the controller's watch has not met that pod. */
    void checkIdle(Idleness workload) {
        Instant since = controller.trueTime(workload.getUnusedSince());
        Instant until = schedule.now().minus(LAG);
        assertThat(since.plus(ControllerProcess.WINDOW)).isBeforeOrEqualTo(schedule.now());
        for (Call call : calls.reversed()) {
            if (!call.time.isAfter(since.plus(slack(schedule)))) {
                return;
            }
            if (call.server.workload.equals(workload.getName())
                    && !call.refused
                    && !call.time.isAfter(until)
                    && (call.toldAt != null || (controller.met(call.server) && controller.knew(call.server, until)))) {
                throw new AssertionError(workload.getName() + " is idle since " + since + " in spite of " + call);
            }
        }
    }

    /** After the calm, in which each workload runs and none is called. */
    void checkTheEnd(List<Workload> workloads) {
        assertThat(controller.idleness())
                .filteredOn(each -> each.getState() == Idleness.State.IDLE)
                .as("the idle ones of %s", controller.idleness())
                .extracting(Idleness::getName)
                .containsExactlyElementsOf(
                        workloads.stream().map(each -> each.name).toList());

        GetMapResponse map = controller.map();
        checkTotals(map);
        if (Stream.of(Fault.AGENT_CRASH, Fault.SMALL_TABLE, Fault.DAMAGED_STORE).noneMatch(schedule::has)) {
            assertThat(map.getGapsList()).as("gaps, though nothing was lost").isEmpty();
        }
        assertThat(controller.streamed())
                .as("the stream against the map")
                .containsExactlyInAnyOrderElementsOf(map.getEdgesList());

        controller.restart();
        assertThat(stored(controller.map())).as("the store against the map").isEqualTo(stored(map));
    }

    // What is open is not stored: agents restate it.
    private static List<Edge> stored(GetMapResponse map) {
        return map.getEdgesList().stream()
                .map(edge -> edge.toBuilder().clearOpen().build())
                .toList();
    }

    private void checkTotals(GetMapResponse map) {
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
        // However names were ambiguous, a call that only one agent sees is in the map at most once.
        assertThat(sum(map, edge -> name(edge).startsWith(Call.OUTSIDER) ? edge.getConnections() : 0))
                .as("calls from outside")
                .isBetween(count(call -> call.client == null && !inGap(call, map)), count(call -> call.client == null));
        assertThat(sum(map, Edge::getOpen))
                .as("open connections")
                .isBetween(schedule.has(Fault.SMALL_TABLE) ? 0 : count(call -> call.open), count(call -> call.open));
    }

    /** Exact, but for calls within a declared gap of their node, and ambiguous ones, each of whose two sides may stray. */
    private void check(GetMapResponse map, String name, String what, ToLongFunction<Edge> field, Predicate<Call> kind) {
        Predicate<Call> own = kind.and(call -> call.edge().equals(name));
        boolean outside = name.startsWith(Call.OUTSIDER);
        long strays = count(kind.and(call -> call.ambiguous && outside == (call.client == null)));
        assertThat(sum(map, edge -> name(edge).equals(name) ? field.applyAsLong(edge) : 0))
                .as(() -> "%s of %s, with the calls %s and the gaps %s"
                        .formatted(what, name, calls.stream().filter(own).toList(), map.getGapsList()))
                .isBetween(count(own.and(call -> !call.ambiguous && !inGap(call, map))), count(own) + 2 * strays);
    }

    private boolean inGap(Call call, GetMapResponse map) {
        Duration slack = DRIFT.plusSeconds(
                schedule.has(Fault.CONTROLLER_CLOCK) ? 2 * ControllerProcess.MAX_CLOCK_ERROR_SECONDS : 0);
        for (Gap gap : map.getGapsList()) {
            boolean storeLost = gap.getNode().isEmpty() && gap.getKind() == Gap.Kind.LOST;
            if ((storeLost || gap.getNode().equals(call.countingNode()))
                    && (storeLost || !call.time.plus(slack).isBefore(controller.trueTime(gap.getFrom())))
                    && !call.time.minus(slack).isAfter(controller.trueTime(gap.getTo()))) {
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
