package dev.ebb.controller.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.controller.use.Use;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class DisuseTest {
    private final Stage stage = Stage.shop();

    DisuseTest() {
        stage.spec += ", deleteAfter: 4h";
    }

    private Duration condemnedAfter(Instant from) {
        assertThat(stage.condemnedAt).as("%s", stage.status()).isNotNull();
        return from.until(stage.condemnedAt);
    }

    @Test
    void itWarnsAQuarterAheadAndIsDueAfterTheWholeTimeAwakeAndAsleep() {
        assertThat(stage.pass("2h58m").events).doesNotContain("DeletionPending");
        assertThat(stage.pass("4m").events).containsOnlyOnce("DeletionPending");
        assertThat(stage.status().deletion().deleteAt())
                .isBetween(Stage.START.plusSeconds(4 * 3600), Stage.START.plusSeconds(4 * 3600 + 120));
        stage.pass("2h");
        assertThat(condemnedAfter(Stage.START)).isBetween(Duration.ofHours(4), Duration.ofMinutes(243));
        assertThat(stage.events).containsOnlyOnce("DeletionPending");
    }

    private static Named<Consumer<Stage>> when(String name, Consumer<Stage> change) {
        return Named.of(name, change);
    }

    static Stream<Named<Consumer<Stage>>> missingConditions() {
        return Stream.of(
                when("the switch is off", stage -> stage.mayDelete = false),
                when("no label", stage -> stage.labelled = false),
                when("a system namespace", stage -> stage.system = true),
                when("DryRun", stage -> stage.mode = "DryRun"),
                when("no deleteAfter", stage -> stage.spec = "selector: {}"),
                when("a refused rule", stage -> stage.spec += ", workloads: [{kind: Deployment, name: gone}]"),
                when("no coverage", stage -> stage.doubt = "no agent"),
                when("another workload is not covered", stage -> stage.outsider("other").doubt = "sandboxed"),
                when(
                        "all were scaled to zero by hand",
                        stage -> stage.apps.keySet().forEach(name -> stage.scale(name, 0, ""))),
                when(
                        "kept awake",
                        stage -> stage.metadata = "annotations: {ebb.dev/keep-awake-until: '2027-01-01T00:00:00Z'}"),
                when(
                        "another rule has no deleteAfter",
                        stage -> stage.others.add(
                                Stage.rule("shop", "other", "selector: {matchLabels: {a: b}}, mode: Enforce", ""))),
                when("another namespace depends on it", stage -> {
                    stage.spec += ", allowDependants: [front]";
                    stage.others.add(
                            Stage.rule("front", "app", "dependsOn: [{namespace: shop, name: shop}]", "phase: Asleep"));
                }));
    }

    @ParameterizedTest
    @MethodSource("missingConditions")
    void nothingIsDeletedIfAnyOneConditionIsMissing(Consumer<Stage> change) {
        change.accept(stage);
        assertThat(stage.pass("5h").condemnedAt).isNull();
        assertThat(stage.events).doesNotContain("DeletionPending");
    }

    static Stream<Named<Consumer<Stage>>> uses() {
        return Stream.of(
                when("a call", stage -> stage.demand = "called"),
                when("a request to wake", stage -> stage.metadata = "annotations: {ebb.dev/request: wake 1}"),
                when("kubectl", stage -> stage.metadata = "annotations: {ebb.dev/last-touch: x ada ran}"),
                when("a rollout", stage -> stage.apps.get("web").image = "v2"),
                when("a scale by hand", stage -> stage.scale("web", 1, "kubectl")),
                when(
                        "a call to another workload",
                        stage -> stage.call(
                                Stage.VISITOR, stage.outsider("other").peer(), 80)),
                when(
                        "work that shows only as CPU",
                        stage -> stage.inContainers.add(
                                Use.past(Use.Kind.CPU, stage.outsider("other").peer(), stage.now, "it computes"))));
    }

    @ParameterizedTest
    @MethodSource("uses")
    void anyUseCancelsItAndTheCountStartsAgain(Consumer<Stage> use) {
        use.accept(stage.pass("3h50m"));
        Instant used = stage.now;
        assertThat(stage.settle().events).containsSubsequence("DeletionPending", "DeletionCancelled");
        stage.pass("4h10m");
        assertThat(condemnedAfter(used)).isGreaterThanOrEqualTo(Duration.ofHours(4));
    }

    @Test
    void timeWithNoControllerDoesNotCount() {
        stage.pass("1h").outage("10h").pass("4h");
        assertThat(condemnedAfter(Stage.START)).isBetween(Duration.ofHours(14), Duration.ofMinutes(14 * 60 + 15));
    }

    @Test
    void timeAsleepWithNoWakerDoesNotCount() {
        stage.services.clear();
        stage.spec += ", schedules: [{sleep: '0 0 * * *', wake: '0 23 * * *', timeZone: UTC}]";
        assertThat(stage.pass("6h").status().phase()).isEqualTo(Phase.ASLEEP);
        assertThat(stage.status().deletion().unused()).isZero();
    }

    @Test
    void aScheduledWakeIsNoUse() {
        stage.spec += ", schedules: [{sleep: '0 11 * * *', wake: '0 12 * * *', timeZone: UTC}]";
        stage.pass("4h30m");
        assertThat(stage.events).contains("Waking");
        assertThat(condemnedAfter(Stage.START)).isLessThan(Duration.ofMinutes(250));
    }

    @Test
    void aConditionThatIsMetLateIsFollowedByAWholeNoticeAndDryRunOnlyTells() {
        stage.mode = "DryRun";
        assertThat(stage.pass("6h").events).containsOnlyOnce("WouldDelete");
        Instant enforced = stage.now;
        stage.mode = "Enforce";
        stage.pass("70m");
        assertThat(condemnedAfter(enforced)).isGreaterThanOrEqualTo(Duration.ofHours(1));
    }

    @Test
    void takingTheLabelOffWithdrawsTheWarning() {
        stage.pass("3h59m").labelled = false;
        assertThat(stage.pass("1h").status().deletion().deleteAt()).isNull();
        assertThat(stage.condemnedAt).isNull();
    }
}
