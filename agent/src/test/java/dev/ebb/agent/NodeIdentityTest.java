package dev.ebb.agent;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.agent.flow.Flow;
import dev.ebb.agent.flow.Sighting;
import dev.ebb.agent.metering.CgroupTree;
import dev.ebb.agent.resolve.EdgeName;
import dev.ebb.agent.resolve.LocalPods;
import dev.ebb.agent.resolve.Resolver;
import dev.ebb.agent.table.FlowCursor;
import dev.ebb.common.Address;
import dev.ebb.common.Counts;
import dev.ebb.common.Peers;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Lifetime;
import dev.ebb.inventory.Node;
import dev.ebb.inventory.Pod;
import dev.ebb.v1.Edge;
import dev.ebb.v1.EdgeReport;
import dev.ebb.v1.EdgeReport.Side;
import dev.ebb.v1.Protocol;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How an agent in a cluster names sockets. Plain directories stand for the cgroups, as both go by inode. */
class NodeIdentityTest {
    private static final String NODE_IP = "192.0.2.1";

    @TempDir
    Path root;

    private final Inventory inventory = Inventory.live();
    private Instant now = Instant.parse("2026-01-05T10:00:00Z");
    private CgroupTree tree;
    private long system;

    @BeforeEach
    void startNode() throws IOException {
        tree = new CgroupTree(root);
        system = cgroup("system.slice/kubelet.service");
        inventory.put(new Node("n", "node1", List.of(Address.parse(NODE_IP)), Lifetime.since(Instant.EPOCH)));
    }

    private long cgroup(String path) throws IOException {
        return (Long) Files.getAttribute(Files.createDirectories(root.resolve(path)), "unix:ino");
    }

    private String list(String name, String address) {
        String uid = UUID.randomUUID().toString();
        inventory.put(new Pod(
                uid,
                "shop",
                name,
                "node1",
                Peers.of("apps", "Deployment", "shop", name),
                List.of(Address.parse(address)),
                address.equals(NODE_IP),
                Map.of(),
                List.of(),
                Set.of(8080),
                Set.of(),
                false,
                now,
                "",
                Lifetime.since(now)));
        return uid;
    }

    private long run(String name, String address) throws IOException {
        return cgroup("kubepods/burstable/pod" + list(name, address) + "/app");
    }

    @Test
    void aFlowThatGoesOnIsNamedAgainWithItsOpenConnectionsOnceItsPodIsListed() throws IOException {
        String uid = list("web", "10.0.0.1");
        Pod web = inventory.pod(uid);
        Inventory lagging = Inventory.live();
        Agent agent = new Agent("node1", lagging, () -> now, 100, tree);
        tree.step(now);
        FlowCursor cursor = new FlowCursor(new Flow(
                EdgeReport.Side.SERVER,
                new Flow.Socket(cgroup("kubepods/pod" + uid + "/app"), 0),
                new Flow.Socket(0, 0),
                false,
                Address.parse("10.0.0.2"),
                Address.parse("10.0.0.1"),
                80,
                Protocol.TCP,
                null,
                0));
        for (int second = 0; second < 7; second++) {
            if (second == 4) {
                lagging.put(web);
            }
            agent.accept(
                    new Sighting(cursor.flow, new Counts(0, 0, second == 0 ? 1 : 0, 10, 0), now, now), cursor, now);
        }
        assertThat(agent.feed().next().getEdgesList())
                .map(edge ->
                        edge.getServer().getPeer().getName() + " " + edge.getOpen() + " " + edge.getBytesToServer())
                .containsExactly(" 0 40", "web 1 30");
    }

    private String served(long cgroup, long origin, boolean kubelet, String client, String server, int port) {
        now = now.plusSeconds(1);
        tree.step(now);
        Flow flow = new Flow(
                Side.SERVER,
                new Flow.Socket(cgroup, 0),
                new Flow.Socket(origin, 0),
                kubelet,
                Address.parse(client),
                Address.parse(server),
                port,
                Protocol.TCP,
                null,
                0);
        EdgeName name = new Resolver(inventory, tree, "node1").name(flow, now);
        return text(name.client()) + ">" + text(name.server()) + " " + name.edgeClass();
    }

    private static String text(EdgeName.End end) {
        return end.peer() == null ? "?" : end.peer().getName();
    }

    @ParameterizedTest
    @CsvSource({
        "pod0f3c9a1e-77aa-4c0b-9d55-1b2c3d4e5f60, 0f3c9a1e-77aa-4c0b-9d55-1b2c3d4e5f60",
        "kubepods-besteffort-pod0f3c9a1e_77aa_4c0b_9d55_1b2c3d4e5f60.slice, 0f3c9a1e-77aa-4c0b-9d55-1b2c3d4e5f60",
        "kubelet-kubepods-pod0f3c9a1e77aa4c0b9d551b2c3d4e5f60.slice, 0f3c9a1e77aa4c0b9d551b2c3d4e5f60",
        "kubepods.slice, ''",
        "podman.service, ''",
    })
    void aPodsDirectoryIsKnownUnderBothCgroupDrivers(String directory, String uid) {
        assertThat(CgroupTree.podIn(directory)).isEqualTo(uid);
    }

