package dev.ebb.cli.topology;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.base.Suppliers;
import dev.ebb.agent.Agent;
import dev.ebb.agent.kernel.KernelObserver;
import dev.ebb.bpf.Probe;
import dev.ebb.common.Counts;
import dev.ebb.common.SteadyClock;
import dev.ebb.common.Times;
import dev.ebb.controller.Controller;
import dev.ebb.controller.ReportStream;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.read.ClusterFile;
import dev.ebb.testbed.Actor;
import dev.ebb.testbed.Host;
import dev.ebb.testbed.Testbed;
import dev.ebb.v1.Edge;
import dev.ebb.v1.GetIdlenessRequest;
import dev.ebb.v1.GetMapRequest;
import dev.ebb.v1.Idleness;
import dev.ebb.v1.Protocol;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.Assertions;

/** Two nodes on the real kernel, each with its own probe and agent, and one controller. Hosts of a testbed stand for the nodes and pods. */
final class KernelCluster implements AutoCloseable {
    static final List<String> NODES = List.of("node1", "node2");

    /** Where the agents' and the controller's names come from. */
    enum Names {
        /** Each agent knows only its own node and pods. */
        WATCH,
        /** All have the same cluster file. */
        FILE
    }

    /** A pod, or a host outside the cluster, which has no node. */
    record Member(String name, Host host, String node, boolean hostNetwork, Supplier<Actor> process) {
        Member(String name, Host host, String node, boolean hostNetwork) {
            this(name, host, node, hostNetwork, Suppliers.memoize(host::actor));
        }

        Actor actor() {
            return process.get();
        }

        boolean isOutside() {
            return node.isEmpty();
        }

        @Override
        public String toString() {
            return name;
        }
    }

    private final Testbed testbed = Testbed.create();
    private final Path directory;
    private final Map<String, Host> nodes = new HashMap<>();
    private final List<String> uids = new ArrayList<>();
    private final StringBuilder objects = new StringBuilder();

    KernelCluster(Path directory) {
        this.directory = directory;
        for (String name : NODES) {
            Host node = testbed.host(name, name + "/system.slice");
            nodes.put(name, node);
            declare(
                    "{kind: Node, metadata: {name: %s}, status: {addresses: [{type: InternalIP, address: %s}, {type: InternalIP, address: '%s'}]}}"
                            .formatted(
                                    name,
                                    node.ipv4().getHostAddress(),
                                    node.ipv6().getHostAddress()));
        }
    }

    Testbed testbed() {
        return testbed;
    }

    Host node(String name) {
        return nodes.get(name);
    }

    Member pod(String name, String node) {
        return pod(name, node, "");
    }

    /** A pod of a Deployment of its own name. {@code spec} is more of its spec. */
    Member pod(String name, String node, String spec) {
        return declare(new Member(name, testbed.host(name, cgroup(node)), node, false), spec, true);
    }

    /** As while its postStart hook runs. */
    Member podWithNoPublishedAddress(String name, String node) {
        return declare(new Member(name, testbed.host(name, cgroup(node)), node, false), "", false);
    }

    Member hostNetworkPod(String name, String node) {
        return declare(new Member(name, node(node).inCgroup(cgroup(node)), node, true), "hostNetwork: true", true);
    }

    Member outsider(String name) {
        Host host = testbed.outsider(name);
        return new Member(host.ipv4().getHostAddress(), host, "", false);
    }

    private String cgroup(String node) {
        uids.add(UUID.randomUUID().toString());
        return node + "/pod" + uids.getLast() + "/app";
    }

    private Member declare(Member pod, String spec, boolean published) {
        String addresses = "{ip: %s}, {ip: '%s'}"
                .formatted(pod.host.ipv4().getHostAddress(), pod.host.ipv6().getHostAddress());
        declare("""
            kind: Pod
            metadata:
              {name: %1$s-1, namespace: shop, uid: %2$s, labels: {app: %1$s, host: '%3$s'}, ownerReferences: [{kind: Deployment, name: %1$s}]}
            spec: {nodeName: %4$s, %5$s}
            status: {podIPs: [%6$s]}
            """.formatted(pod.name, uids.getLast(), pod.hostNetwork, pod.node, spec, published ? addresses : ""));
        return pod;
    }

    void declare(String yaml) {
        objects.append("\n---\n").append(yaml);
    }

