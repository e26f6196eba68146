package dev.ebb.cli.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.v1.Edge;
import dev.ebb.v1.GetMapResponse;
import dev.ebb.v1.Idleness;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Real agents and a real controller with its store, on a stepped clock, under seeded {@link Fault}s, against what truly
 * happened. {@code -Debb.schedules=N} runs more schedules, and {@code -Debb.seed=N} starts at another.
 */
class SimulationTest {
    private static final int STORM_SECONDS = 200;

    /** For the last fault to end, the last name to be put right, and a window to pass. */
    private static final int CALM_SECONDS = 150;

    private static final int LONG_QUIET_SECONDS = 660;

    private Schedule schedule;
    private Cluster cluster;
    private Headquarters headquarters;
    private List<Machine> machines;
    private Truth truth;

    static IntStream seeds() {
        int first = Integer.getInteger("ebb.seed", 0);
        return IntStream.range(first, first + Integer.getInteger("ebb.schedules", 100));
    }

    @AfterEach
    void close() {
        headquarters.close();
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void nothingIsFalselyIdleOrCountedTwiceAndNothingIsLostSilently(int seed, @TempDir Path directory) {
        schedule = new Schedule(seed);
        cluster = new Cluster(schedule);
        headquarters = new Headquarters(schedule, cluster, directory);
        truth = new Truth(schedule, headquarters);
        machines = Cluster.NODES.stream()
                .map(name -> new Machine(name, schedule, cluster, headquarters))
                .toList();
        pass(3, false);
        headquarters.flush();

        schedule.calm(false);
        pass(STORM_SECONDS / 2, true);
        pass(schedule.has(Fault.LONG_QUIET) ? LONG_QUIET_SECONDS : 0, false);
        pass(STORM_SECONDS / 2, true);
        schedule.calm(true);
        pass(CALM_SECONDS, false);

        checkTheEnd();
    }

    private void pass(int seconds, boolean withCalls) {
        for (int second = 0; second < seconds; second++) {
            schedule.tick();
            cluster.step();
            headquarters.upset();
            if (withCalls) {
                cluster.running().stream().filter(_ -> schedule.oneIn(20)).forEach(this::call);
            }
            machines.forEach(Machine::step);
            headquarters.step();
            headquarters.idleness().stream()
                    .filter(workload -> workload.getState() == Idleness.State.IDLE)
                    .forEach(truth::checkIdle);
        }
    }

    private void call(Tenant server) {
        Tenant client = schedule.oneOf(cluster.running());
        boolean inside = !client.workload.equals(server.workload) && !schedule.oneIn(3);
        Call call = new Call(inside ? client : null, server, schedule.now(), inside && schedule.oneIn(6));
        truth.add(call);
        machines.forEach(machine -> machine.witness(call));
    }

    private void checkTheEnd() {
        for (Idleness workload : headquarters.idleness()) {
            boolean runs = cluster.running().stream().anyMatch(pod -> pod.workload.equals(workload.getName()));
            assertThat(workload.getState())
                    .as("%s: %s", schedule, workload)
                    .isEqualTo(runs ? Idleness.State.IDLE : Idleness.State.UNKNOWN);
        }
        assertThat(headquarters.idleness()).hasSameSizeAs(Cluster.WORKLOADS);

        GetMapResponse map = headquarters.map();
        truth.checkTotals(map);
        if (Stream.of(Fault.AGENT_CRASH, Fault.SMALL_TABLE, Fault.DAMAGED_STORE).noneMatch(schedule::has)) {
            assertThat(map.getGapsList())
                    .as("%s: gaps, though nothing was lost", schedule)
                    .isEmpty();
        }
        assertThat(headquarters.streamed())
                .as("%s: the stream against the map", schedule)
                .containsExactlyInAnyOrderElementsOf(map.getEdgesList());

        headquarters.restart();
        assertThat(stored(headquarters.map()))
                .as("%s: the store against the map", schedule)
                .isEqualTo(stored(map));
    }

    // What is open is not stored: agents restate it.
    private static List<Edge> stored(GetMapResponse map) {
        return map.getEdgesList().stream()
                .map(edge -> edge.toBuilder().clearOpen().build())
                .toList();
    }
}
