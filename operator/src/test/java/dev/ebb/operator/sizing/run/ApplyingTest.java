package dev.ebb.operator.sizing.run;

import static dev.ebb.operator.sizing.run.SimulatedWorkload.MI;
import static dev.ebb.operator.sizing.run.SimulatedWorkload.tree;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.common.RequestAndLimit;
import dev.ebb.common.ResourceRequests;
import dev.ebb.controller.usage.UsageProfile;
import dev.ebb.kube.Kind;
import dev.ebb.kube.json.Tree;
import dev.ebb.kube.resources.ContainerResources;
import dev.ebb.operator.snapshot.WorkloadView;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ApplyingTest {
    private static final ContainerResources RIGHT =
            new ContainerResources(new RequestAndLimit(115, 0), new RequestAndLimit(115 * MI, 512 * MI));

    private final SimulatedWorkload shop = new SimulatedWorkload().uses("1d", 100, 100, true);

    @Test
    void autoRollsOutOnceAndAgainOnlyAfterItsInterval() {
        assertThat(List.of(shop.step(), shop.step(), shop.after("10m").step()))
                .containsExactly("RolledOut", "OnTrial", "RightSized");
        assertThat(shop.template).isEqualTo(RIGHT);
        assertThat(shop.uses("23h", 300, 100, true).step()).isEqualTo("Interval");
        assertThat(shop.uses("1h", 300, 100, true).step()).isEqualTo("RolledOut");
        assertThat(shop.done).containsExactly("rollout", "rollout");
    }

    @Test
    void inPlaceLeavesTheTemplateAndBringsEachNewPodToItsSizesUntilSomeoneEditsThat() {
        ContainerResources before = shop.template;
        shop.mode = "InPlaceOrRecreate";
        assertThat(shop.step()).isEqualTo("Resized");
        shop.pods.add(before);
        assertThat(shop.step()).isEqualTo("OnTrial");
        assertThat(shop.pods).containsOnly(RIGHT);
        assertThat(shop.template).isEqualTo(before);

        assertThat(shop.sized(2000, 0, 512, 1024).step()).isEqualTo("Interval");
        assertThat(shop.done).containsExactly("resize 0", "resize 1", "resize 2");
    }

    @ParameterizedTest
    @CsvSource({"Infeasible, 1m, true", "Deferred, 4m, false", "Deferred, 6m, true"})
    void aResizeThatTheNodeWillNotMakeFallsBackToARollout(String reason, String time, boolean rolls) {
        shop.mode = "InPlaceOrRecreate";
        shop.step();
        shop.podCondition = "{type: PodResizePending, status: 'True', reason: %s, lastTransitionTime: '%s'}"
                .formatted(reason, shop.now);
        shop.uses(time, 100, 100, true).step();
        assertThat(shop.template.equals(RIGHT)).isEqualTo(rolls);
    }

    @ParameterizedTest
    @CsvSource({
        "Deployment, InPlaceOrRecreate, no such subresource, RolledOut",
        "CronJob, InPlaceOrRecreate, '', RolledOut",
        "Job, InPlaceOrRecreate, '', Resized",
        "Job, Auto, '', NoTemplate",
        "DaemonSet, Auto, '', RolledOut",
        "StatefulSet, InPlaceOrRecreate, '', Resized",
        "Rollout, Auto, '', RolledOut",
        "Deployment, Disabled, '', Disabled"
    })
    void eachKindIsChangedInTheWayThatItAllows(String kind, String mode, String refusal, String reason) {
        shop.kind = kind;
        shop.mode = mode;
        shop.refusal = refusal;
        assertThat(shop.step()).isEqualTo(reason);
    }

    private static Named<Consumer<SimulatedWorkload>> hold(String reason, Consumer<SimulatedWorkload> change) {
        return Named.of(reason, shop -> {
            change.accept(shop);
            assertThat(shop.step()).isEqualTo(reason);
        });
    }

    private static Tree budget(int allowed) {
        return tree(
                "{spec: {selector: {matchLabels: {app: web}}}, status: {disruptionsAllowed: %d}}".formatted(allowed));
    }

    static Stream<Named<Consumer<SimulatedWorkload>>> holds() {
        String quota = "{spec: {hard: {%s}}, status: {used: {%s}}}";
        return Stream.of(
                hold("NotAllowed", shop -> shop.mayAct = false),
                hold("MinReplicas", shop -> shop.update = "minReplicas: 3"),
                hold("ReplicaBounds", shop -> shop.spec = "replicas: {max: 1}"),
                hold("Paused", shop -> shop.workloadSpec = "paused: true"),
                hold(
                        "EvictionRequirement",
                        shop -> shop.update =
                                "evictionRequirements: [{resources: [cpu, memory], changeRequirement: TargetHigherThanRequests}]"),
                hold("DisruptionBudget", shop -> shop.budgets.add(budget(0))),
                hold("DisruptionBudget", shop -> {
                    shop.workloadSpec = "strategy: {type: Recreate}";
                    shop.budgets.add(budget(1));
                }),
                hold("LimitRange", shop -> shop.ranges.add(tree("spec: {limits: [{type: Pod, min: {cpu: 500m}}]}"))),
                hold(
                        "Quota",
                        shop -> shop.quotas.add(tree(quota.formatted("limits.memory: 2100Mi", "limits.memory: 2Gi")))),
                hold("Quota", shop -> {
                    shop.sized(50, 0, 115, 230).mode = "InPlaceOrRecreate";
                    shop.quotas.add(tree(quota.formatted("cpu: 229m", "cpu: 100m")));
                }),
                hold("NodeTooSmall", shop -> shop.policy = "cpu: {requests: {min: 4001m}}"),
                hold("NodeTooSmall", shop -> {
                    shop.kind = "DaemonSet";
                    shop.nodes.put("large", new ResourceRequests(16, 65_536.0 * MI));
                    shop.policy = "memory: {requests: {min: 9Gi}}";
                }),
                hold("TooLittleUse", shop -> {
                    shop.services.add(tree("spec: {selector: {app: web}}"));
                    shop.profile = new UsageProfile();
                    shop.uses("1d", 100, 100, false);
                }),
                hold("RightSized", shop -> shop.sized(125, 0, 120, 240)),
                hold("Capped", shop -> shop.sized(50, 0, 115, 230).policy = "cpu: {requests: {max: 0.05}}"),
                hold("NotReady", shop -> {
                    shop.program = _ -> SimulatedWorkload.Fate.HANGS;
                    shop.replace(0);
                }),
                hold("Crashing", shop -> {
                    shop.sized(115, 0, 115, 230).program = _ -> SimulatedWorkload.Fate.CRASHES;
                    shop.replace(0);
                }),
                hold("InUse", shop -> shop.workloadSpec = "strategy: {type: Recreate}"),
                hold("InUse", shop -> {
                    shop.kind = "StatefulSet";
                    shop.pods.removeLast();
                    shop.after("1h");
                }),
                hold("Quota", shop -> {
                    shop.pods.clear();
                    shop.sized(115, 0, 115, 230).annotations = "ebb.dev/restore-replicas: '2'";

                    shop.policy = "memory: {requests: {min: 200Mi}}";
                    shop.quotas.add(tree(quota.formatted("requests.memory: 399Mi", "")));
                }),
                hold("Quota", shop -> {
                    shop.pods.clear();
                    shop.sized(115, 0, 115, 230).workloadSpec = "replicas: 2";

                    shop.policy = "memory: {requests: {min: 200Mi}}";
                    shop.quotas.add(tree(quota.formatted("requests.memory: 399Mi", "")));
                }),
                hold("MinReplicas", shop -> {
                    shop.pods.clear();
                    shop.annotations = "ebb.dev/restore-replicas: '1'";
                    shop.update = "minReplicas: 2";
                }),
                hold(
                        "RightSized",
                        shop -> shop.policy =
                                "cpu: {requests: {metricThresholds: {delta: 1, deltaPercent: 5}}}, memory: {requests: {metricThresholds: {delta: 400Mi}}}"));
    }

    @ParameterizedTest
    @MethodSource("holds")
    void nothingChangesWhileSomethingStandsInTheWay(Consumer<SimulatedWorkload> check) {
        check.accept(shop);
        assertThat(shop.done).isEmpty();
    }

    @Test
    void whatAllowsAChangeLetsItThrough() {
        shop.update =
                "minReplicas: 2, evictionRequirements: [{resources: [cpu], changeRequirement: TargetLowerThanRequests}]";
        shop.budgets.add(budget(1));
        shop.quotas.add(tree("{spec: {hard: {cpu: 2115m}}, status: {used: {cpu: 2}}}"));
        shop.policy = "memory: {limits: {metricThresholds: {delta: 1Gi}}}";
        assertThat(shop.step()).isEqualTo("RolledOut");
        assertThat(shop.template.memory()).isEqualTo(new RequestAndLimit(115 * MI, 1024 * MI));
    }

    @Test
    void theOnlyPodIsReplacedOnceItIsIdle() {
        shop.kind = "StatefulSet";
        shop.pods.removeLast();
        assertThat(shop.uses("14m", 100, 100, false).step()).isEqualTo("InUse");
        assertThat(shop.uses("2m", 100, 100, false).step()).isEqualTo("RolledOut");
    }

    @Test
    void aPodMayOutgrowItsOwnNodeIfAnotherWouldHoldIt() {
        shop.nodes.put("large", new ResourceRequests(5, 1024.0 * MI));
        shop.policy = "cpu: {requests: {min: 5}}";
        assertThat(shop.step()).isEqualTo("RolledOut");
    }

    @Test
    void eachKillRaisesMemoryAtOnceUpToItsMaxAndItIsNotCutAgainForDays() {
        shop.policy = "memory: {requests: {metricThresholds: {deltaPercent: 40}}, limits: {max: 400Mi}}";
        shop.sized(115, 0, 115, 230);
        List<Long> limits = new ArrayList<>();
        for (int kill = 0; kill < 4; kill++) {
            shop.uses("1m", 100, 100, true).profile.killed(shop.now, shop.template.memory(), shop.now);
            shop.step();
            shop.after("10m").step();
            limits.add(shop.template.memory().limit() / MI);
        }
        assertThat(limits).containsExactly(288L, 360L, 400L, 400L);
        assertThat(shop.done).hasSize(3);
        assertThat(shop.step()).isEqualTo("OutOfMemory");
        assertThat(shop.events).containsOnlyOnce("OutOfMemory");
        shop.uses("7d", 100, 100, true).step();
        assertThat(shop.template.memory().limit()).isEqualTo(400 * MI);
    }

    @Test
    void aPatchKeepsWhatElseAContainerAsksForAndFailsIfTheObjectHasChanged() {
        WorkloadView target = WorkloadView.read(Kind.DEPLOYMENT, tree("""
                {metadata: {resourceVersion: '7'}, spec: {template: {spec: {containers: [{name: other}], initContainers: [{name: once},
                 {name: main, restartPolicy: Always, resources: {requests: {cpu: 1}, limits: {cpu: 2, example.com/gpu: 1}}}]}}}}"""));
        assertThat(SizeWriter.rollout(target, Map.of("main", RIGHT, "once", RIGHT)))
                .containsExactly(
                        Map.of("op", "replace", "path", "/metadata/resourceVersion", "value", "7"),
                        Map.of(
                                "op",
                                "add",
                                "path",
                                "/spec/template/spec/initContainers/1/resources",
                                "value",
                                tree("{requests: {cpu: 115m, memory: 115Mi}, limits: {memory: 512Mi, example.com/gpu: 1}}")
                                        .value()));
    }
}
