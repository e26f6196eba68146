package dev.ebb.operator.sleep.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.api.rule.Phase;
import dev.ebb.controller.use.Use;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class AutoDeleteTest {
    private final SimulatedNamespace simulation = SimulatedNamespace.shop();

    AutoDeleteTest() {
        simulation.spec += ", deleteAfter: 4h";
    }

    private Duration condemnedAfter(Instant from) {
        assertThat(simulation.condemnedAt).as("%s", simulation.status()).isNotNull();
        return from.until(simulation.condemnedAt);
    }

    @Test
    void itWarnsAQuarterAheadAndIsDueAfterTheWholeTimeAwakeAndAsleep() {
        assertThat(simulation.pass("2h58m").events).doesNotContain("DeletionPending");
        assertThat(simulation.pass("4m").events).containsOnlyOnce("DeletionPending");
        assertThat(simulation.status().deletion().deleteAt())
                .isBetween(
                        SimulatedNamespace.START.plusSeconds(4 * 3600),
                        SimulatedNamespace.START.plusSeconds(4 * 3600 + 120));
        simulation.pass("2h");
        assertThat(condemnedAfter(SimulatedNamespace.START)).isBetween(Duration.ofHours(4), Duration.ofMinutes(243));
        assertThat(simulation.events).containsOnlyOnce("DeletionPending");
    }

    private static Named<Consumer<SimulatedNamespace>> when(String name, Consumer<SimulatedNamespace> change) {
        return Named.of(name, change);
    }

    static Stream<Named<Consumer<SimulatedNamespace>>> missingConditions() {
        return Stream.of(
                when("the switch is off", simulation -> simulation.mayDelete = false),
                when("no label", simulation -> simulation.labelled = false),
                when("a system namespace", simulation -> simulation.system = true),
                when("DryRun", simulation -> simulation.mode = "DryRun"),
                when("no deleteAfter", simulation -> simulation.spec = "selector: {}"),
                when(
                        "a refused rule",
                        simulation -> simulation.spec += ", workloads: [{kind: Deployment, name: gone}]"),
                when("no coverage", simulation -> simulation.doubt = "no agent"),
                when("another workload is not covered", simulation -> simulation.outsider("other").doubt = "sandboxed"),
                when(
                        "all were scaled to zero by hand",
                        simulation -> simulation.apps.keySet().forEach(name -> simulation.scale(name, 0, ""))),
                when(
                        "kept awake",
                        simulation -> simulation.metadata =
                                "annotations: {ebb.dev/keep-awake-until: '2027-01-01T00:00:00Z'}"),
                when(
                        "another rule has no deleteAfter",
                        simulation -> simulation.others.add(SimulatedNamespace.rule(
                                "shop", "other", "selector: {matchLabels: {a: b}}, mode: Enforce", ""))),
                when("another namespace depends on it", simulation -> {
                    simulation.spec += ", allowDependants: [front]";
                    simulation.others.add(SimulatedNamespace.rule(
                            "front", "app", "dependsOn: [{namespace: shop, name: shop}]", "phase: Asleep"));
                }));
    }

    @ParameterizedTest
    @MethodSource("missingConditions")
    void nothingIsDeletedIfAnyOneConditionIsMissing(Consumer<SimulatedNamespace> change) {
        change.accept(simulation);
        assertThat(simulation.pass("5h").condemnedAt).isNull();
        assertThat(simulation.events).doesNotContain("DeletionPending");
    }

    static Stream<Named<Consumer<SimulatedNamespace>>> uses() {
        return Stream.of(
                when("a call", simulation -> simulation.demand = "called"),
                when("a request to wake", SimulatedNamespace::askToWake),
                when("kubectl", simulation -> simulation.metadata = "annotations: {ebb.dev/last-touch: x ada ran}"),
                when("a rollout", simulation -> simulation.apps.get("web").image = "v2"),
                when("a scale by hand", simulation -> simulation.scale("web", 1, "kubectl")),
                when(
                        "a call to another workload",
                        simulation -> simulation.call(
                                SimulatedNamespace.VISITOR,
                                simulation.outsider("other").peer(),
                                80)),
                when(
                        "work that shows only as CPU",
                        simulation -> simulation.inContainers.add(Use.past(
                                Use.Kind.CPU, simulation.outsider("other").peer(), simulation.now, "it computes"))));
    }

    @ParameterizedTest
    @MethodSource("uses")
    void anyUseCancelsItAndTheCountStartsAgain(Consumer<SimulatedNamespace> use) {
        use.accept(simulation.pass("3h50m"));
        Instant used = simulation.now;
        assertThat(simulation.settle().events).containsSubsequence("DeletionPending", "DeletionCancelled");
        simulation.pass("4h10m");
        assertThat(condemnedAfter(used)).isGreaterThanOrEqualTo(Duration.ofHours(4));
    }

    @Test
    void timeWithNoControllerDoesNotCount() {
        simulation.pass("1h").outage("10h").pass("4h");
        assertThat(condemnedAfter(SimulatedNamespace.START))
                .isBetween(Duration.ofHours(14), Duration.ofMinutes(14 * 60 + 15));
    }

    @Test
    void timeAsleepWithNoWakerDoesNotCount() {
        simulation.services.clear();
        simulation.spec += ", schedules: [{sleep: '0 0 * * *', wake: '0 23 * * *', timeZone: UTC}]";
        assertThat(simulation.pass("6h").status().phase()).isEqualTo(Phase.ASLEEP);
        assertThat(simulation.status().deletion().unused()).isZero();
    }

    @Test
    void aScheduledWakeIsNoUse() {
        simulation.spec += ", schedules: [{sleep: '0 11 * * *', wake: '0 12 * * *', timeZone: UTC}]";
        simulation.pass("4h30m");
        assertThat(simulation.events).contains("Waking");
        assertThat(condemnedAfter(SimulatedNamespace.START)).isLessThan(Duration.ofMinutes(250));
    }

    @Test
    void aConditionThatIsMetLateIsFollowedByAWholeNoticeAndDryRunOnlyTells() {
        simulation.mode = "DryRun";
        assertThat(simulation.pass("6h").events).containsOnlyOnce("WouldDelete");
        Instant enforced = simulation.now;
        simulation.mode = "Enforce";
        simulation.pass("70m");
        assertThat(condemnedAfter(enforced)).isGreaterThanOrEqualTo(Duration.ofHours(1));
    }

    @Test
    void takingTheLabelOffWithdrawsTheWarning() {
        simulation.pass("3h59m").labelled = false;
        assertThat(simulation.pass("1h").status().deletion().deleteAt()).isNull();
        assertThat(simulation.condemnedAt).isNull();
    }
}
