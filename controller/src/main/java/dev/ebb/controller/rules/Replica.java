package dev.ebb.controller.rules;

import dev.ebb.inventory.Requests;
import dev.ebb.inventory.kube.Resources;
import dev.ebb.inventory.kube.Tree;
import dev.ebb.v1.Peer;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A pod that has not ended.
 *
 * @param workload null if the cluster's watch has not told of it yet
 * @param ready also while it is {@code withdrawn}, which is when Ebb has marked it unready
 * @param ports the numbers of its named ports
 * @param onHost whether it can be called at its node's address
 * @param trouble one word for why it does not come up, or empty
 */
record Replica(
        String name,
        String uid,
        @Nullable Peer workload,
        Map<String, String> labels,
        List<String> addresses,
        String node,
        String hostname,
        Instant created,
        boolean ready,
        boolean withdrawn,
        boolean terminating,
        Map<String, Integer> ports,
        boolean onHost,
        Requests requests,
        String trouble) {
    static final String WITHDRAWN = "StoppedByEbb";

    private static final Set<String> ON_ITS_WAY = Set.of("", "ContainerCreating", "PodInitializing");

    static boolean hasEnded(Tree pod) {
        return Set.of("Succeeded", "Failed").contains(pod.text("status", "phase"));
    }

    static Replica read(Tree pod) {
        Tree metadata = pod.at("metadata");
        Tree ready = pod.each("status", "conditions")
                .filter(each -> each.text("type").equals("Ready"))
                .findFirst()
                .orElse(new Tree(null));
        boolean withdrawn = !ready.is("status") && ready.text("reason").equals(WITHDRAWN);
        return new Replica(
                metadata.text("name"),
                metadata.text("uid"),
                null,
                metadata.labels("labels"),
                pod.each("status", "podIPs").map(each -> each.text("ip")).toList(),
                pod.text("spec", "nodeName"),
                pod.text("spec", "hostname"),
                Objects.requireNonNullElse(metadata.time("creationTimestamp"), Instant.EPOCH),
                ready.is("status") || withdrawn,
                withdrawn,
                metadata.at("deletionTimestamp").exists(),
                namedPorts(pod),
                pod.is("spec", "hostNetwork") || ports(pod).anyMatch(port -> port.number("hostPort") > 0),
                Resources.of(pod),
                trouble(pod));
    }

    /** Of a pod, or of a template. */
    static Map<String, Integer> namedPorts(Tree pod) {
        Map<String, Integer> named = new HashMap<>();
        ports(pod).forEach(port -> named.putIfAbsent(port.text("name"), (int) port.number("containerPort")));
        return Map.copyOf(named);
    }

    private static Stream<Tree> ports(Tree pod) {
        return Stream.concat(pod.each("spec", "containers"), pod.each("spec", "initContainers"))
                .flatMap(container -> container.each("ports"));
    }

    private static String trouble(Tree pod) {
        Stream<String> unscheduled = pod.each("status", "conditions")
                .filter(each -> each.text("type").equals("PodScheduled") && !each.is("status"))
                .map(each -> each.text("reason"));
        Stream<String> waiting = Stream.concat(
                        pod.each("status", "initContainerStatuses"), pod.each("status", "containerStatuses"))
                .map(each -> each.text("state", "waiting", "reason"));
        return Stream.concat(unscheduled, waiting)
                .filter(reason -> !ON_ITS_WAY.contains(reason))
                .findFirst()
                .orElse("");
    }

    Replica in(@Nullable Peer owner) {
        return new Replica(
                name,
                uid,
                owner,
                labels,
                addresses,
                node,
                hostname,
                created,
                ready,
                withdrawn,
                terminating,
                ports,
                onHost,
                requests,
                trouble);
    }

    boolean serves() {
        return ready && !terminating && !addresses.isEmpty();
    }
}
