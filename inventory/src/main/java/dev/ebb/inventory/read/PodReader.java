package dev.ebb.inventory.read;

import dev.ebb.common.Address;
import dev.ebb.common.Shared;
import dev.ebb.common.Times;
import dev.ebb.inventory.Container;
import dev.ebb.inventory.Lifetime;
import dev.ebb.inventory.Pod;
import dev.ebb.kube.ObjectReference;
import dev.ebb.kube.json.Tree;
import dev.ebb.kube.resources.PodRequests;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads one pod. */
public final class PodReader {
    private static final String MIRROR = "kubernetes.io/config.mirror";
    private static final Set<String> HOST_SOCKET_RUNTIMES =
            Set.of("", "runc", "crun", "youki", "nvidia", "nvidia-cdi", "nvidia-legacy", "nvidia-experimental");

    private static final Pattern ADMIN = Pattern.compile("(?i)(CAP_)?SYS_ADMIN|ALL");
    private static final Pattern RUNTIME_SOCKET = Pattern.compile(".*/(docker|containerd|crio|podman)\\.sock");

    private final Tree pod;
    private final Instant observed;

    /** The clock that dates the pod's traffic is at least this far ahead of the API server's. */
    private final Duration lead;

    private final List<Tree> containers;
    private final List<Pod.Port> ports;

    public PodReader(Tree pod, Instant observed) {
        this(pod, observed, observed);
    }

    /** When it was observed, the API server's clock showed {@code serverTime} at the latest. */
    public PodReader(Tree pod, Instant observed, Instant serverTime) {
        this.pod = pod;
        this.observed = observed;
        lead = Times.earlier(serverTime, observed).until(observed);
        Stream<Tree> sidecars = pod.each("spec", "initContainers")
                .filter(container -> container.text("restartPolicy").equals("Always"));
        containers = Stream.concat(pod.each("spec", "containers"), sidecars).toList();
        ports = containers.stream()
                .flatMap(container -> container.each("ports"))
                .map(port -> new Pod.Port(
                        port.text("name").intern(), port.port("containerPort"), port.protocol(), port.port("hostPort")))
                .toList();
    }

    /** The pod, as its own workload. */
    public Pod read() {
        ObjectReference self = ObjectReference.to(pod);
        Lifetime life = life();
        return new Pod(
                // A static pod's cgroup bears its own UID, not its mirror's.
                Shared.of(pod.at("metadata", "annotations", MIRROR).or(self.key())),
                self.namespace(),
                Shared.of(self.name()),
                pod.text("spec", "nodeName").intern(),
                self.peer(),
                addresses(pod, "podIP"),
                pod.is("spec", "hostNetwork"),
                Shared.of(pod.labels("metadata", "labels")),
                Shared.of(ports),
                Shared.of(probePorts()),
                Shared.of(MetricsCollectors.scrapePorts(pod, ports)),
                MetricsCollectors.isCollector(pod, containers),
                life.ended() ? null : readySince(),
                unseenBecause(),
                life,
                Shared.of(PodRequests.of(pod)),
                PodRoles.of(pod, containers, ports),
                containers.stream().map(this::container).collect(Collectors.toUnmodifiableList()),
                mayRunContainers(),
                PlacementReader.pod(
                        pod, pod.at("metadata", "annotations", MIRROR).exists()));
    }

    private boolean mayRunContainers() {
        return containers.stream()
                        .map(container -> container.at("securityContext"))
                        .anyMatch(rights -> rights.is("privileged")
                                || rights.each("capabilities", "add")
                                        .anyMatch(each ->
                                                ADMIN.matcher(each.or("")).matches()))
                || pod.each("spec", "volumes")
                        .anyMatch(volume -> RUNTIME_SOCKET
                                .matcher(volume.text("hostPath", "path"))
                                .matches());
    }

    private Container container(Tree spec) {
        Tree status = statuses()
                .filter(each -> each.text("name").equals(spec.text("name")))
                .findFirst()
                .orElse(Tree.ABSENT);
        Instant started = status.time("state", "running", "startedAt");
        Stream<Tree> kills = Stream.of(status.at("state", "terminated"), status.at("lastState", "terminated"))
                .filter(end -> end.text("reason").equals("OOMKilled"));
        return new Container(
                spec.text("name").intern(),
                Shared.of(PodRequests.size(spec, "cpu")),
                Shared.of(PodRequests.size(spec, "memory")),
                started == null ? 0 : Container.idIn(status.text("containerID")),
                started,
                latest(kills, "finishedAt"),
                Shared.of(KnownPrograms.of(pod, spec)));
    }

    /** The addresses in a status field such as {@code podIP}, and in its dual-stack plural. */
    static List<Address> addresses(Tree pod, String field) {
        return Tree.addresses(Stream.concat(
                Stream.of(pod.at("status", field)),
                pod.each("status", field + "s").map(each -> each.at("ip"))));
    }

    private @Nullable Instant created() {
        return pod.time("metadata", "creationTimestamp");
    }

