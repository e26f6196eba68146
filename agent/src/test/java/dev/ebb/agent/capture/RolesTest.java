package dev.ebb.agent.capture;

import static dev.ebb.agent.capture.Traffic.tap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.agent.capture.file.ReplayLimits;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.read.ClusterFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RolesTest {
    private static final String CLUSTER = """
            {apiVersion: v1, kind: Node, metadata: {name: one, uid: n1},
             status: {addresses: [{type: InternalIP, address: 10.77.0.11}]}}
            ---
            {apiVersion: v1, kind: Node, metadata: {name: two, uid: n2},
             status: {addresses: [{type: InternalIP, address: 10.77.0.12}]}}
            ---
            {apiVersion: v1, kind: Pod, metadata: {name: rpc, namespace: shop, uid: p, labels: {app: rpc}},
             spec: {nodeName: one, containers: [{name: c, ports: [{containerPort: 50051}],
                                                 livenessProbe: {tcpSocket: {port: 50052}}}]},
             status: {phase: Running, podIP: 10.244.1.5}}
            ---
            {apiVersion: v1, kind: Service, metadata: {name: rpc, namespace: shop, uid: s},
             spec: {clusterIP: 10.96.0.5, selector: {app: rpc},
                    ports: [{port: 60000, targetPort: 50053, nodePort: 30080}]}}
            """;

    private static Inventory cluster;
    private final Traffic traffic = new Traffic(3);

    @BeforeAll
    static void readCluster(@TempDir Path folder) throws IOException {
        cluster = ClusterFile.read(
                List.of(Files.writeString(folder.resolve("cluster.yaml"), "---\n" + CLUSTER)), _ -> {});
    }

    private Set<String> edges(Link link) {
        return Replayed.of(cluster, ReplayLimits.DEFAULT, Container.PCAP.write(traffic.packets, link))
                .edges()
                .keySet();
    }

    @ParameterizedTest(name = "{2}")
    @CsvSource({
        "40000, 10.244.1.5:50051, a container port",
        "40000, 10.244.1.5:50052, a probe's port",
        "40000, 10.244.1.5:50053, a Service's target port",
        "40000, 10.96.0.5:60000, a Service's port",
        "2000, 10.77.0.12:30080, a NodePort",
        "2000, 10.9.9.9:443, a privileged port",
        "40000, 10.9.9.9:5432, a port that is not ephemeral",
        "50000, 10.9.9.9:40000, the lower port"
    })
    void theServerOfAnOlderConnectionIsTheEndWith(int clientPort, String server, String what) {
        traffic.between("10.0.0.1:" + clientPort, server).reply(5);
        traffic.between("10.0.0.2:" + clientPort, server).request(5);
        assertThat(edges(Link.RAW)).as(what).containsExactly("TCP 10.0.0.1 > " + server, "TCP 10.0.0.2 > " + server);
    }

    @Test
    void aHandshakeOutweighsThePortsAlsoForOlderConnectionsToThatServer() {
        traffic.between("10.0.0.1:700", "10.0.0.9:2049").connect();
        traffic.between("10.0.0.2:701", "10.0.0.9:2049").reply(5);
        assertThat(edges(Link.RAW)).containsExactly("TCP 10.0.0.1 > 10.0.0.9:2049", "TCP 10.0.0.2 > 10.0.0.9:2049");
    }

    @Test
    void aUdpReplyWhoseRequestWasNotCapturedMakesNoEdgeFromTheServer() {
        traffic.between("10.0.0.1:40000", "10.0.0.2:53").datagram(false, 80);
        assertThat(edges(Link.RAW)).containsExactly("UDP 10.0.0.1 > 10.0.0.2:53");
    }

    @Test
    void norDoThoseThatComeFromNewPorts() {
        for (int transfer = 0; transfer < 3; transfer++) {
            String client = "10.0.0.1:" + (40_000 + transfer);
            traffic.between(client, "10.0.0.2:69").datagram(true, 3);
            traffic.between(client, "10.0.0.2:" + (35_000 + 5_000 * transfer + 7))
                    .datagram(false, 500)
                    .datagram(true, 4);
        }

        assertThat(edges(Link.RAW)).containsExactly("UDP 10.0.0.1 > 10.0.0.2:69");
    }

    @Test
    void norDoesOneThatComesLate() {
        Traffic.Talk talk = traffic.between("10.0.0.1:40000", "10.0.0.2:50000").datagram(true, 8);
        traffic.pass(Duration.ofHours(1));
        talk.datagram(false, 80);
        assertThat(edges(Link.RAW)).containsExactly("UDP 10.0.0.1 > 10.0.0.2:50000");
    }

    @ParameterizedTest
    @CsvSource({"COOKED_V1, ' kubelet'", "COOKED_V2, ' kubelet'", "ETHERNET, ''", "RAW, ''"})
    void aCallFromThePodsOwnNodeIsTheKubeletsIfTheCaptureShowsThatItStartedThere(Link link, String mark) {
        traffic.between("10.77.0.11:40000", "10.244.1.5:50052").connect();
        assertThat(edges(link)).containsExactly("TCP 10.77.0.11 > 10.244.1.5:50052" + mark);
    }

    @Test
    void aUserBehindANodePortIsNotTheKubelet() {
        traffic.through(tap("203.0.113.9:40000", "10.77.0.11:30080", 0), tap("10.77.0.11:40000", "10.244.1.5:50052", 0))
                .connect();
        assertThat(edges(Link.COOKED_V2)).containsExactly("TCP 203.0.113.9 > 10.244.1.5:50052 via 10.77.0.11:30080");
    }

    @Test
    void norIsOneWhoseEarlierSightingAFilterRemoved() {
        traffic.through(tap("10.77.0.11:40000", "10.244.1.5:50052", 1)).connect();
        assertThat(edges(Link.COOKED_V2)).containsExactly("TCP 10.77.0.11 > 10.244.1.5:50052");
    }

    @Test
    void norIsAnotherNodeOrAConnectionOlderThanTheCapture() {
        traffic.between("10.77.0.12:40000", "10.244.1.5:50052").connect();
        traffic.between("10.77.0.11:40000", "10.244.1.5:50052").request(1);
        assertThat(edges(Link.COOKED_V2))
                .containsExactly("TCP 10.77.0.11 > 10.244.1.5:50052", "TCP 10.77.0.12 > 10.244.1.5:50052");
    }
}
