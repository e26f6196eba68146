package dev.ebb.controller.use;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import dev.ebb.common.Peers;
import dev.ebb.inventory.Container;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Pod;
import dev.ebb.inventory.PodRole;
import dev.ebb.inventory.Program;
import dev.ebb.inventory.Service;
import dev.ebb.kube.Installation;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Peer;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** What workloads are, judged by their pods, their Services and their traffic. One with no pod is none of these. */
public final class WorkloadRoles {
    /** A Service's port by one of these names is for those who run the workload, and not for its users. */
    private static final Pattern OPERATIONS_PORT =
            Pattern.compile("health|monitor|actuator|management|pprof|telemetry|stats|status");

    /** In the name of something that passes on others' requests. */
    public static final Pattern PROXY =
            Pattern.compile("ingress|gateway|traefik|envoy|contour|haproxy|kong|emissary|router|cloudflared|proxy");

    private final Inventory inventory;
    private final ListMultimap<Peer, Traffic> byServer;

    public WorkloadRoles(Inventory inventory, ObservedUse usage) {
        this.inventory = inventory;
        byServer = Multimaps.index(usage.traffic(), Traffic::server);
    }

    /** A DNS server, a collector or a waker: calls to it are no sign of work. */
    public static boolean isInfrastructure(Peer workload, List<Pod> pods) {
        return Installation.isWaker(workload)
                || pods.stream().anyMatch(pod -> pod.collector() || pod.role() == PodRole.DNS);
    }

    public boolean isInfrastructure(Peer workload) {
        return isInfrastructure(workload, inventory.runningPods(workload));
    }

    /** Whether its work reaches it over connections that it opens itself, so that no call to it shows that work. */
    public boolean isWorker(Peer workload) {
        List<Pod> pods = inventory.runningPods(workload);
        return !pods.isEmpty() && (pods.stream().noneMatch(this::isExposed) || hasTunnel(workload));
    }

    private boolean isExposed(Pod pod) {
        return inventory.services(pod).stream()
                .anyMatch(service -> service.ports().stream().anyMatch(port -> isForUsers(service, port, pod)));
    }

    // Many applications serve their metrics on their one port.
    private boolean isForUsers(Service service, Service.Port port, Pod pod) {
        int target = port.target(pod);
        boolean operations = inventory.isScrapePort(pod, target)
                || OPERATIONS_PORT
                        .matcher(port.name() + " " + port.targetName())
                        .find();
        return target != 0
                && (!operations
                        || port.nodePort() != 0
                        || isCalled(pod.workload(), Edge.Class.USE, target)
                        || inventory.isRouted(service));
    }

    /** By its name, or as a sidecar that calls the application's own port where no probe, mesh or exporter would. */
    boolean hasTunnel(Peer workload) {
        return inventory.runningPods(workload).stream()
                .anyMatch(pod -> pod.runs(Program.Kind.TUNNEL)
                        || (pod.containers().size() > 1
                                && pod.containers().stream()
                                        .allMatch(each -> each.program().equals(Program.OTHER))
                                && inventory.services(pod).stream()
                                        .flatMap(service -> service.targets(pod).stream())
                                        .anyMatch(port -> isCalled(workload, Edge.Class.LOCAL, port))));
    }

    // A collector that calls an unmarked port is use, but it is no user.
    private boolean isCalled(Peer server, Edge.Class edgeClass, int port) {
        return byServer.get(server).stream()
                .anyMatch(call -> call.edgeClass() == edgeClass
                        && call.port() == port
                        && !isInfrastructure(call.client())
                        && !Peers.is(call.client(), "Node"));
    }

    public boolean isScrapedOn(Peer server, int port) {
        return byServer.get(server).stream().anyMatch(call -> call.edgeClass() == Edge.Class.SCRAPE && call.port() == port);
    }

    /** The name of a container whose data would go with its pod. */
    Optional<String> ephemeralStore(Peer workload) {
        return inventory.runningPods(workload).stream()
                .flatMap(pod -> pod.containers().stream())
                .filter(each -> each.program().kind() == Program.Kind.EPHEMERAL_STORE)
                .map(Container::name)
                .findFirst();
    }

    /** Whether a name suggests something that passes on others' requests. */
    public static boolean isNamedLikeAProxy(Peer peer) {
        return Peers.isWorkload(peer) && PROXY.matcher(peer.getName()).find();
    }

    /** Whether it takes pods' addresses from Kubernetes, and so would turn to a waker's. */
    public boolean followsEndpoints(Peer client) {
        return isNamedLikeAProxy(client)
                || isMeshed(client)
                || isInfrastructure(client)
                || inventory.runningPods(client).stream().anyMatch(pod -> pod.role() == PodRole.INGRESS);
    }

    public boolean isMeshed(Peer workload) {
        return inventory.runningPods(workload).stream().anyMatch(pod -> pod.runs(Program.Kind.MESH_PROXY));
    }

    public boolean isProbedOn(Peer workload, int port) {
        return inventory.runningPods(workload).stream()
                .anyMatch(pod -> pod.probePorts().contains(port));
    }

    /** Whether it has pods, or may have them again. */
    public boolean mayRun(Peer workload) {
        return !inventory.runningPods(workload).isEmpty()
                || (!workload.getKind().equals("Job") && inventory.hasWorkload(workload));
    }
}
