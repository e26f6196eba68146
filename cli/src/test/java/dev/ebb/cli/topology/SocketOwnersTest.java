package dev.ebb.cli.topology;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.cli.topology.KernelCluster.Member;
import dev.ebb.cli.topology.KernelCluster.Names;
import dev.ebb.cli.topology.KernelCluster.Observation;
import dev.ebb.harness.NeedsKernel;
import dev.ebb.testbed.Actor;
import dev.ebb.testbed.Dial;
import dev.ebb.testbed.Exchange;
import dev.ebb.testbed.Host;
import dev.ebb.v1.Idleness;
import dev.ebb.v1.Idleness.State;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Traffic whose socket was made by another than the pod that it is for. */
@NeedsKernel
class SocketOwnersTest {
    private static final Exchange EXCHANGE = Exchange.clientCloses(10, 20);
    private static final Duration WINDOW = Duration.ofSeconds(1);
    private static final InetAddress LOOPBACK = InetAddress.ofLiteral("127.0.0.1");
    private static final String PRIVILEGED = "containers: [{name: dockerd, securityContext: {privileged: true}}]";

    @AutoClose
    private KernelCluster cluster;

    @BeforeEach
    void build(@TempDir Path directory) {
        cluster = new KernelCluster(directory);
    }

    /** As Docker in Docker starts one: in a cgroup beside the pods', behind a port that its pod publishes. */
    private Host containerOf(Member pod) {
        Host inner = cluster.testbed().host("inner", pod.node() + "/docker/inner");
        pod.host().run("sysctl", "-qw", "net.ipv4.ip_forward=1");
        KernelCluster.nat(
                pod.host(),
                "prerouting",
                "tcp dport 8080 dnat ip to " + inner.ipv4().getHostAddress() + ":80");
        inner.run(
                "ip",
                "route",
                "add",
                "10.77.0.0/25",
                "via",
                pod.host().ipv4().getHostAddress(),
                "onlink",
                "dev",
                "eth0");
        pod.host().run("sysctl", "-qw", "net.ipv4.conf.all.send_redirects=0", "net.ipv4.conf.eth0.send_redirects=0");
        return inner;
    }

    /** Calls until a pod that nobody calls is idle, and returns the state of the one that is called. */
    private static Idleness whileCalling(Observation observation, Runnable call, String called) {
        observation.until(() -> {
            call.run();
            observation.step();
            assertThat(observation.idleness("unused", WINDOW).getState()).isEqualTo(State.IDLE);
        });
        return observation.idleness(called, WINDOW);
    }

    @ParameterizedTest
    @EnumSource
    void aPodWhoseOwnContainerIsCalledIsUnknownAndItsNeighboursAreNot(Names names) {
        Member workspace = cluster.pod("workspace", "node1", PRIVILEGED);
        cluster.pod("unused", "node1");
        cluster.pod("elsewhere", "node2", PRIVILEGED);
        Host inner = containerOf(workspace);
        inner.actor().listen(80).serve(EXCHANGE);
        Actor user = cluster.outsider("user").actor();

        try (Observation observation = cluster.observe(names)) {
            Idleness idleness =
                    whileCalling(observation, () -> user.call(workspace.host().ipv4(8080), EXCHANGE, 1), "workspace");

            assertThat(idleness.getState()).isEqualTo(State.UNKNOWN);
            assertThat(idleness.getReason())
                    .contains("containers of its own", inner.ipv4().getHostAddress());
            observation.until(
                    () -> assertThat(observation.idleness("elsewhere", WINDOW).getState())
                            .isEqualTo(State.IDLE));
        }
    }

