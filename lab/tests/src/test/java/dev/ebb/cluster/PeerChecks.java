package dev.ebb.cluster;

import static dev.ebb.cluster.App.SERVE;
import static dev.ebb.cluster.App.WAIT;
import static dev.ebb.cluster.Cluster.NODE2;
import static dev.ebb.cluster.Cluster.OUTSIDE;
import static dev.ebb.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.harness.Lab;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

/** Peers that an address alone does not name. It needs {@code agent.dnsNames}. */
abstract class PeerChecks extends Checks {
    private static final String NS = "peers";

    PeerChecks(Lab lab) {
        super(lab);
    }

    static void prepare(Cluster cluster) {
        cluster.apply(
                NS,
                new App("caller", "node1", WAIT).deployment(),
                new App("shelf", "node2", SERVE).service("type: NodePort").deployment());
    }

    @Test
    void callsHiddenByANodePortStayTheCallersBesideItsDirectOnesAsDoThoseOfAPodWithNoAddressYet() {
        cluster.awaitRouted(NS, "shelf", "node1");
        cluster.awaitRouted(NS, "shelf", "node2");
        String address = cluster.field(NS, "service/shelf", ".spec.clusterIP");
        String hook = JsonMapper.shared().writeValueAsString(Cluster.calls(address, 80, 5) + "; sleep 100");
        cluster.apply(
                NS,
                new App("hooked", "node1", WAIT)
                        .container("lifecycle: {postStart: {exec: {command: [sh, -c, %s]}}}".formatted(hook))
                        .barePod());
        cluster.call(
                NS,
                "deploy/caller",
                NODE2,
                Integer.parseInt(cluster.field(NS, "service/shelf", ".spec.ports[0].nodePort")),
                6);
        cluster.call(NS, "deploy/caller", address, 80, 1);

        eventually(() -> assertThat(ebb.edgesTo(NS, "shelf"))
                .map(Ebb::counted)
                .containsExactlyInAnyOrder(
                        "Deployment/caller -> Deployment/shelf:8080 USE via shelf:80 x7",
                        "Pod/hooked -> Deployment/shelf:8080 USE via shelf:80 x5"));
        assertThat(cluster.field(NS, "pod/hooked", ".status.podIP")).isEmpty();
    }

    @Test
    void anOutsideServerHasTheNameThatItsCallerFoundThroughASearchDomainAndAnAlias() {
        cluster.apply(NS, """
        {apiVersion: v1, kind: Service, metadata: {name: pay}, spec: {type: ExternalName, externalName: far-away.peers.svc.cluster.local}}
        ---
        {apiVersion: v1, kind: Service, metadata: {name: far-away}, spec: {clusterIP: None, ports: [{port: 1}]}}
        ---
        apiVersion: discovery.k8s.io/v1
        kind: EndpointSlice
        metadata: {name: far-away, labels: {kubernetes.io/service-name: far-away}}
        addressType: IPv4
        endpoints: [{addresses: [%s]}]
        ports: [{port: 1}]
        """.formatted(OUTSIDE));

        eventually(() -> {
            cluster.inPod(NS, "deploy/caller", "! nc -w 1 pay 1");
            assertThat(ebb.edgesFrom(NS, "caller"))
                    .map(Ebb::describe)
                    .filteredOn(edge -> edge.contains(":1 "))
                    .containsExactly("Deployment/caller -> Hostname/pay.peers.svc.cluster.local:1 USE");
        });
    }
}
