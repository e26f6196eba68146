package dev.ebb.controller.cost;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.common.ResourceRequests;
import dev.ebb.controller.nodes.ExhaustedBudget;
import dev.ebb.controller.nodes.VolumeView;
import dev.ebb.kube.meta.LabelSelector;
import dev.ebb.v1.GetNodesRequest;
import dev.ebb.v1.MachineType;
import dev.ebb.v1.NodePool;
import dev.ebb.v1.Peer;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NodeReportTest {
    private static final String REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution";
    private static final String DAEMON =
            "metadata: {ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: logs, controller: true}]}";

    private final Estate estate = new Estate();

    private void node(String name, String more) {
        estate.node(name, "main", "cpu: 4, memory: 16Gi, pods: 10", more);
        estate.pod("system/logs-" + name, name, "cpu: 500m", DAEMON);
    }

    private NodePool pool(Set<Peer> sleepers, MachineType... types) {
        return new NodeReport(
                        estate.replicas.isEmpty() ? estate.start() : estate.replicas.getFirst(),
                        GetNodesRequest.newBuilder()
                                .addAllMachineTypes(List.of(types))
                                .build())
                .of(sleepers)
                .getPools(0);
    }

    private static MachineType type(String name, int cpus, int gib, double price) {
        return MachineType.newBuilder()
                .setName(name)
                .setCpus(cpus)
                .setMemoryGib(gib)
                .setHourlyPrice(price)
                .build();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            # The emptier node's pod                            | The other node              | Its pod  | Needed | What holds the emptier one
                                                                |                             |          | 1 |
            spec: {nodeSelector: {kubernetes.io/hostname: a}}   |                             |          | 2 | its node selector
            spec: {affinity: {nodeAffinity: {@: {nodeSelectorTerms: [{matchExpressions: [{key: n, operator: Gt, values: ['4']}]}]}}}} | metadata: {labels: {n: '5'}} | | 1 |
            spec: {affinity: {nodeAffinity: {@: {nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: NotIn, values: [b]}]}]}}}} | | | 2 | its node selector
                                                                | spec: {taints: [{key: t, effect: NoSchedule}]} | spec: {nodeSelector: {kubernetes.io/hostname: b}} | 2 | the taint t
            spec: {tolerations: [{key: t, operator: Exists}]}   | spec: {taints: [{key: t, effect: NoSchedule}]} | | 1 |
            spec: {affinity: {podAntiAffinity: {@: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: db}}}]}}} | | | 2 | an anti-affinity
            | | spec: {affinity: {podAntiAffinity: {@: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}}]}}} | 2 | an anti-affinity
            spec: {affinity: {podAntiAffinity: {@: [{topologyKey: kubernetes.io/hostname, namespaces: [other], labelSelector: {}}]}}} | | | 1 |
            spec: {topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, labelSelector: {}}]} | | | 1 | its topology spread
                                                                | status: {allocatable: {pods: 2}} | spec: {nodeSelector: {kubernetes.io/hostname: b}} | 2 | the limit on pods
            spec: {containers: [{name: m, ports: [{containerPort: 1, hostPort: 80}]}]} | | spec: {containers: [{name: m, ports: [{containerPort: 2, hostPort: 80}], resources: {requests: {cpu: 2}}}]} | 2 | host port 80
            spec: {volumes: [{name: v, persistentVolumeClaim: {claimName: local}}]} | |            | 2 | where its volume is
            spec: {volumes: [{name: cache, emptyDir: {}}]}      |                             |          | 1 | the local volume cache
            metadata: {ownerReferences: []}                     |                             |          | 1 | has no controller
            metadata: {annotations: {karpenter.sh/do-not-disrupt: 'true'}} |                  |          | 1 | do-not-disrupt
            metadata: {labels: {guarded: 'true'}}               |                             |          | 1 | PodDisruptionBudget last
            """)
    void aNodeIsSpareUnlessSomethingNamedHoldsIt(String pod, String other, String othersPod, int needed, String hold) {
        UnaryOperator<String> fields = text -> text == null ? "" : text.replace("@", REQUIRED);
        node("a", "");
        node("b", fields.apply(other));
        estate.pod("shop/web-1", "a", "cpu: 500m", fields.apply(pod));
        estate.pod("shop/db-1", "b", "cpu: 2", fields.apply(othersPod));
        estate.volumes.add(VolumeView.read(Estate.yaml(
                "{spec: {claimRef: {namespace: shop, name: local}, nodeAffinity: {required: {nodeSelectorTerms:"
                        + " [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [a]}]}]}}}}")));
        estate.budgets.add(new ExhaustedBudget("shop", "last", LabelSelector.parse("guarded")));

        NodePool pool = pool(Set.of());

        NodePool.Node emptier = pool.getNearlyEmpty(0);
        assertThat(emptier.getName()).isEqualTo("a");
        assertThat(emptier.getSpare()).isEqualTo(hold == null);
        assertThat(String.join("", emptier.getHeldByList())).contains(hold == null ? "" : hold);
        // Where the emptier one can't go, the other may.
        boolean otherGoes = pool.getNearlyEmptyList().stream()
                .anyMatch(node -> node.getName().equals("b") && node.getSpare());
        assertThat(pool.getNeededNow()).isEqualTo(otherGoes ? 1 : needed);
    }

    @Test
    void aNodeIsNotSpareIfSomeOrderOfEvictionsWouldLeaveAPodPending() {
        List.of("a", "b", "c").forEach(name -> node(name, ""));
        estate.pod("shop/large-1", "a", "cpu: 1", "");
        estate.pod("shop/small-1", "a", "cpu: 400m", "");
        estate.pod("shop/fixed-1", "b", "cpu: 2500m", "");
        estate.pod("shop/fixed-2", "c", "cpu: 3", "");

        NodePool pool = pool(Set.of());

        assertThat(pool.getNeededNow()).isEqualTo(2);
        assertThat(pool.getNearlyEmpty(0).getHeldByList())
                .containsExactly("shop/large-1 fits no other node of the pool, for too little cpu");
    }

    @Test
    void itNeedsMoreAtItsPeakAndForPendingPodsAndFewerAsRecommended() {
        List.of("a", "b", "c").forEach(name -> node(name, ""));
        List.of("a", "b", "c").forEach(name -> estate.pod("pr-" + name + "/web-1", name, "cpu: 3", ""));
        estate.pod("ci/pending-1", "", "cpu: 3", "");
        estate.pod("ci/hopeless-1", "", "cpu: 300", "");
        estate.start();
        estate.passHours(1);
        estate.remove("ci/pending-1");
        estate.passHours(1);
        estate.recommended = pod -> pod.name().equals("web-1") ? new ResourceRequests(1.7, 0) : pod.requests();

        NodePool pool = pool(Set.of(Estate.deployment("pr-c", "web")));

        assertThat(List.of(pool.getNodes(), pool.getNeededNow(), pool.getNeededAtPeak(), pool.getNeededIfRecommended()))
                .containsExactly(3, 3, 4, 1);
        assertThat(List.of(pool.getCapacity().getCpuHours(), pool.getRequested().getCpuHours()))
                .containsExactly(24.0, 21.0);
    }

    @Test
    void theCheapestShapeHasRoomForDaemonSetsTheSystemAndWhatSleeps() {
        List.of("a", "b").forEach(name -> node(name, "status: {allocatable: {cpu: 3500m}}"));
        IntStream.range(0, 6).forEach(i -> estate.pod("shop/web-" + i, i < 3 ? "a" : "b", "cpu: 1, memory: 1Gi", ""));
        MachineType[] types = {
            type("tiny", 1, 4, 0.01), type("small", 2, 8, 0.1), type("medium", 4, 16, 0.22), type("large", 8, 32, 0.42)
        };

        // Each node loses a CPU, so it takes 6 small ones at 0.60, 2 medium at 0.44, or 1 large.
        assertThat(pool(Set.of(), types).getCheapest())
                .isEqualTo(NodePool.Shape.newBuilder()
                        .setType(types[3])
                        .setNodes(1)
                        .setHourlyCost(0.42)
                        .build());
        estate.sleep("pr-1", "main", 2, 2);
        assertThat(pool(Set.of(), types).getCheapest())
                .isEqualTo(NodePool.Shape.newBuilder()
                        .setType(types[2])
                        .setNodes(3)
                        .setHourlyCost(0.66)
                        .build());
        assertThat(pool(Set.of(), types[0]).hasCheapest()).isFalse();
    }
}
