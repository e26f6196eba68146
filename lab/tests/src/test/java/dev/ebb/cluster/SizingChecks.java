package dev.ebb.cluster;

import static dev.ebb.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.harness.Lab;
import dev.ebb.v1.ContainerUsage;
import dev.ebb.v1.GetUsageResponse;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Scalers on containers that really use CPU and memory. Those start early, so that they have a history by now. */
abstract class SizingChecks extends Checks {
    private static final String NS = "sized";

    /** Holds 24 MiB, and works a little twice a second. */
    private static final String LOAD = "dd if=/dev/zero bs=24M count=1 | sleep 86400 &"
            + " while sleep 0.5; do head -c 500000 /dev/urandom | md5sum >/dev/null; done";

    SizingChecks(Lab lab) {
        super(lab);
    }

    static void prepare(Cluster cluster) {
        Stream<String> loaded = Stream.of("preview", "in-place", "auto")
                .map(name -> new App(name, name.equals("auto") ? "node1" : "node2", LOAD)
                        .container(Scaled.LARGE)
                        .deployment());
        cluster.apply(NS, loaded.toArray(String[]::new));
    }

    private static long number(String quantity, String unit) {
        assertThat(quantity).endsWith(unit);
        return Long.parseLong(quantity.replace(unit, ""));
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void previewRecommendsFromRealUseAndChangesNothingNorDoesAChangeUnderItsThreshold() {
        Scaled preview = Scaled.deployment(cluster, NS, "preview");
        String before = preview.template("deployment") + preview.pod(".spec");
        preview.scale("Preview", "");

        preview.await("Preview");
        String advice = ".recommendation.containers[0]";
        assertThat(number(preview.status(advice + ".cpu.request"), "m")).isBetween(10L, 150L);
        assertThat(number(preview.status(advice + ".memory.request"), "Mi")).isBetween(28L, 48L);
        assertThat(preview.status(advice + ".memory.evidence")).contains("p100", "Balanced adds 15%");
        ContainerUsage usage = ebb.ask(GetUsageResponse.newBuilder(), "usage", "-n", NS, "--workload", "preview")
                .getContainers(0);
        assertThat(usage.getNow().getRequestedCpus()).isEqualTo(0.2);
        assertThat(usage.getNow().getUsedCpus()).isBetween(0.002, 0.15);
        assertThat(usage.getNow().getUsedMemoryBytes() / (1 << 20)).isBetween(24.0, 40.0);

        String thresholds = "requests: {metricThresholds: {deltaPercent: 99}}";
        preview.scale("Auto", "cpu: {%1$s}, memory: {%1$s}".formatted(thresholds));
        preview.await("RightSized");
        preview.scale("Auto", "cpu: {requests: {min: 10000}}");
        preview.await("NodeTooSmall");
        assertThatThrownBy(() -> preview.scale("Auto", "cpu: {requests: {min: 2.5, max: 1500m}}"))
                .hasMessageContaining("[name=*].cpu.requests.min is above max");
        preview.scale("Auto", "memory: {requests: {min: 1Gi}, limits: {max: 1Gi, limitRequestRatio: 2}}");
        eventually(() -> assertThat(preview.status(".message")).contains("[name=*].memory.limits.limitRequestRatio"));
        assertThat(preview.template("deployment") + preview.pod(".spec")).isEqualTo(before);
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void inPlaceResizesWithNoRestartAndSoEachLaterPod() {
        Scaled inPlace = Scaled.deployment(cluster, NS, "in-place");
        String before = inPlace.template("deployment");
        String container = inPlace.containerId();

        inPlace.scale("InPlaceOrRecreate", Scaled.SHRINK).awaitShrunk();
        assertThat(inPlace.containerId()).isEqualTo(container);
        assertThat(inPlace.template("deployment")).isEqualTo(before);

        cluster.kubectl(NS, "delete", "pods", "-l", "app=in-place");
        inPlace.awaitShrunk();
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void autoRollsOutOnceItsBudgetAllowsAndLeavesToAnAutoscalerWhatThatScalesOn() {
        Scaled auto = Scaled.deployment(cluster, NS, "auto");
        String pod = auto.pod(".metadata.name");
        cluster.apply(
                NS,
                "{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: one}, spec: {minAvailable: 1, selector: {matchLabels: {app: auto}}}}",
                "{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: auto}, spec: {maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: auto}}}");
        auto.scale("Auto", "memory: {requests: {min: 64Mi}, limits: {limitRequestRatio: '2'}}");
        auto.await("DisruptionBudget");

        cluster.kubectl(NS, "delete", "pdb/one");

        eventually(() -> assertThat(auto.pod(".metadata.name")).isNotEqualTo(pod));
        assertThat(auto.template("deployment"))
                .isEqualTo("{\"limits\":{\"memory\":\"128Mi\"},\"requests\":{\"cpu\":\"200m\",\"memory\":\"64Mi\"}}");
        assertThat(cluster.kubectl(NS, "events", "--for", "workloadscaler/auto"))
                .contains("RolledOut", "memory 128Mi to 64Mi");
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void aRuleMakesScalersAndOneRaisesMemoryAfterAKillWithinItsMaxByARolloutIfNeedBe() {
        String hungry = "dd if=/dev/zero bs=40M count=1 of=/dev/null && exec sleep 86400";
        String small = "resources: {requests: {memory: 16Mi}, limits: {memory: 24Mi}}";
        cluster.apply(
                "enrolled",
                new App("hungry", "node1", hungry)
                        .container(small)
                        .container("resizePolicy: [{resourceName: memory, restartPolicy: RestartContainer}]")
                        .deployment(),
                new App("nightly", "node1", "true").container(small).cronJob(),
                new App("own-way", "node1", "true")
                        .as(
                                "Deployment",
                                "{metadata: {annotations: {ebb.dev/skip-defaults: 'true'}}, spec: {replicas: 0}}"),
                """
                apiVersion: ebb.dev/v1alpha1
                kind: WorkloadScalerRule
                metadata: {name: all}
                spec:
                  namespaces: [enrol*]
                  updateMode: InPlaceOrRecreate
                  defaults: {containerPolicy: {memory: {limits: {max: 52Mi}}}}
                """);

        eventually(() -> assertThat(cluster.field("enrolled", "deployment/hungry", "..limits.memory"))
                .isEqualTo("52Mi"));
        cluster.awaitReady("enrolled", "hungry");
        assertThat(cluster.kubectl("enrolled", "get", "workloadscalers", "--no-headers")
                        .lines())
                .satisfiesExactly(
                        line -> assertThat(line).contains("cronjob-nightly", "TooLittleData"),
                        line -> assertThat(line).contains("deployment-hungry"));
        assertThat(cluster.kubectl("enrolled", "events", "--for", "workloadscaler/deployment-hungry"))
                .contains("the resizePolicy of main would restart it");

        cluster.kubectl("enrolled", "delete", "cronjob/nightly");
        cluster.lab().kubectl("wait", "workloadscalerrule/all", "--for=jsonpath={.status.scalers}=1", "--timeout=60s");
        cluster.lab().kubectl("delete", "workloadscalerrule/all", "namespace/enrolled", "--wait=false");
    }
}
