package dev.ebb.inventory.read;

import static dev.ebb.inventory.read.Cluster.at;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.common.Peers;
import dev.ebb.v1.Protocol;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Where a call leads. */
class DestinationTest {
    private final Cluster cluster = new Cluster().sees("00:00", """
            - {kind: Node, metadata: {name: n}, status: {addresses: [{type: InternalIP, address: 10.77.0.11}]}}
            - kind: Pod
              metadata: {name: web, uid: web, labels: {app: web}}
              spec: {nodeName: n, containers: [{ports: [{name: http, containerPort: 8080, hostPort: 81}]}]}
              status: {podIP: 10.0.0.1}
            - kind: Service
              metadata: {name: web}
              spec:
                clusterIPs: [10.96.0.1, "fd96::1"]
                externalIPs: [192.0.2.1]
                selector: {app: web}
                ports: [{name: www, port: 80, targetPort: http, nodePort: 30080}, {port: 9000}]
              status: {loadBalancer: {ingress: [{ip: 192.0.2.2}, {hostname: lb.example}]}}
            """);

    @Test
    void everyAddressOfAServiceLeadsToItsWorkload() {
        assertThat(new String[] {"10.96.0.1", "fd96::1", "192.0.2.1", "192.0.2.2"})
                .allSatisfy(address -> assertThat(cluster.call(address, 80)).isEqualTo("default/web:8080 via web:80"));
        assertThat(cluster.call("10.77.0.11", 30080)).isEqualTo("default/web:8080 via web:80");
        assertThat(cluster.call("10.96.0.1", 9000)).isEqualTo("default/web:9000 via web:9000");
    }

    @Test
    void aPortOrProtocolThatTheServiceLacksEndsAtTheService() {
        assertThat(cluster.call("10.96.0.1", 81)).isEqualTo("default/web (Service):81");
        assertThat(cluster.target("10.96.0.1", 80, Protocol.UDP).peer()).isEqualTo(Peers.service("default", "web"));
    }

    @Test
    void aServiceWithNoPodsIsTheServerItself() {
        assertThat(cluster.call("10.96.0.1", 80)).startsWith("default/web:8080");
        cluster.inventory.remove("web", at("10:00"));
        assertThat(cluster.call("10.96.0.1", 80)).isEqualTo("default/web (Service):80 via web:80");
    }

    @Test
    void aServiceWithSeveralWorkloadsListsThem() {
        cluster.sees("00:00", "{kind: Pod, metadata: {name: canary, labels: {app: web}}, status: {podIP: 10.0.0.2}}");
        assertThat(cluster.target("10.96.0.1", 9000, Protocol.TCP).candidates())
                .map(target -> target.peer().getName())
                .containsExactlyInAnyOrder("web", "canary");
        assertThat(cluster.call("10.96.0.1", 80))
                .as("only one has the named port")
                .isEqualTo("default/web:8080 via web:80");
    }

    @Test
    void aDirectCallNamesOnlyAHeadlessService() {
        assertThat(cluster.call("10.0.0.1", 8080)).isEqualTo("default/web:8080");
        cluster.sees(
                "00:00",
                "{kind: Service, metadata: {name: all}, spec: {clusterIP: None, selector: {app: web}, ports: [{port: 8080}]}}");
        assertThat(cluster.call("10.0.0.1", 8080)).isEqualTo("default/web:8080 via all:8080");
    }

    @Test
    void aServiceMarksScrapePortsOnThePodsThatItSelects() {
        cluster.sees("00:00", """
                - kind: Service
                  metadata: {name: monitored, annotations: {prometheus.io/port: "7000"}}
                  spec: {selector: {app: web}, ports: [{name: metrics, port: 1, targetPort: http}, {port: 7001}]}
                - kind: Service
                  metadata: {name: other}
                  spec: {selector: {app: db}, ports: [{name: metrics, port: 7002}]}
                """);
        assertThat(List.of(1, 7000, 7001, 7002, 8080, 9000))
                .filteredOn(port -> cluster.inventory.isScrapePort(cluster.inventory.pod("web"), port))
                .containsExactly(7000, 8080);
    }

    @Test
    void podsOnTheHostsNetworkAreToldApartByPort() {
        String pod = """
                kind: Pod
                metadata: {name: %s}
                spec: {nodeName: n, hostNetwork: true, containers: [{ports: [{containerPort: %d}]}]}
                status: {podIP: 10.77.0.11}
                """;
        cluster.sees("00:00", pod.formatted("a", 9100)).sees("00:00", pod.formatted("b", 9200));
        assertThat(cluster.call("10.77.0.11", 9100)).isEqualTo("default/a:9100");
        assertThat(cluster.call("10.77.0.11", 9200)).isEqualTo("default/b:9200");
        assertThat(cluster.call("10.77.0.11", 81)).isEqualTo("default/web:8080");
        assertThat(cluster.call("10.77.0.11", 22)).isEqualTo("n (Node):22");
        assertThat(cluster.holder("10.77.0.11", "01:00")).isEqualTo("n (Node)");
    }

    @Test
    void ingressesAndRoutesLeadToWorkloads() {
        cluster.sees("00:00", """
                - kind: Ingress
                  metadata: {name: front}
                  spec:
                    rules: [{host: a.example, http: {paths: [{backend: {service: {name: web, port: {name: www}}}}]}}]
                - kind: HTTPRoute
                  metadata: {name: side, namespace: gateways}
                  spec:
                    hostnames: [a.example]
                    rules: [{backendRefs: [{name: web, namespace: default, port: 80}, {kind: Bucket, name: web}]}]
                """);
        assertThat(cluster.inventory.entryPoints(at("01:00"))).hasSize(2).allSatisfy(entry -> {
            assertThat(entry.getHostsList()).containsExactly("a.example");
            assertThat(entry.getViaList())
                    .map(via -> via.getName() + ":" + via.getPort())
                    .containsExactly("web:80");
            assertThat(entry.getWorkloadsList()).map(Peers::text).containsExactly("default/web");
        });
    }
}
