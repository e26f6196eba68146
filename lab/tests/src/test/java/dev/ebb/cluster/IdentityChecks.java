package dev.ebb.cluster;

import static dev.ebb.cluster.App.SERVE;
import static dev.ebb.cluster.App.WAIT;
import static dev.ebb.cluster.Cluster.NODE2;
import static dev.ebb.cluster.Cluster.eventually;
import static dev.ebb.cluster.Ebb.assertState;
import static dev.ebb.v1.Idleness.State.ACTIVE;
import static dev.ebb.v1.Idleness.State.IDLE;
import static dev.ebb.v1.Idleness.State.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.Timestamp;
import dev.ebb.harness.Lab;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Idleness;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Which workload a socket belongs to. */
abstract class IdentityChecks extends Checks {
    private static final String NS = "identity";

    IdentityChecks(Lab lab) {
        super(lab);
    }

    static void prepare(Cluster cluster) {
        String kinds = Lab.ROOT
                .resolve("lab/tests/src/test/resources/custom-kinds.yaml")
                .toString();
        cluster.lab().kubectl("apply", "-f", kinds);
        cluster.lab().kubectl("wait", "--for=condition=Established", "-f", kinds);
        cluster.apply(NS, """
                {apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: canary}}
                ---
                {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: gvisor}, handler: runc}
                ---
                apiVersion: networking.k8s.io/v1
                kind: Ingress
                metadata: {name: front}
                spec:
                  rules:
                    - host: front.test
                      http:
                        paths: [{path: /, pathType: Prefix, backend: {service: {name: rolling, port: {number: 80}}}}]
                ---
                apiVersion: gateway.networking.k8s.io/v1
                kind: HTTPRoute
                metadata: {name: route}
                spec: {hostnames: [route.test], rules: [{backendRefs: [{name: rolling, port: 80}]}]}
                """);
        String owner =
                "metadata: {ownerReferences: [{apiVersion: argoproj.io/v1alpha1, kind: Rollout, name: canary, controller: true, uid: %s}]}"
                        .formatted(cluster.field(NS, "rollout.argoproj.io/canary", ".metadata.uid"));
        cluster.apply(
                NS,
                new App("caller", "node1", WAIT).deployment(),
                new App("rolling", "node2", SERVE).service().deployment(),
                new App("canary-6d4cf56db6", "node2", SERVE)
                        .metadata("labels: {pod-template-hash: 6d4cf56db6}")
                        .as("ReplicaSet", owner),
                new App("host-a", "node2", SERVE.replace("8080", "9001"))
                        .pod("hostNetwork: true")
                        .as("DaemonSet", "{}"),
                new App("host-b", "node2", SERVE.replace("8080", "9002"))
                        .pod("hostNetwork: true")
                        .as("DaemonSet", "{}"),
                new App("sandboxed", "node1", WAIT)
                        .pod("runtimeClassName: gvisor")
                        .deployment(),
                new App("target", "node1", SERVE).deployment(),
                new App("silent", "node1", WAIT).barePod());
    }

    @Test
    void aRolloutChangesNoIdentityAndLosesNoLastSeen() {
        cluster.awaitRouted(NS, "rolling", "node1");
        String address = cluster.field(NS, "service/rolling", ".spec.clusterIP");
        String edge = "Deployment/caller -> Deployment/rolling:8080 USE via rolling:80";
        cluster.call(NS, "deploy/caller", address, 80, 3);
        awaitEdgesTo(NS, "rolling", edge + " x3");
        String firstPod = cluster.podField(NS, "rolling", ".metadata.name");
        Edge before = ebb.edgesTo(NS, "rolling").getFirst();
        Timestamp lastUsed = ebb.idle(NS, "1h").get("rolling").getLastUsed();

        cluster.kubectl(NS, "rollout", "restart", "deploy/rolling", "deploy/caller");
        cluster.kubectl(NS, "wait", "--for=delete", "--timeout=90s", "pod/" + firstPod);
        cluster.awaitReady(NS, "rolling", "caller");

        assertThat(ebb.edgesTo(NS, "rolling")).containsExactly(before);
        Map<String, Idleness> after = ebb.idle(NS, "1h");
        assertState(after, ACTIVE, "rolling");
        assertThat(after.get("rolling").getLastUsed()).isEqualTo(lastUsed);
        assertThat(after.keySet())
                .filteredOn(name -> name.startsWith("rolling"))
                .containsExactly("rolling");

        cluster.awaitRouted(NS, "rolling", "node1");
        cluster.call(NS, "deploy/caller", address, 80, 2);
        awaitEdgesTo(NS, "rolling", edge + " x5");
    }