    @Test
    void twoHostNetworkPodsAndTheNodeEachGetTheirOwnTraffic() throws IOException {
        long proxy = run("proxy", NODE_IP);
        long exporter = run("exporter", NODE_IP);
        assertThat(served(proxy, exporter, false, NODE_IP, NODE_IP, 80)).isEqualTo("exporter>proxy USE");
        assertThat(served(exporter, proxy, false, "127.0.0.1", "127.0.0.1", 80)).isEqualTo("proxy>exporter USE");
        assertThat(served(system, proxy, false, NODE_IP, NODE_IP, 10250)).isEqualTo("proxy>node1 USE");
    }

    @Test
    void aReusedAddressIsTheSocketsOwnPodsEvenAfterItsCgroupIsGone() throws IOException {
        String uid = list("old", "10.0.1.5");
        long old = cgroup("kubepods/pod" + uid);
        assertThat(served(old, 0, false, "10.0.2.1", "10.0.1.5", 80)).isEqualTo("?>old USE");
        long fresh = run("new", "10.0.1.5");
        Files.delete(root.resolve("kubepods/pod" + uid));
        assertThat(served(fresh, 0, false, "10.0.2.1", "10.0.1.5", 80)).isEqualTo("?>new USE");
        assertThat(served(old, 0, false, "10.0.2.1", "10.0.1.5", 80)).isEqualTo("?>old USE");
    }

    @Test
    void aNewPodAtAnAddressThatTheWatchStillHasAsAnothersIsNoProxyOfThat() throws IOException {
        run("old", "10.0.1.5");
        String uid = list("new", "10.0.1.5");
        Pod fresh = inventory.pod(uid);
        Inventory lagging = Inventory.live();
        inventory.runningPods().stream().filter(pod -> !pod.equals(fresh)).forEach(lagging::put);
        var socket = new Flow.Socket(cgroup("kubepods/pod" + uid + "/app"), 7);
        Address address = fresh.addresses().getFirst();
        Flow toItself = new Flow(Side.SERVER, socket, socket, false, address, address, 80, Protocol.TCP, null, 0);
        Resolver resolver = new Resolver(lagging, tree, "node1");
        tree.step(now);
        resolver.meet(toItself, now);
        lagging.put(fresh);

        assertThat(resolver.name(toItself, now).edgeClass()).isEqualTo(Edge.Class.LOCAL);
    }

    @Test
    void aProbeTakesNoPodsCgroupTheKubeletsNameAndADeclaredPort() throws IOException {
        long api = run("api", "10.0.1.5");
        long impostor = run("impostor", "10.0.1.6");
        assertThat(served(api, system, true, NODE_IP, "10.0.1.5", 8080)).isEqualTo("node1>api PROBE");
        assertThat(served(api, system, true, NODE_IP, "10.0.1.5", 80)).isEqualTo("node1>api USE");
        assertThat(served(api, system, false, NODE_IP, "10.0.1.5", 8080)).isEqualTo("node1>api USE");
        assertThat(served(api, impostor, true, "10.0.1.6", "10.0.1.5", 8080)).isEqualTo("impostor>api USE");
    }

    @Test
    void loopbackIsLocalOnlyWhenTheCallerIsKnownToBeThePod() throws IOException {
        long api = run("api", "10.0.1.5");
        assertThat(served(api, api, false, "::1", "::1", 80)).isEqualTo("api>api LOCAL");
        assertThat(served(api, system, false, "::1", "::1", 80)).isEqualTo("node1>api USE");
        assertThat(served(api, 0, false, "::1", "::1", 80)).isEqualTo("?>api USE");
    }

    private static Flow onLoopbackFrom(long cgroup) {
        Address loopback = Address.parse("127.0.0.1");
        return new Flow(
                Side.CLIENT,
                new Flow.Socket(cgroup, 0),
                Flow.Socket.UNKNOWN,
                false,
                loopback,
                loopback,
                80,
                Protocol.TCP,
                null,
                0);
    }

    @Test
    void theClientsSideOfLoopbackIsKeptOnlyWhereThereAreNoPods() throws IOException {
        Resolver resolver = new Resolver(Inventory.fixed(), tree, "node1");
        tree.step(now);
        assertThat(resolver.isEcho(onLoopbackFrom(system), now)).isFalse();
        long api = run("api", "10.0.1.5");
        tree.step(now.plusSeconds(1));
        assertThat(resolver.isEcho(onLoopbackFrom(api), now)).isTrue();
    }

    @Test
    void aPodWhoseCgroupIsNotObservedIsNotVouchedFor() throws IOException {
        run("inside", "10.0.1.5");
        list("outside", "10.0.1.6");
        tree.step(now);
        assertThat(LocalPods.of(inventory, tree, "node1", null))
                .hasSize(2)
                .allMatch(pod -> pod.unseenBecause().isEmpty() == pod.name().equals("inside"));
    }
}