    /** By the clock on which the pod was created at the given time. */
    private Instant start(@Nullable Instant created) {
        Instant start = pod.time("status", "startTime") instanceof Instant started
                ? corrected(started, created)
                : Objects.requireNonNullElse(created, Instant.EPOCH);
        return Times.earlier(start, observed);
    }

    private Lifetime life() {
        Instant created = created() instanceof Instant stamp ? stamp.plus(lead) : null;
        Instant from = start(created);
        if (!finished()) {
            return Lifetime.since(from);
        }
        Instant end = latest(statuses(), "state", "terminated", "finishedAt");
        boolean known = end != null;
        if (end == null) {
            end = latest(pod.each("status", "conditions"), "lastTransitionTime");
        }
        // Kubernetes rounds its times down to the second.
        Instant until = end == null
                ? observed
                : Times.later(from, corrected(end, created)).plusSeconds(1);
        // An end that lies further ahead than the rounding explains is a wrong clock's.
        return until.isAfter(observed.plusSeconds(1))
                ? new Lifetime(from, observed, false)
                : new Lifetime(from, until, known);
    }

    // A pod can't start before it is created, so a node that says so has a clock that is at least that far behind.
    // A mirror pod, though, may be created long after its static pod started.
    private Instant corrected(Instant nodeTime, @Nullable Instant created) {
        return created != null
                        && pod.time("status", "startTime") instanceof Instant started
                        && started.isBefore(created)
                        && !pod.at("metadata", "annotations", MIRROR).exists()
                ? nodeTime.plus(Duration.between(started, created))
                : nodeTime;
    }

    private boolean finished() {
        return Set.of("Succeeded", "Failed").contains(pod.text("status", "phase"))
                || (pod.at("metadata", "deletionTimestamp").exists()
                        && statuses().findAny().isPresent()
                        && statuses()
                                .allMatch(status ->
                                        status.at("state", "terminated").exists()));
    }

    private Stream<Tree> statuses() {
        return Stream.concat(pod.each("status", "containerStatuses"), pod.each("status", "initContainerStatuses"));
    }

    private static @Nullable Instant latest(Stream<Tree> items, String... path) {
        return items.flatMap(item -> Stream.ofNullable(item.time(path)))
                .filter(time -> time.isAfter(Instant.EPOCH))
                .max(Comparator.naturalOrder())
                .orElse(null);
    }

    /** This stays on the cluster's clock, as a controller compares it with what the one before it stored. */
    private @Nullable Instant readySince() {
        Instant from = start(created());
        Tree ready = pod.each("status", "conditions")
                .filter(condition -> condition.text("type").equals("Ready"))
                .findFirst()
                .orElse(Tree.ABSENT);
        if (!ready.exists()) {
            return pod.at("status", "phase").or("Running").equals("Running") ? from : null;
        }
        if (!ready.is("status")) {
            return null;
        }
        return ready.time("lastTransitionTime") instanceof Instant since
                ? Times.earlier(Times.later(from, corrected(since, created())), observed)
                : from;
    }

    private Set<Integer> probePorts() {
        return containers.stream()
                .flatMap(container -> Stream.concat(handlers(container), rewrittenByIstio(container)))
                .flatMap(handler -> Stream.of("httpGet", "tcpSocket", "grpc").map(type -> handler.text(type, "port")))
                .flatMap(port -> numbers(port, ports))
                .collect(Collectors.toUnmodifiableSet());
    }

    private static Stream<Tree> handlers(Tree container) {
        return Stream.of(
                container.at("livenessProbe"),
                container.at("readinessProbe"),
                container.at("startupProbe"),
                container.at("lifecycle", "postStart"),
                container.at("lifecycle", "preStop"));
    }

    // Istio points each probe at its own agent, and keeps the original in a variable.
    private static Stream<Tree> rewrittenByIstio(Tree container) {
        return container
                .each("env")
                .filter(variable -> variable.text("name").equals("ISTIO_KUBE_APP_PROBERS"))
                .flatMap(variable -> Tree.parse(variable.text("value")).children().values().stream());
    }

    /** What a port that is given by number or by name stands for. */
    static Stream<Integer> numbers(String port, List<Pod.Port> declared) {
        return Tree.isPort(port)
                ? Stream.of(Integer.valueOf(port))
                : declared.stream()
                        .filter(each -> !port.isEmpty() && each.name().equals(port))
                        .map(Pod.Port::number);
    }

    private String unseenBecause() {
        String runtime = pod.text("spec", "runtimeClassName");
        if (!HOST_SOCKET_RUNTIMES.contains(runtime)) {
            return "its RuntimeClass " + runtime + " may bypass the node's sockets";
        }
        if (pod.text("metadata", "labels", "kubevirt.io").equals("virt-launcher")) {
            return "it is a KubeVirt virtual machine, which bypasses the node's sockets";
        }
        boolean sctp = containers.stream()
                .flatMap(container -> container.each("ports"))
                .anyMatch(port -> port.text("protocol").equalsIgnoreCase("SCTP"));
        return sctp ? "it has an SCTP port, and Ebb sees only TCP and UDP" : "";
    }
}