    @Test
    void aReplicaSetOwnedByAnArgoRolloutIsThatRollout() {
        cluster.call(NS, "deploy/caller", cluster.podField(NS, "canary-6d4cf56db6", ".status.podIP"), 8080, 1);

        awaitEdgesTo(NS, "canary", "Deployment/caller -> Rollout/canary:8080 USE x1");
        assertThat(ebb.map(NS).getWorkloadsList())
                .filteredOn(workload -> workload.getName().startsWith("canary"))
                .map(workload -> workload.getGroup() + " " + Ebb.name(workload))
                .containsExactly("argoproj.io Rollout/canary");
    }

    @Test
    void twoHostNetworkPodsOnOneNodeEachGetTheirOwnTraffic() {
        cluster.awaitReady(NS, "host-a", "host-b");
        cluster.call(NS, "deploy/caller", NODE2, 9001, 2);
        cluster.call(NS, "deploy/caller", NODE2, 9002, 3);
        cluster.call(NS, "ds/host-a", NODE2, 9002, 4);

        awaitEdgesTo(NS, "host-a", "Deployment/caller -> DaemonSet/host-a:9001 USE x2");
        awaitEdgesTo(
                NS,
                "host-b",
                "Deployment/caller -> DaemonSet/host-b:9002 USE x3",
                "DaemonSet/host-a -> DaemonSet/host-b:9002 USE x4");
    }

    @Test
    void anAddressThatAFinishedJobStillListsBelongsToThePodThatRunsWithIt() {
        String target = cluster.podField(NS, "target", ".status.podIP");
        cluster.apply(NS, new App("nightly", "node2", Cluster.calls(target, 8080, 2)).cronJob());
        cluster.kubectl(NS, "create", "job", "nightly-1", "--from=cronjob/nightly");
        cluster.kubectl(NS, "wait", "--for=condition=Complete", "--timeout=90s", "job/nightly-1");
        String listed = "jsonpath={.items[0].status.podIP}";
        String address = cluster.kubectl(NS, "get", "pods", "-l", "app=nightly", "-o", listed);

        // The network plugin hands out the first free address after the one in this file.
        int last = Integer.parseInt(address.substring(address.lastIndexOf('.') + 1));
        eventually(() -> cluster.onHost(
                "node2",
                "cd /var/lib/cni/networks/kubelab; test ! -e %s; printf 10.244.2.%d >last_reserved_ip.0"
                        .formatted(address, last - 1)));
        cluster.apply(NS, new App("heir", "node2", Cluster.calls(target, 8080, 3) + "; " + WAIT).deployment());
        assertThat(cluster.podField(NS, "heir", ".status.podIP")).isEqualTo(address);
        assertThat(cluster.kubectl(NS, "get", "pods", "-l", "app=nightly", "-o", listed))
                .isEqualTo(address);

        awaitEdgesTo(
                NS,
                "target",
                "CronJob/nightly -> Deployment/target:8080 USE x2",
                "Deployment/heir -> Deployment/target:8080 USE x3");
    }

    @Test
    void ingressesAndGatewayRoutesAreEntryPoints() {
        assertThat(ebb.map(NS).getEntryPointsList())
                .map(entry -> Ebb.name(entry.getPeer()) + " " + entry.getHostsList() + " "
                        + entry.getWorkloadsList().stream().map(Ebb::name).toList())
                .containsExactlyInAnyOrder(
                        "Ingress/front [front.test] [Deployment/rolling]",
                        "HTTPRoute/route [route.test] [Deployment/rolling]");
    }

    @Test
    void aWorkloadWithNoTrafficIsListedAndGoesIdleUnlessItIsSandboxed() {
        assertThat(ebb.map(NS).getWorkloadsList()).map(Ebb::name).contains("Pod/silent");

        Map<String, Idleness> answer = ebb.await(IDLE, NS, "silent");
        assertThat(answer.get("silent").hasLastUsed()).isFalse();
        assertState(answer, UNKNOWN, "sandboxed");
        assertThat(answer.get("sandboxed").getReason()).contains("RuntimeClass gvisor");
    }
}