    @ParameterizedTest
    @EnumSource
    void whatSuchAContainerExchangesWithOtherPodsIsItsPods(Names names) {
        Member workspace = cluster.pod("workspace", "node1", PRIVILEGED);
        Member web = cluster.pod("web", "node2");
        Actor inner = containerOf(workspace).actor();
        KernelCluster.nat(workspace.host(), "postrouting", "tcp dport 5432 masquerade");
        inner.listen(80).serve(EXCHANGE);
        web.actor().listen(5432).serve(EXCHANGE);

        try (Observation observation = cluster.observe(names)) {
            web.actor().call(workspace.host().ipv4(8080), EXCHANGE, 3);
            inner.call(web.host().ipv4(5432), EXCHANGE, 2);

            observation.awaitEdges("web>workspace:8080/TCP USE 3/0/0 30/60", "workspace>web:5432/TCP USE 2/0/0 20/40");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aContainerInItsPodsOwnNetworkIsThatPodAlsoToAPortForward(Names names) {
        Member workspace = cluster.pod("workspace", "node1", PRIVILEGED);
        Member db = cluster.pod("db", "node1");
        cluster.pod("unused", "node1");
        Actor inner = workspace.host().inCgroup("node1/docker/inner").actor();
        Actor runtime = workspace.host().inCgroup("node1/containerd").actor();
        inner.listen(80).serve(EXCHANGE);
        db.actor().listen(5432).serve(EXCHANGE);

        try (Observation observation = cluster.observe(names)) {
            db.actor().call(workspace.host().ipv4(80), EXCHANGE, 1);
            inner.call(db.host().ipv4(5432), EXCHANGE, 2);
            observation.awaitEdges("db>workspace:80/TCP USE 1/0/0 10/20", "workspace>db:5432/TCP USE 2/0/0 20/40");
            observation.until(
                    () -> assertThat(observation.idleness("workspace", WINDOW).getState())
                            .isEqualTo(State.IDLE));

            Runnable portForward = () -> runtime.call(new InetSocketAddress(LOOPBACK, 80), EXCHANGE, 1);
            assertThat(whileCalling(observation, portForward, "workspace").getState())
                    .isEqualTo(State.ACTIVE);
        }
    }

    /** As Istio's ztunnel does: one pod's process has sockets in each pod's namespace, and calls on from its caller's address. */
    @ParameterizedTest
    @EnumSource
    void aNodeProxysSocketsAreThoseOfThePodThatTheyAreIn(Names names) {
        Member web = cluster.pod("web", "node1");
        Member api = cluster.pod("api", "node1");
        String proxys = cluster.testbed()
                .cgroup()
                .relativize(cluster.pod("ztunnel", "node1").host().cgroup())
                .toString();
        Actor inWeb = web.host().inCgroup(proxys).actor();
        Actor inApi = api.host().inCgroup(proxys).actor();
        KernelCluster.nat(web.host(), "output", "tcp dport 8080 redirect to 15001");
        inWeb.listen(15001).serve(EXCHANGE);
        inApi.listen(15008).serve(EXCHANGE);
        api.actor().listen(8080).serve(EXCHANGE);

        try (Observation observation = cluster.observe(names)) {
            web.actor().call(api.host().ipv4(8080), EXCHANGE, 2);
            inWeb.call(api.host().ipv4(15008), EXCHANGE, 2);
            observation.awaitEdges("web>web:15001/TCP LOCAL 2/0/0 20/40", "web>api:15008/TCP USE 2/0/0 20/40");
            api.host().run("ip", "route", "add", "local", web.host().ipv4().getHostAddress(), "dev", "lo");
            inApi.call(Dial.to(api.host().ipv4(8080)).from(web.host().ipv4()), EXCHANGE, 2);

            observation.awaitEdges(
                    "web>web:15001/TCP LOCAL 2/0/0 20/40",
                    "web>api:15008/TCP USE 2/0/0 20/40",
                    "api>api:8080/TCP LOCAL 2/0/0 20/40");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aNodeLocalCacheIsTheOneOnTheCallersNodeAlsoAtAServicesAddress(Names names) {
        cluster.pod("coredns", "node2");
        cluster.declare(
                "{kind: Service, metadata: {name: dns, namespace: shop}, spec: {clusterIP: 10.96.0.10, selector: {app: coredns}, ports: [{port: 53, protocol: UDP}]}}");
        List<Runnable> queries = new ArrayList<>();
        for (String node : KernelCluster.NODES) {
            Member cache = cluster.hostNetworkPod("cache-" + node, node);
            Member web = cluster.pod("web-" + node, node);
            for (String address : List.of("169.254.20.10", "10.96.0.10")) {
                var listening = new InetSocketAddress(InetAddress.ofLiteral(address), 53);
                cache.host().run("ip", "address", "add", address, "dev", "lo");
                web.host()
                        .run(
                                "ip",
                                "route",
                                "add",
                                address,
                                "via",
                                cache.host().ipv4().getHostAddress());
                cache.actor().udp(listening).serve(20);
                queries.add(() -> web.actor().query(listening, 10, 5));
            }
        }

        try (Observation observation = cluster.observe(names)) {
            queries.forEach(Runnable::run);

            observation.awaitEdges(
                    "web-node1>cache-node1:53/UDP USE 0/0/0 100/200", "web-node2>cache-node2:53/UDP USE 0/0/0 100/200");
        }
    }

    /** As Linkerd's rules do, which leave the kubelet's calls no way past the proxy. */
    @ParameterizedTest
    @EnumSource
    void aProbeThatIsRedirectedToASidecarIsOneProbe(Names names) {
        Member api = cluster.pod(
                "api",
                "node1",
                "containers: [{name: app, livenessProbe: {httpGet: {port: 8080}}}, {name: linkerd-proxy, ports: [{containerPort: 4143}]}]");
        KernelCluster.nat(api.host(), "prerouting", "tcp dport 8080 redirect to 4143");
        api.actor().listen(4143).serve(EXCHANGE);
        Actor node = cluster.node("node1").actor();

        try (Observation observation = cluster.observe(names)) {
            node.as("kubelet").call(api.host().ipv4(8080), EXCHANGE, 3);
            node.call(api.host().ipv4(8080), EXCHANGE, 1);

            observation.awaitEdges("node1>api:4143/TCP PROBE 3/0/0 30/60", "node1>api:4143/TCP USE 1/0/0 10/20");
        }
    }

    /** Under IPVS a Service's address is each node's own, so a call from the node goes from that address to itself. */
    @ParameterizedTest
    @EnumSource
    void aCallFromAServicesAddressToItselfIsNoLoopback(Names names) {
        Member daemon = cluster.hostNetworkPod("daemon", "node1");
        Member api = cluster.pod("api", "node2");
        cluster.declare(
                "{kind: Service, metadata: {name: api, namespace: shop}, spec: {clusterIP: 10.96.0.7, selector: {app: api}, ports: [{port: 80, targetPort: 8080}]}}");
        daemon.host().run("ip", "address", "add", "10.96.0.7", "dev", "lo");
        KernelCluster.nat(
                daemon.host(),
                "output",
                "tcp dport 80 dnat ip to " + api.host().ipv4().getHostAddress() + ":8080");
        KernelCluster.nat(daemon.host(), "postrouting", "tcp dport 8080 masquerade");
        api.actor().listen(8080).serve(EXCHANGE);

        try (Observation observation = cluster.observe(names)) {
            daemon.actor().call(api.host().ipv4(8080), EXCHANGE, 1);
            daemon.actor().call(new InetSocketAddress(InetAddress.ofLiteral("10.96.0.7"), 80), EXCHANGE, 3);

            observation.awaitEdges("daemon>api:8080/TCP USE 4/0/0 40/80");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aPodWithNoPublishedAddressCallsOnceAndIsCalledOnce(Names names) {
        Member hooked = cluster.podWithNoPublishedAddress("hooked", "node2");
        Member shelf = cluster.pod("shelf", "node1");
        cluster.declare(
                "{kind: Service, metadata: {name: shelf, namespace: shop}, spec: {clusterIP: 10.77.0.200, selector: {app: shelf}, ports: [{port: 80, targetPort: 8080}]}}");
        KernelCluster.nat(
                hooked.host(),
                "output",
                "tcp dport 80 dnat ip to " + shelf.host().ipv4().getHostAddress() + ":8080");
        shelf.actor().listen(8080).serve(EXCHANGE);
        hooked.actor().listen(7000).serve(EXCHANGE);

        try (Observation observation = cluster.observe(names)) {
            hooked.actor().call(new InetSocketAddress(InetAddress.ofLiteral("10.77.0.200"), 80), EXCHANGE, 5);
            shelf.actor().call(hooked.host().ipv4(7000), EXCHANGE, 1);

            observation.awaitEdges("hooked>shelf:8080/TCP USE 5/0/0 50/100", "shelf>hooked:7000/TCP USE 1/0/0 10/20");
        }
    }
}
