package dev.ebb.cli.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The first few {@link Simulation}s. {@code scripts/simulate} runs many. */
class SimulationTest {
    private static final int AT_MOST = 100;

    private static final List<String> EVENTS = List.of(
            "workloads stopped",
            "calls passed on by a waker",
            "rollouts",
            "resizes in place",
            "cuts undone",
            "requests refused",
            "writes that landed late",
            "restarts while Awake",
            "restarts while Stopping",
            "restarts while Asleep",
            "restarts while Waking");

    /** Any change to the code shifts which seeds have the rarer events, so it goes on until each has come. */
    @Test
    void thePromisesHoldUnderFaults(@TempDir Path directory) {
        int atLeast = Integer.getInteger("ebb.schedules", 12);
        Set<String> seen = new TreeSet<>();
        for (int seed = 0; seed < atLeast || (seed < AT_MOST && !seen.containsAll(EVENTS)); seed++) {
            seen.addAll(Simulation.run(seed, directory.resolve("seed" + seed), _ -> {}));
        }

        assertThat(seen)
                .as("what the schedules must bring about, for the checks to mean anything")
                .containsAll(EVENTS);
    }
}
