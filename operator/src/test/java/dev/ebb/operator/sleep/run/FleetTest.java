package dev.ebb.operator.sleep.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.api.rule.Phase;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What matters once there are many rules. */
class FleetTest {
    private static final String OF_POLICY = "ownerReferences: [{kind: AutoStoppingPolicy, name: previews, uid: p}]";

    private final SimulatedNamespace simulation = SimulatedNamespace.shop();

    private void changeWhileOthersWake(String change) {
        simulation.metadata = OF_POLICY;
        simulation.asleep().itsTurn = false;
        switch (change) {
            case "DryRun" -> simulation.mode = "DryRun";
            case "Deleted" -> simulation.metadata += ", deletionTimestamp: '2026-01-05T10:16:00Z'";
            default -> simulation.spec = "workloads: [{kind: Deployment, name: web}]";
        }
        assertThat(simulation.pass("1m").status().phase()).isEqualTo(Phase.ASLEEP);
    }

    @ParameterizedTest
    @ValueSource(strings = {"DryRun", "Deleted", "Changed"})
    void aChangeOfItsPolicyWakesARuleInItsTurn(String change) {
        changeWhileOthersWake(change);
        simulation.itsTurn = true;

        assertThat(simulation.pass("3s").replicas()).isEqualTo(Map.of("web", 3, "api", 2, "db", 1));
    }

    @ParameterizedTest
    @ValueSource(strings = {"DryRun", "Deleted", "Changed"})
    void aCallWaitsForNoTurn(String change) {
        changeWhileOthersWake(change);
        simulation.visit("web", new Random(1));

        assertThat(simulation.pass("3s").delivered).isOne();
    }

    @Test
    void aNamespaceThatIsDeletedAsleepIsLeftWithNothingThatHoldsIt() {
        simulation.asleep().terminating = true;
        simulation.pass("2s");

        assertThat(simulation.rule().finalizers()).isEmpty();
        assertThat(simulation.api.made.row("deployments")).isEmpty();
        assertThat(simulation.scalings()).isEmpty();
    }

    @Test
    void aTurnEndsWithItsWakeOrItsTime() {
        WakePacer pacer = new WakePacer(simulation);
        assertThat(IntStream.range(0, 30).filter(uid -> pacer.admits("" + uid))).hasSize(WakePacer.AT_ONCE);
        assertThat(pacer.admits("0")).isTrue();

        pacer.done("0");
        assertThat(List.of(pacer.admits("a"), pacer.admits("b"))).containsExactly(true, false);
        simulation.now = simulation.now.plus(WakePacer.TURN).plusSeconds(1);
        assertThat(pacer.admits("b")).isTrue();
    }

    @Test
    void aPassThatGoesAheadHoldsUpTheQueueAndCostsNoOtherItsTurn() {
        PassQueue queue = new PassQueue(1);
        List<CompletableFuture<Boolean>> places =
                Stream.generate(queue::join).limit(4).toList();
        places.get(1).complete(false);
        queue.goAhead();
        queue.release(true);
        assertThat(places.get(2)).isNotDone();
        queue.release(false);

        assertThat(places).map(each -> each.getNow(null)).containsExactly(true, false, true, null);
    }

    @ParameterizedTest
    @ValueSource(strings = {"Enforce", "DryRun"})
    void aRuleAtRestWritesNothing(String mode) {
        simulation.mode = mode;
        int writes = simulation.pass("17m").api.writes;

        assertThat(simulation.pass("3h").api.writes).isEqualTo(writes);
    }
}