    /** Adds one rule to a chain of a host's NAT table. */
    static void nat(Host host, String hook, String rule) {
        host.run(
                "nft",
                "add table inet t; add chain inet t %1$s { type nat hook %1$s priority %2$d; }; add rule inet t %1$s %3$s"
                        .formatted(hook, hook.equals("postrouting") ? 100 : -100, rule));
    }

    Path file(String moreObjects) {
        try {
            return Files.writeString(directory.resolve("cluster.yaml"), objects + moreObjects);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Observation observe(Names names) {
        return new Observation(names, "", Probe.Settings.DEFAULT);
    }

    /** The probes, from the moment at which it is made. */
    final class Observation implements AutoCloseable {
        private record Link(KernelObserver observer, Agent.Feed feed, ReportStream ingest) {}

        private final List<Link> links = new ArrayList<>();
        private final Controller controller;

        Observation(Names names, String moreObjects, Probe.Settings settings) {
            Inventory file = ClusterFile.read(List.of(file(moreObjects)), Assertions::fail);
            controller = new Controller(
                    names == Names.FILE ? file : watched(file, ""), new SteadyClock(), Controller.Settings.DEFAULT);
            for (String node : NODES) {
                Path cgroup = testbed.cgroup().resolve(node);
                var observer = new KernelObserver(
                        Probe.attach(cgroup, settings),
                        cgroup,
                        Path.of("/proc"),
                        node,
                        names == Names.FILE ? file : watched(file, node));
                links.add(new Link(
                        observer,
                        observer.agent().feed(),
                        controller.ingest(observer.agent().hello())));
            }
        }

        /** What an agent's watch would hold or, with no node, the controller's. */
        private Inventory watched(Inventory file, String node) {
            Inventory live = Inventory.live();
            file.liveNodes().values().stream()
                    .filter(each -> node.isEmpty() || each.name().equals(node))
                    .forEach(live::put);
            uids.stream()
                    .map(file::pod)
                    .filter(pod -> node.isEmpty() || pod.node().equals(node))
                    .forEach(live::put);
            file.services().stream().filter(_ -> node.isEmpty()).forEach(live::put);
            live.markSynced();
            return live;
        }

        /** The agents take turns at being the first. */
        void step() {
            Collections.reverse(links);
            for (Link link : links) {
                link.observer.step();
                link.feed.accept(link.ingest.response());
                link.feed.drain(link.ingest::accept);
                controller.step();
            }
        }

        List<String> edges() {
            return KernelCluster.edges(controller);
        }

        void awaitEdges(String... expected) {
            until(() -> assertThat(edges()).containsExactlyInAnyOrder(expected));
        }

        Idleness idleness(String workload, Duration window) {
            var request = GetIdlenessRequest.newBuilder()
                    .setIdleAfter(Times.proto(window))
                    .build();
            return controller.mapQueries().getIdleness(request).getWorkloadsList().stream()
                    .filter(each -> each.getName().equals(workload))
                    .findFirst()
                    .orElseThrow();
        }

        void until(ThrowingRunnable assertion) {
            await().pollInSameThread()
                    .pollDelay(Duration.ZERO)
                    .pollInterval(Duration.ofMillis(50))
                    .atMost(Duration.ofSeconds(20))
                    .untilAsserted(() -> {
                        step();
                        assertion.run();
                    });
        }

        @Override
        public void close() {
            links.forEach(link -> link.observer.close());
        }
    }

    /** Each like {@code web>api:80/TCP USE 3/0/1 30/60}: connections, failed and open, then bytes. */
    static List<String> edges(Controller controller) {
        return controller.mapQueries().getMap(GetMapRequest.getDefaultInstance()).getEdgesList().stream()
                .map(edge -> text(
                        edge.getClient().getName(),
                        edge.getServer().getName(),
                        edge.getPort(),
                        edge.getProtocol(),
                        edge.getClass_(),
                        new Counts(
                                edge.getConnections(),
                                edge.getFailed(),
                                edge.getOpen(),
                                edge.getBytesToServer(),
                                edge.getBytesToClient())))
                .toList();
    }

    static String text(String client, String server, int port, Protocol protocol, Edge.Class edgeClass, Counts counts) {
        return "%s>%s:%d/%s %s %d/%d/%d %d/%d"
                .formatted(
                        client,
                        server,
                        port,
                        protocol,
                        edgeClass,
                        counts.connections(),
                        counts.failed(),
                        counts.open(),
                        counts.bytesToServer(),
                        counts.bytesToClient());
    }

    @Override
    public void close() {
        testbed.close();
    }
}
