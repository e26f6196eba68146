package dev.ebb.operator.sleep.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.api.rule.Phase;
import org.junit.jupiter.api.Test;

/** What the API server knows of a pod, and the controller's watch has not told of. */
class LaggingWatchTest {
    private final SimulatedNamespace simulation = SimulatedNamespace.shop();

    @Test
    void noStopBeginsWhileItMayBeUnobserved() {
        simulation.untold.add("web-2");
        assertThat(simulation.pass("20m").status().phase()).isEqualTo(Phase.AWAKE);
        assertThat(simulation.status().message()).contains("has not told of the pod web-2");

        simulation.untold.clear();
        assertThat(simulation.pass("2m").status().phase()).isEqualTo(Phase.ASLEEP);
    }

    @Test
    void aPodThatGetsReadyDuringAStopIsDrainedThoughNoWatchTellsOfIt() {
        App web = simulation.apps.get("web");
        web.ready = false;
        simulation.askToSleep();
        assertThat(simulation.pass("1s").status().phase()).isEqualTo(Phase.STOPPING);

        simulation.stuck.add("pods");
        web.ready = true;
        assertThat(simulation.pass("15s").done).containsSubsequence("withdraw web-2", "web=0");
    }

    @Test
    void aStopThatIsUnderWayWaitsUntilItCanBeDrained() {
        simulation.untold.add("web-2");
        simulation.askToSleep();
        assertThat(simulation.pass("15s").status().phase()).isEqualTo(Phase.STOPPING);
        assertThat(simulation.scalings()).isEmpty();

        simulation.untold.clear();
        assertThat(simulation.pass("1m").status().phase()).isEqualTo(Phase.ASLEEP);
        assertThat(simulation.done).containsSubsequence("withdraw web-2", "web=0");
    }
}
