package dev.ebb.cli.topology;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.bpf.Probe;
import dev.ebb.cli.topology.KernelCluster.Member;
import dev.ebb.cli.topology.KernelCluster.Names;
import dev.ebb.cli.topology.KernelCluster.Observation;
import dev.ebb.common.Counts;
import dev.ebb.harness.NeedsKernel;
import dev.ebb.testbed.Connection;
import dev.ebb.testbed.Dial;
import dev.ebb.testbed.Host;
import dev.ebb.testbed.Listener;
import dev.ebb.testbed.UdpSocket;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Protocol;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Draws who calls whom, and by which way, and holds the map to the traffic that was sent. {@code -Debb.topologies=N} draws more.
 */
@NeedsKernel
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class TopologyPropertyTest {
    private static final int SERVERS_IN_A_ROUND = 8;

    /** How a call gets to its server. */
    enum Way {
        DIRECT,
        DIRECT_IPV6,
        /** Between addresses that no object declares. */
        SECOND_NETWORK,
        SERVICE,
        /** Destination NAT and source NAT on a node. */
        NODE_PORT,
        /** Destination NAT from an address that no object declares. */
        UNDECLARED_ADDRESS,
        /** Source NAT to such an address. */
        UNDECLARED_SOURCE,
        /** Both, on a host outside the cluster. */
        GATEWAY
    }

    private static final Set<Way> UNDECLARED_NAT = Set.of(Way.UNDECLARED_ADDRESS, Way.UNDECLARED_SOURCE, Way.GATEWAY);

    enum Manner {
        SHORT_CONNECTIONS,
        OLDER_CONNECTION,
        OLDER_THAN_ITS_LISTENERS_END,
        QUERIES,
        ANSWERS_FROM_NEW_SOCKETS
    }

    private record Route(Member client, Member server, Way way, Manner manner, int clientPort, int port, Host via) {}

    private record Calls(Route route, Runnable send) {}

    private record EdgeId(String client, String server, int port, Protocol protocol) {}

    private KernelCluster cluster;
    private final List<Member> members = new ArrayList<>();
    private Host gateway;

    @BeforeAll
    void build(@TempDir Path directory) {
        cluster = new KernelCluster(directory);
        for (String node : KernelCluster.NODES) {
            members.add(cluster.pod("web-" + node, node));
            members.add(cluster.pod("api-" + node, node));
            members.add(cluster.hostNetworkPod("daemon-" + node, node));
        }
        members.add(cluster.outsider("outsider"));
        gateway = cluster.testbed().outsider("gateway");
        for (Member member : members) {
            member.host().run("ip", "address", "add", second(member).getHostAddress() + "/24", "dev", "eth0");
            // Fixed ports are drawn from all ranges, and must not meet one that the kernel has picked.
            member.host().run("sysctl", "-qw", "net.ipv4.ip_local_port_range=42000 44999");
        }
        for (Host router : List.of(gateway, cluster.node("node1"), cluster.node("node2"))) {
            router.run("sysctl", "-qw", "net.ipv4.ip_forward=1");
        }
    }

    @AfterAll
    void remove() {
        cluster.close();
    }

    private static InetAddress second(Member member) {
        return InetAddress.ofLiteral(member.host().ipv4().getHostAddress().replace("10.77.", "10.78."));
    }

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("ebb.topologies", 6));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void theMapIsTheTrafficThatWasSent(int seed) {
        Round round = new Round(seed);
        try {
            round.draw();
            try (var observation = cluster
            .new Observation(
                    seed % 2 == 0 ? Names.WATCH : Names.FILE, round.services.toString(), Probe.Settings.DEFAULT)) {
                for (Calls calls : round.traffic) {
                    calls.send.run();
                    // Of each report, only the first and the last fingerprint of an edge can show NAT that nothing
                    // declares.
                    if (UNDECLARED_NAT.contains(calls.route.way) || round.random.nextInt(4) == 0) {
                        observation.step();
                    }
                }
                List<String> expected = round.sent.entrySet().stream()
                        .map(each -> KernelCluster.text(
                                each.getKey().client,
                                each.getKey().server,
                                each.getKey().port,
                                each.getKey().protocol,
                                Edge.Class.USE,
                                each.getValue()))
                        .toList();
                observation.until(() -> assertThat(observation.edges())
                        .as(round.routes.stream().map(Route::toString).collect(Collectors.joining("\n")))
                        .containsExactlyInAnyOrderElementsOf(expected));
            }
        } finally {
            round.cleanUp.reversed().forEach(Runnable::run);
            Stream.concat(members.stream().map(Member::host), Stream.of(gateway))
                    .forEach(host -> host.run("nft", "flush ruleset"));
        }
    }

    private final class Round {
        final Random random;
        final List<Route> routes = new ArrayList<>();
        final List<Calls> traffic = new ArrayList<>();
        final List<Runnable> cleanUp = new ArrayList<>();
        final Map<EdgeId, Counts> sent = new HashMap<>();
        final StringBuilder services = new StringBuilder();

        /** Counts the ports that were drawn. Connection tracking remembers those of the last few rounds. */
        private int ports;

        Round(int seed) {
            random = new Random(new SplittableRandom(seed).nextLong());
            ports = seed * 40;
        }

        private <T> T oneOf(List<T> choices) {
            return choices.get(random.nextInt(choices.size()));
        }

        private int port() {
            int n = ports++;
            return oneOf(List.of(600 + n % 400, 2_000 + n % 2_000, 33_000 + n % 2_000, 50_000 + n % 2_000));
        }

        void draw() {
            for (int i = 0; i < SERVERS_IN_A_ROUND; i++) {
                Member server = oneOf(members);
                Manner manner = oneOf(List.of(Manner.values()));
                int port = port();
                List<Route> toServer = Stream.generate(() -> route(server, manner, port))
                        .limit(1 + random.nextInt(2))
                        .toList();
                routes.addAll(toServer);
                serve(server, manner, port, toServer);
            }
            Collections.shuffle(traffic, random);
        }

        private Route route(Member server, Manner manner, int port) {
            int clientPort = port();
            while (true) {
                // With no listener left, only the ports can tell.
                boolean higher = manner == Manner.OLDER_THAN_ITS_LISTENERS_END && clientPort < port;
                Route route = new Route(
                        oneOf(members),
                        server,
                        oneOf(List.of(Way.values())),
                        manner,
                        higher ? clientPort % 5_000 + 55_000 : clientPort,
                        port,
                        cluster.node(oneOf(KernelCluster.NODES)));
                if (isPossible(route)) {
                    return route;
                }
            }
        }

        private boolean isPossible(Route route) {
            Member client = route.client;
            Member server = route.server;
            if (client.equals(server)) {
                return false;
            }
            boolean plainServer = !server.isOutside() && !server.hostNetwork();
            boolean newSockets = route.manner == Manner.ANSWERS_FROM_NEW_SOCKETS;
            boolean noListener = route.manner == Manner.OLDER_THAN_ITS_LISTENERS_END;
            if (noListener && client.isOutside()) {
                return false;
            }
            return switch (route.way) {
                case DIRECT -> true;
                case DIRECT_IPV6, SECOND_NETWORK -> !client.isOutside() && !server.isOutside();
                case SERVICE -> plainServer && !client.isOutside();
                case NODE_PORT ->
                    plainServer
                            && !newSockets
                            && !route.via.ipv4().equals(client.host().ipv4());
                case UNDECLARED_ADDRESS, UNDECLARED_SOURCE ->
                    plainServer && !client.isOutside() && !newSockets && !noListener;
                // A datagram's fingerprint is too short to be trusted through both.
                case GATEWAY -> plainServer && protocol(route.manner) == Protocol.TCP && !noListener;
            };
        }

        private static Protocol protocol(Manner manner) {
            return manner == Manner.QUERIES || manner == Manner.ANSWERS_FROM_NEW_SOCKETS ? Protocol.UDP : Protocol.TCP;
        }

        private void serve(Member server, Manner manner, int port, List<Route> toServer) {
            if (protocol(manner) == Protocol.UDP) {
                UdpSocket socket = server.actor().udpDualStack(port);
                cleanUp.add(socket::close);
                toServer.forEach(route -> query(route, lay(route), socket));
                return;
            }
            Listener listener = server.actor().listenDualStack(port);
            toServer.forEach(route -> connect(route, lay(route), listener));
            if (manner == Manner.OLDER_THAN_ITS_LISTENERS_END) {
                listener.close();
            } else {
                cleanUp.add(listener::close);
            }
        }

        /** Sets up the way, and returns what the client dials. */
        private InetSocketAddress lay(Route route) {
            Host server = route.server.host();
            Host client = route.client.host();
            String protocol = protocol(route.manner).name().toLowerCase(Locale.ROOT);
            int front = 30_000 + ports++ % 2_000;
            String dnat = "%s dport %d dnat ip to %s:%d"
                    .formatted(protocol, front, server.ipv4().getHostAddress(), route.port);
            InetAddress virtual = InetAddress.ofLiteral("10.77.0." + (100 + ports % 150));
            if (route.way == Way.SERVICE || route.way == Way.NODE_PORT) {
                services.append(
                        "\n---\n{kind: Service, metadata: {name: s%1$d, namespace: shop}, spec: {clusterIP: %2$s, selector: {%3$s}, ports: [{port: %1$d, nodePort: %1$d, targetPort: %4$d, protocol: %5$s}]}}"
                                .formatted(
                                        front,
                                        virtual.getHostAddress(),
                                        random.nextBoolean() ? "app: " + route.server.name() : "host: 'false'",
                                        route.port,
                                        protocol(route.manner)));
            }
            return switch (route.way) {
                case DIRECT -> server.ipv4(route.port);
                case DIRECT_IPV6 -> server.ipv6(route.port);
                case SECOND_NETWORK -> new InetSocketAddress(second(route.server), route.port);
                case SERVICE, UNDECLARED_ADDRESS -> {
                    KernelCluster.nat(client, "output", dnat);
                    yield new InetSocketAddress(virtual, front);
                }
                case UNDECLARED_SOURCE -> {
                    KernelCluster.nat(
                            client,
                            "postrouting",
                            "ip daddr %s %s sport %d snat ip to %s"
                                    .formatted(
                                            server.ipv4().getHostAddress(),
                                            protocol,
                                            route.clientPort,
                                            second(route.client).getHostAddress()));
                    yield server.ipv4(route.port);
                }
                case NODE_PORT, GATEWAY -> {
                    Host router = route.way == Way.GATEWAY ? gateway : route.via;
                    KernelCluster.nat(router, "prerouting", dnat);
                    KernelCluster.nat(
                            router,
                            "postrouting",
                            "ct status dnat meta l4proto %s ct original proto-dst %d masquerade"
                                    .formatted(protocol, front));
                    yield router.ipv4(front);
                }
            };
        }

        private void later(Route route, Runnable send) {
            traffic.add(new Calls(route, send));
        }

        private void count(Route route, Counts counts) {
            String client = !route.client.isOutside()
                    ? route.client.name()
                    : route.way == Way.NODE_PORT
                            ? route.via.name()
                            : route.way == Way.GATEWAY ? gateway.ipv4().getHostAddress() : route.client.name();
            sent.merge(
                    new EdgeId(client, route.server.name(), route.port, protocol(route.manner)), counts, Counts::plus);
        }

        private static InetSocketAddress source(Route route, InetSocketAddress dialled) {
            return new InetSocketAddress(
                    InetAddress.ofLiteral(dialled.getAddress() instanceof Inet6Address ? "::" : "0.0.0.0"),
                    route.clientPort);
        }

        private void connect(Route route, InetSocketAddress dialled, Listener listener) {
            int request = 1 + random.nextInt(3_000);
            int reply = 1 + random.nextInt(3_000);
            Dial dial = Dial.to(dialled).from(source(route, dialled));
            if (route.manner == Manner.SHORT_CONNECTIONS) {
                long times = route.way == Way.UNDECLARED_SOURCE ? 1 : 1L + random.nextInt(3);
                later(route, () -> {
                    for (long i = 0; i < times; i++) {
                        try (Connection near = route.client.actor().connect(i == 0 ? dial : Dial.to(dialled));
                                Connection far = listener.accept()) {
                            near.sendTo(far, request);
                            far.sendTo(near, reply);
                        }
                    }
                });
                count(route, new Counts(times, 0, 0, times * request, times * reply));
                return;
            }
            Connection near = route.client.actor().connect(dial);
            Connection far = listener.accept();
            cleanUp.addAll(List.of(near::close, far::reset));
            List<Runnable> turns = Arrays.asList(() -> near.sendTo(far, request), () -> far.sendTo(near, reply));
            Collections.shuffle(turns, random);
            later(route, () -> turns.forEach(Runnable::run));
            count(route, new Counts(0, 0, 1, request, reply));
        }

        private void query(Route route, InetSocketAddress dialled, UdpSocket server) {
            int request = 1 + random.nextInt(1_000);
            int reply = 1 + random.nextInt(1_000);
            long times = 1L + random.nextInt(3);
            boolean newSockets = route.manner == Manner.ANSWERS_FROM_NEW_SOCKETS;
            later(route, () -> {
                for (long i = 0; i < times; i++) {
                    try (UdpSocket client = route.client.actor().udp(source(route, dialled))) {
                        client.sendTo(dialled, request);
                        InetSocketAddress asker = server.receive().sender();
                        if (newSockets) {
                            try (UdpSocket transfer = route.server.actor().udpDualStack(0)) {
                                transfer.sendTo(asker, reply);
                                client.sendTo(client.receive().sender(), request);
                                transfer.receive();
                            }
                        } else {
                            server.sendTo(asker, reply);
                            client.receive();
                        }
                    }
                }
            });
            count(route, new Counts(0, 0, 0, (newSockets ? 2 : 1) * times * request, times * reply));
        }
    }
}
