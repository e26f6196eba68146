package dev.ebb.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.api.rule.Member;
import dev.ebb.api.rule.Phase;
import dev.ebb.api.rule.RuleStatus;
import dev.ebb.api.scaler.AppliedChange;
import dev.ebb.api.scaler.ScalerStatus;
import dev.ebb.common.RequestAndLimit;
import dev.ebb.kube.json.KubeJson;
import dev.ebb.kube.json.Tree;
import dev.ebb.kube.resources.ContainerResources;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.dataformat.yaml.YAMLMapper;

class StatusTest {
    private static <T extends Record> void assertKeptWhole(String yaml, Class<T> type) {
        Tree written = Tree.parse(KubeJson.canonical(YAMLMapper.shared().readValue(yaml, Object.class)));
        assertThat(Tree.parse(KubeJson.canonical(KubeJson.plain(KubeJson.read(written, type)))))
                .isEqualTo(written);
    }

    @Test
    void aRulesStatusIsWrittenAsItWasRead() {
        assertKeptWhole("""
            phase: Asleep
            since: '2026-01-05T10:00:00.250Z'
            reason: Idle
            observedGeneration: 2
            conditions: [{type: Ready, status: 'True', reason: Ready, lastTransitionTime: '2026-01-05T10:00:00Z'}]
            workloads:
              - {apiVersion: apps/v1, kind: Deployment, resource: deployments, name: web, replicas: 0, stage: 0, state: Stopped, podLabels: {blank: ''}}
              - {apiVersion: batch/v1, kind: CronJob, resource: cronjobs, name: report}
            leftRunning: [{group: apps, kind: Deployment, name: redis, reason: EphemeralData, message: why}]
            routes: [{service: web, protocol: TCP, port: 20000, waker: ebb-waker}, {service: web, name: m, protocol: TCP, port: 20001, waker: ebb-waker-2, scrape: true, held: true}]
            deletion: {since: '2026-01-05T10:00:00Z', asOf: '2026-01-05T11:00:00Z', unusedSeconds: 3600, revision: abc, dueSeconds: 7200, deleteAt: '2026-01-05T12:00:00Z'}
            saved: {sleeps: 1, hours: 0.5, cpuHours: 1.0, memoryGiBHours: 2.0, cpus: 0.0, memoryGiB: 0.0}
            """, RuleStatus.class);
    }

    @Test
    void aScalersStatusIsWrittenAsItWasRead() {
        assertKeptWhole("""
            observedGeneration: 1
            applied: {at: '2026-01-05T10:00:00Z', generation: 1, method: InPlace, template: abc, containers: [{name: a, resources: {requests: {cpu: 100m, memory: 1Gi}, limits: {memory: 1Gi}}}]}
            floors: [{name: a, resources: {requests: {cpu: '1', memory: 64Mi}}}]
            """, ScalerStatus.class);
    }

    @Test
    void aPhaseOrAStateThatIsNotKnownRestores() {
        RuleStatus status = KubeJson.read(
                Tree.parse("{\"phase\": \"Dozing\", \"workloads\": [{\"state\": \"Frozen\"}]}"), RuleStatus.class);
        assertThat(status.phase()).isEqualTo(Phase.WAKING);
        assertThat(status.workloads().getFirst().state()).isEqualTo(Member.State.STOPPED);
        assertThat(KubeJson.read(Tree.ABSENT, RuleStatus.class).phase()).isEqualTo(Phase.AWAKE);
    }

    @Test
    void aTemplatesDigestIsThatOfTheRelease() {
        ContainerResources sizes = new ContainerResources(new RequestAndLimit(100, 0), new RequestAndLimit(1024, 2048));
        assertThat(AppliedChange.digest(Map.of("web", sizes))).isEqualTo("8706e47f0f");
    }

    @ParameterizedTest
    @ValueSource(strings = {"no", "y", "On", "null", "1e3", "0x1f", "017", "1_000", "2026-01-05", "1.10", "true"})
    void aNameThatYamlWouldTakeForSomethingElseIsQuoted(String name) {
        assertThat(KubeJson.yaml(Map.of("name", name))).isEqualTo("name: \"" + name + "\"\n");
    }
}
