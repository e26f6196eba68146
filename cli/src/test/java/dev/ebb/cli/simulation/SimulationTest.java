package dev.ebb.cli.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The first few {@link Simulation}s. {@code scripts/simulate} runs many. */
class SimulationTest {
    @Test
    void thePromisesHoldUnderFaults(@TempDir Path directory) {
        Multiset<String> counts = TreeMultiset.create();
        for (int seed = 0; seed < Integer.getInteger("ebb.schedules", 12); seed++) {
            counts.addAll(Simulation.run(seed, directory.resolve("seed" + seed), _ -> {}));
        }

        assertThat(counts.elementSet())
                .as("what the schedules must bring about, for the checks to mean anything")
                .contains(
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
    }
}
