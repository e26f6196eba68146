package dev.ebb.kube.installation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.kube.json.Tree;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.dataformat.yaml.YAMLMapper;

class AgentPlacementTest {
    private static final String READY = "conditions: [{type: Ready, status: 'True'}]";
    private static final Tree DAEMON_SET = tree("""
            {metadata: {namespace: ebb-system}, spec: {template: {spec: {
              nodeSelector: {os: linux}, tolerations: [{key: gpu, operator: Exists}],
              affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [
                {matchExpressions: [{key: compute, operator: NotIn, values: [fargate]}]}]}}}}}}}""");

    private static Tree tree(String yaml) {
        return Tree.parse(JsonMapper.shared().writeValueAsString(new YAMLMapper().readTree(yaml)));
    }

    private static Tree node(String name, String labels, String taints) {
        return tree("{metadata: {name: %s, labels: {%s}}, spec: {taints: [%s]}, status: {%s}}"
                .formatted(name, labels, taints, READY));
    }

    private static List<String> lines(List<Tree> nodes, String refusal, String... pods) {
        return new AgentPlacement(
                        DAEMON_SET,
                        Stream.of(pods).map(AgentPlacementTest::tree).toList(),
                        refusal)
                .on(nodes).stream()
                        .map(each -> each.result() + " " + each.detail())
                        .toList();
    }

    @Test
    void aNodeThatIsLeftOutOnPurposeIsNoFault() {
        List<Tree> nodes = List.of(
                node("a", "os: linux", "{key: gpu, effect: NoSchedule}"),
                node("b", "os: windows", ""),
                node("c", "os: linux, compute: fargate", ""),
                node("d", "os: linux", "{key: db, effect: NoSchedule}"));
        assertThat(lines(nodes, "", "{spec: {nodeName: a}, status: {%s}}".formatted(READY)))
                .containsExactly(
                        "OK 1 of 4 nodes have one that is ready",
                        "NOTE b: agent.nodeSelector leaves it out, so its workloads are UNKNOWN",
                        "NOTE c: it is a Fargate or virtual node, which runs no DaemonSet, so its workloads are UNKNOWN",
                        "NOTE d: agent.tolerations lacks its taint db, so its workloads are UNKNOWN");
    }

    @Test
    void aPodThatDoesNotWorkGivesItsOwnCause() {
        assertThat(lines(
                        Stream.of("a", "b", "c")
                                .map(name -> node(name, "os: linux", ""))
                                .toList(),
                        "",
                        """
                        {spec: {nodeName: a}, status: {containerStatuses: [{state: {waiting: {reason: CrashLoopBackOff}},
                          lastState: {terminated: {reason: Error, message: "starting\\nebb: this kernel is too old\\n"}}}]}}""",
                        "{spec: {nodeName: b}, status: {containerStatuses: [{state: {waiting: {reason: ErrImagePull, message: denied}}}]}}",
                        """
                        {spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [
                          {matchFields: [{values: [c]}]}]}}}},
                         status: {conditions: [{type: PodScheduled, status: 'False', message: Insufficient memory}]}}"""))
                .containsExactly(
                        "FAILED 0 of 3 nodes have one that is ready",
                        "FAILED a: it has ended with: ebb: this kernel is too old",
                        "FAILED b: its pod is in ErrImagePull: denied",
                        "FAILED c: its pod can't be scheduled: Insufficient memory");
    }

    @Test
    void aRefusalOnManyNodesIsOneLine() {
        List<Tree> nodes = IntStream.range(0, 9)
                .mapToObj(i -> node("n" + i, "os: linux", ""))
                .toList();
        assertThat(lines(nodes, "exceeded quota"))
                .endsWith("FAILED n0, n1, n2, n3, n4 and 4 more: the API server refuses its pod: exceeded quota");
    }
}
