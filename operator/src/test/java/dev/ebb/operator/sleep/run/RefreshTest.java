package dev.ebb.operator.sleep.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.api.rule.Phase;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

/** The passes of an awake namespace that may wait, and those that may not. */
class RefreshTest {
    private final SimulatedNamespace simulation = SimulatedNamespace.shop();

    @Test
    void aNamespaceThatIsOnlyLookedAtWhenItMustBeStopsOnTime() {
        Instant start = simulation.instant();
        int looks = 0;
        while (simulation.settle().reconciler().quietUntil() instanceof Instant deadline && looks++ < 100) {
            simulation.reconciler().reader.release();
            simulation.now = deadline;
        }

        assertThat(simulation.status().phase()).isNotEqualTo(Phase.AWAKE);
        assertThat(looks).isBetween(1, 3);
        assertThat(start.until(simulation.instant()))
                .isBetween(Duration.ofMinutes(15), Duration.ofMinutes(15).plusSeconds(5));
    }

    @Test
    void aRuleInDoubtAsksForNoPassOfItsOwnAndStopsAWindowAfterTheDoubtHasEnded() {
        simulation.doubt = "no agent";
        simulation.pass("20m");
        assertThat(simulation.status().reason()).isEqualTo("NotCovered");
        assertThat(simulation.reconciler().quietUntil())
                .isAfter(simulation.instant().plus(Duration.ofMinutes(14)));

        simulation.doubt = "";
        assertThat(simulation.pass("16m").status().phase()).isEqualTo(Phase.ASLEEP);
    }

    @Test
    void noPassOfASleepingNamespaceWaits() {
        assertThat(simulation.asleep().reconciler().quietUntil()).isNull();
    }

    @Test
    void noRefreshHoldsUpTheFirstPassesAfterAStart() {
        PassQueue queue = new PassQueue(4);
        for (int namespace = 0; namespace < 104; namespace++) {
            var _ = queue.join();
        }

        assertThat(queue.bookRefresh(250, simulation.instant()))
                .isEqualTo(simulation.instant().plusSeconds(101));
    }

    @Test
    void refreshesTakeTurnsByTheirSizeAndSaveUpNoTime() {
        PassQueue queue = new PassQueue(4);
        Instant now = simulation.instant();

        assertThat(queue.bookRefresh(250, now)).isEqualTo(now.plusSeconds(1));
        assertThat(queue.bookRefresh(500, now)).isEqualTo(now.plusSeconds(3));
        assertThat(queue.bookRefresh(250, now.plusSeconds(60))).isEqualTo(now.plusSeconds(61));
    }
}
