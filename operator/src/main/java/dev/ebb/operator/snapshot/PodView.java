package dev.ebb.operator.snapshot;

import dev.ebb.common.ResourceRequests;
import dev.ebb.common.Shared;
import dev.ebb.common.Times;
import dev.ebb.kube.json.Tree;
import dev.ebb.kube.meta.Condition;
import dev.ebb.kube.resources.PodRequests;
import dev.ebb.v1.Peer;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A pod.
 *
 * @param workload null if the cluster's watch has not told of it yet
 * @param ready also while it is {@code withdrawn}, which is when Ebb has marked it unready
 * @param ports the numbers of its named ports
 * @param declaredPorts the numbers of all that it declares or has probed
 * @param onHost whether it can be called at its node's address
 * @param debuggedSince when the latest of its running ephemeral containers started
 * @param statuses of its containers and sidecars
 * @param resizes the conditions of a resize that is under way
 * @param trouble one word for why it does not come up, or empty
 */
public record PodView(
        String name,
        String uid,
        String version,
        String phase,
        boolean controlled,
        @Nullable Peer workload,
        Map<String, String> labels,
        List<String> addresses,
        String node,
        String hostname,
        String subdomain,
        Instant created,
        boolean ready,
        Instant readinessChanged,
        boolean withdrawn,
        boolean terminating,
        Map<String, Integer> ports,
        Set<String> declaredPorts,
        boolean onHost,
        ResourceRequests requests,
        @Nullable Instant debuggedSince,
        PodSpec spec,
        List<ContainerStatus> statuses,
        List<Condition> resizes,
        String trouble) {
    public static final String WITHDRAWN = "StoppedByEbb";

    private static final Set<String> ENDED = Set.of("Succeeded", "Failed");
    private static final Set<String> ON_ITS_WAY = Set.of("", "ContainerCreating", "PodInitializing");

    static boolean hasEnded(Tree pod) {
        return ENDED.contains(pod.text("status", "phase"));
    }

    public static PodView read(Tree pod) {
        Tree metadata = pod.at("metadata");
        Tree ready = pod.each("status", "conditions")
                .filter(each -> each.text("type").equals("Ready"))
                .findFirst()
                .orElse(new Tree(null));
        boolean withdrawn = !ready.is("status") && ready.text("reason").equals(WITHDRAWN);
        Instant created = Objects.requireNonNullElse(metadata.time("creationTimestamp"), Instant.EPOCH);
        PodSpec spec = PodSpec.read(pod.at("spec"));
        return new PodView(
                Shared.of(metadata.text("name")),
                Shared.of(metadata.text("uid")),
                metadata.text("resourceVersion"),
                pod.text("status", "phase").intern(),
                metadata.each("ownerReferences").anyMatch(owner -> owner.is("controller")),
                null,
                Shared.of(metadata.labels("labels")),
                pod.each("status", "podIPs").map(each -> each.text("ip")).toList(),
                pod.text("spec", "nodeName").intern(),
                pod.text("spec", "hostname"),
                pod.text("spec", "subdomain"),
                created,
                ready.is("status") || withdrawn,
                Objects.requireNonNullElse(ready.time("lastTransitionTime"), created),
                withdrawn,
                metadata.at("deletionTimestamp").exists(),
                namedPorts(pod),
                Shared.of(declaredPorts(pod)),
                pod.is("spec", "hostNetwork") || ports(pod).anyMatch(port -> port.number("hostPort") > 0),
                Shared.of(PodRequests.of(pod)),
                pod.each("status", "ephemeralContainerStatuses")
                        .flatMap(each -> Stream.ofNullable(each.time("state", "running", "startedAt")))
                        .reduce(Times::later)
                        .orElse(null),
                spec,
                statuses(pod)
                        .map(ContainerStatus::read)
                        .filter(each -> spec.sizes().containsKey(each.name()))
                        .toList(),
                Stream.of("PodResizePending", "PodResizeInProgress")
                        .flatMap(type -> Condition.holding(pod, type).stream())
                        .toList(),
                trouble(pod));
    }

    /** Of a pod, or of a template. */
    static Map<String, Integer> namedPorts(Tree pod) {
        Map<String, Integer> named = new HashMap<>();
        ports(pod).forEach(port -> named.putIfAbsent(port.text("name"), (int) port.number("containerPort")));
        return Shared.of(Map.copyOf(named));
    }

    private static Set<String> declaredPorts(Tree pod) {
        Stream<String> probed = probes(pod)
                .flatMap(probe -> Stream.of("httpGet", "tcpSocket", "grpc").map(type -> probe.text(type, "port")));
        return Stream.concat(ports(pod).map(port -> port.text("containerPort")), probed)
                .collect(Collectors.toUnmodifiableSet());
    }

    static Stream<Tree> probes(Tree pod) {
        return pod.each("spec", "containers")
                .flatMap(container -> Stream.of("readinessProbe", "startupProbe", "livenessProbe")
                        .map(container::at));
    }

    private static Stream<Tree> ports(Tree pod) {
        return Stream.concat(pod.each("spec", "containers"), pod.each("spec", "initContainers"))
                .flatMap(container -> container.each("ports"));
    }

    private static Stream<Tree> statuses(Tree pod) {
        return Stream.concat(pod.each("status", "initContainerStatuses"), pod.each("status", "containerStatuses"));
    }

    private static String trouble(Tree pod) {
        Stream<String> unscheduled = pod.each("status", "conditions")
                .filter(each -> each.text("type").equals("PodScheduled") && !each.is("status"))
                .map(each -> each.text("reason"));
        Stream<String> waiting = statuses(pod).map(each -> each.text("state", "waiting", "reason"));
        return Stream.concat(unscheduled, waiting)
                .filter(reason -> !ON_ITS_WAY.contains(reason))
                .findFirst()
                .orElse("");
    }

    PodView in(@Nullable Peer owner) {
        return new PodView(
                name,
                uid,
                version,
                phase,
                controlled,
                owner,
                labels,
                addresses,
                node,
                hostname,
                subdomain,
                created,
                ready,
                readinessChanged,
                withdrawn,
                terminating,
                ports,
                declaredPorts,
                onHost,
                requests,
                debuggedSince,
                spec,
                statuses,
                resizes,
                trouble);
    }

    /** {@code family} is IPv4 or IPv6. */
    public Optional<String> address(String family) {
        return addresses.stream()
                .filter(each -> each.contains(":") == family.equals("IPv6"))
                .findFirst();
    }

    public boolean serves() {
        return ready && !terminating && !addresses.isEmpty();
    }

    public boolean hasEnded() {
        return ENDED.contains(phase);
    }

    public boolean isScheduled() {
        return !node.isEmpty();
    }

    public boolean isResizing() {
        return !resizes.isEmpty();
    }

    public boolean isCrashing(Instant now) {
        return statuses.stream().anyMatch(each -> each.isCrashing(now));
    }

    /** Whether a container has ended soon after its start more than once, and has not recovered. */
    public boolean isInCrashLoop(Instant now) {
        return trouble.equals("CrashLoopBackOff")
                || statuses.stream().anyMatch(each -> each.restarts() > 1 && each.isCrashing(now));
    }
}
