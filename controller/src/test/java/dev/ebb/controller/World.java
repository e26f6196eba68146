package dev.ebb.controller;

import dev.ebb.common.Address;
import dev.ebb.common.Peers;
import dev.ebb.common.ResourceRequests;
import dev.ebb.common.Times;
import dev.ebb.inventory.Container;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Lifetime;
import dev.ebb.inventory.Node;
import dev.ebb.inventory.Pod;
import dev.ebb.inventory.PodPlacement;
import dev.ebb.inventory.PodRole;
import dev.ebb.inventory.Service;
import dev.ebb.v1.Edge;
import dev.ebb.v1.EdgeReport;
import dev.ebb.v1.GetActivityRequest;
import dev.ebb.v1.GetIdlenessRequest;
import dev.ebb.v1.GetMapRequest;
import dev.ebb.v1.GetMapResponse;
import dev.ebb.v1.Heartbeat;
import dev.ebb.v1.Hello;
import dev.ebb.v1.Idleness;
import dev.ebb.v1.Peer;
import dev.ebb.v1.PodReport;
import dev.ebb.v1.Protocol;
import dev.ebb.v1.ReportRequest;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A controller on a stepped clock, with a cluster and agents that a test scripts. */
public final class World implements InstantSource {
    static final Instant START = Instant.parse("2026-01-05T10:00:00Z");
    static final Duration WINDOW = Duration.ofMinutes(1);

    public final Inventory inventory = Inventory.live();
    public final List<FakeAgent> agents = new ArrayList<>();
    public Instant now = START;
    public Controller controller;
    private int runs;

    public World() {
        this(Controller.Settings.DEFAULT);
    }

    World(Controller.Settings settings) {
        inventory.markSynced();
        controller = new Controller(inventory, this, settings);
        for (int i = 1; i <= 2; i++) {
            inventory.put(new Node(
                    "uid-node" + i, "node" + i, List.of(Address.parse("192.0.2." + i)), Lifetime.since(Instant.EPOCH)));
        }
    }

    @Override
    public Instant instant() {
        return now;
    }

    static Peer workload(String name) {
        return Peers.of("apps", "Deployment", "shop", name);
    }

    /** A pod named like {@code web-1}, which starts now. It serves probes on 8080 and metrics on 9090. */
    public Pod pod(String name, String node, String address) {
        return pod(name, node, address, now, "");
    }

    public Pod pod(String name, String node, String address, Instant readySince, String unseenBecause) {
        String app = name.substring(0, name.lastIndexOf('-'));
        Pod pod = new Pod(
                name,
                "shop",
                name,
                node,
                workload(app),
                List.of(Address.parse(address)),
                address.startsWith("192.0.2."),
                Map.of("app", app, "tier", "any"),
                List.of(),
                Set.of(8080),
                Set.of(9090),
                app.equals("prometheus"),
                readySince,
                unseenBecause,
                inventory.pod(name) instanceof Pod known ? known.life() : Lifetime.since(now));
        inventory.put(pod);
        return pod;
    }

    public Pod withContainer(Pod plain, Container container) {
        Pod pod = new Pod(
                plain.uid(),
                plain.namespace(),
                plain.name(),
                plain.node(),
                plain.workload(),
                plain.addresses(),
                false,
                plain.labels(),
                List.of(),
                Set.of(),
                Set.of(),
                false,
                now,
                "",
                plain.life(),
                ResourceRequests.NONE,
                PodRole.NONE,
                List.of(container),
                false,
                PodPlacement.ANYWHERE);
        inventory.put(pod);
        return pod;
    }

    /** A Service whose port 80 leads to 8080. */
    public void service(String name, String address, String label, String value) {
        inventory.put(new Service(
                "uid-" + name,
                "shop",
                name,
                List.of(Address.parse(address)),
                false,
                Map.of(label, value),
                List.of(new Service.Port("", 80, Protocol.TCP, "", 8080, 30080)),
                List.of(),
                Lifetime.since(Instant.EPOCH)));
    }

    public FakeAgent agent(String node) {
        FakeAgent agent = new FakeAgent(node);
        agents.add(agent);
        return agent;
    }

    /** Lets time pass, with a heartbeat from each agent that runs and a step of the controller every second. */
    public void pass(int seconds) {
        for (int i = 0; i < seconds; i++) {
            now = now.plusSeconds(1);
            agents.forEach(agent -> agent.beat(_ -> {}));
            controller.step();
        }
    }

    public GetMapResponse map() {
        return controller.mapQueries().getMap(GetMapRequest.getDefaultInstance());
    }

    /** Each edge like {@code web>api:8080 USE via api:80 3/0/1 30/60}: connections, failed and open, then bytes. */
    public List<String> edges() {
        return map().getEdgesList().stream().map(World::text).toList();
    }

    static String text(Edge edge) {
        return "%s>%s:%d %s%s %d/%d/%d %d/%d"
                .formatted(
                        edge.getClient().getName(),
                        edge.getServer().getName() + (Peers.is(edge.getServer(), "Service") ? "(Service)" : ""),
                        edge.getPort(),
                        edge.getClass_(),
                        edge.getViaList().stream()
                                .map(via -> " via " + via.getName() + ":" + via.getPort())
                                .collect(Collectors.joining()),
                        edge.getConnections(),
                        edge.getFailed(),
                        edge.getOpen(),
                        edge.getBytesToServer(),
                        edge.getBytesToClient());
    }

    Idleness idleness(String workload) {
        return idleness(WINDOW).stream()
                .filter(each -> each.getName().equals(workload))
                .findFirst()
                .orElseThrow();
    }

    List<Idleness> idleness(Duration window) {
        return controller
                .mapQueries()
                .getIdleness(GetIdlenessRequest.newBuilder()
                        .setIdleAfter(Times.proto(window))
                        .build())
                .getWorkloadsList();
    }

    /** Each application's last minutes and then each workload's: Used, Chatter, Quiet, or ? for unobserved. */
    public List<String> timelines(int minutes) {
        var request = GetActivityRequest.newBuilder().setSpan(Times.proto(Duration.ofMinutes(minutes)));
        return controller.applicationQueries().getActivity(request.build()).getTimelinesList().stream()
                .map(timeline -> timeline.getStepsValueList().stream()
                        .map(step -> "?QCU".substring(step, step + 1))
                        .collect(Collectors.joining()))
                .toList();
    }

    public Idleness.State state(String workload) {
        return idleness(workload).getState();
    }

    /** What a pod's socket saw of calls from an address: each carries 10 bytes in and 20 out, and the last was just now. */
    public static EdgeReport.Builder served(long id, String client, Pod server, int port, long connections) {
        return edge(id, EdgeReport.Side.SERVER, port, connections)
                .setClient(at(client))
                .setServer(in(server));
    }

    public static EdgeReport.Builder called(long id, Pod client, String server, int port, long connections) {
        return edge(id, EdgeReport.Side.CLIENT, port, connections)
                .setClient(in(client))
                .setServer(at(server));
    }

    private static EdgeReport.Builder edge(long id, EdgeReport.Side side, int port, long connections) {
        return EdgeReport.newBuilder()
                .setId(id)
                .setSide(side)
                .setPort(port)
                .setProtocol(Protocol.TCP)
                .setConnections(connections)
                .setBytesToServer(10 * connections)
                .setBytesToClient(20 * connections)
                .setFirstSeenAge(Times.proto(Duration.ZERO))
                .setLastSeenAge(Times.proto(Duration.ZERO));
    }

    private static EdgeReport.End.Builder at(String address) {
        return EdgeReport.End.newBuilder().setAddress(address);
    }

    private static EdgeReport.End.Builder in(Pod pod) {
        return at(pod.addresses().getFirst().toString()).setPeer(pod.workload()).setPod(pod.uid());
    }

    /** Vouches for the inventory's pods on its node, from the moment that it is made. */
    public final class FakeAgent {
        final Hello hello;
        public Instant coveredFrom = now;
        public ReportStream ingest;

        /** How long the controller's answers take to reach it. */
        public Duration answersTake = Duration.ZERO;

        /** The pods that it knows of, and the controller's watch does not. */
        public final List<Pod> ahead = new ArrayList<>();

        private long revision;
        private Heartbeat.Pods told;

        FakeAgent(String node) {
            hello = Hello.newBuilder().setNode(node).setRun("run-" + ++runs).build();
            connect();
            beat(_ -> {});
        }

        public void connect() {
            ingest = controller.ingest(hello);
            told = null;
        }

        void disconnect() {
            ingest.close();
            ingest = null;
        }

        public void report(EdgeReport.Builder... edges) {
            ReportRequest.Builder report = ReportRequest.newBuilder();
            for (EdgeReport.Builder edge : edges) {
                report.addEdges(edge);
            }
            revision += edges.length;
            ingest.accept(report.setHeartbeat(withPodsIfChanged(heartbeat())).build());
        }

        public void beat(Consumer<Heartbeat.Builder> change) {
            if (ingest != null) {
                Heartbeat.Builder heartbeat = heartbeat();
                change.accept(heartbeat);
                ingest.accept(ReportRequest.newBuilder()
                        .setHeartbeat(withPodsIfChanged(heartbeat))
                        .build());
            }
        }

        private Heartbeat.Builder withPodsIfChanged(Heartbeat.Builder heartbeat) {
            Heartbeat.Pods before = told;
            told = heartbeat.getPods();
            return told.equals(before) ? heartbeat.clearPods() : heartbeat;
        }

        Heartbeat.Builder heartbeat() {
            Heartbeat.Builder heartbeat = Heartbeat.newBuilder()
                    .setRevision(revision)
                    .setCoveredFromAge(Times.age(coveredFrom, now))
                    .setCoveredToAge(Times.age(now, now))
                    .setEcho(Times.proto(now.minus(answersTake)));
            Heartbeat.Pods.Builder pods = heartbeat.getPodsBuilder();
            Stream.concat(inventory.runningPods().stream(), ahead.stream())
                    .filter(pod -> pod.node().equals(hello.getNode()))
                    .forEach(pod -> pods.addPods(PodReport.newBuilder()
                            .setUid(pod.uid())
                            .setName(pod.name())
                            .setWorkload(pod.workload())));
            return heartbeat;
        }
    }
}
