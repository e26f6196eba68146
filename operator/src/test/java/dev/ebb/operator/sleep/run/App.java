package dev.ebb.operator.sleep.run;

import dev.ebb.common.Address;
import dev.ebb.common.Peers;
import dev.ebb.common.RequestAndLimit;
import dev.ebb.common.ResourceRequests;
import dev.ebb.inventory.Container;
import dev.ebb.inventory.Lifetime;
import dev.ebb.inventory.Pod;
import dev.ebb.inventory.PodPlacement;
import dev.ebb.inventory.PodRole;
import dev.ebb.inventory.Program;
import dev.ebb.kube.json.Tree;
import dev.ebb.operator.snapshot.PodView;
import dev.ebb.v1.Peer;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** A workload of a {@link SimulatedNamespace}, its pods, and what Kubernetes does with them. */
final class App {
    final String kind;
    final String name;
    private final int number;
    int replicas;
    int pods;
    boolean ready = true;
    boolean listens = true;
    boolean withdrawn;
    Instant withdrawnAt = Instant.EPOCH;
    String image = "v1";
    String metadata = "";
    String spec = "";
    String pod = "";
    String podStatus = "";
    String labels = "";
    String container = "readinessProbe: {}";
    String waiting = "";
    String manager = "";
    String doubt = "";
    List<Program> programs = List.of(Program.OTHER);
    final Map<String, String> annotations = new HashMap<>();
    int version = 1;

    /** How long its pods take to listen. With a probe they are unready until then. */
    Duration start = Duration.ZERO;

    Instant startedAt = Instant.EPOCH;

    /** Goes up whenever it gets new pods. */
    private int life;

    App(String kind, String name, int replicas, int number) {
        this.kind = kind;
        this.name = name;
        this.number = number;
        this.replicas = replicas;
        pods = isCronJob() ? 0 : replicas;
    }

    boolean isCronJob() {
        return kind.equals("CronJob");
    }

    String resource() {
        return kind.toLowerCase(Locale.ROOT) + "s";
    }

    Peer peer() {
        return Peers.of(
                isCronJob() ? "batch" : kind.equals("Herd") ? "example.com" : "apps",
                kind,
                SimulatedNamespace.NS,
                name);
    }

    void scale(int count, String by, Instant now) {
        if (replicas == 0) {
            startedAt = now;
            life++;
        }
        replicas = count;
        manager = by;
        withdrawn = false;
        version++;
        pods = isCronJob() ? pods : count;
    }

    boolean isListening(Instant now) {
        return pods > 0 && listens && !startedAt.plus(start).isAfter(now);
    }

    boolean isReady(Instant now) {
        return pods > 0
                && ready
                && (!container.contains("Probe") || !startedAt.plus(start).isAfter(now));
    }

    String address(int index) {
        return "10.244.%d.%d".formatted(number, life % 25 * 10 + index + 1);
    }

    List<String> addresses() {
        return IntStream.range(0, pods).mapToObj(this::address).toList();
    }

    String uid(int index) {
        return name + "-" + index + "-" + life;
    }

    Map<String, String> podLabels() {
        return SimulatedNamespace.tree("{app: %s, %s}".formatted(name, labels)).labels();
    }

    private String containers() {
        return "containers: [{resources: {requests: {cpu: 500m, memory: 1Gi}}, %s}]".formatted(container);
    }

    Tree object() {
        Tree object = SimulatedNamespace.tree(
                """
                {metadata: {namespace: shop, name: %s, resourceVersion: %d, %s}, spec: {replicas: %d, suspend: %b,
                  template: {metadata: {labels: {app: %1$s, %s}}, image: %s, spec: {%s}}, %s}}""".formatted(name, version, metadata, replicas, replicas == 0, labels, image, containers(), spec));
        return object.over(new Tree(Map.of("metadata", Map.of("annotations", Map.copyOf(annotations)))));
    }

    Tree pod(int index, Instant now) {
        return SimulatedNamespace.tree("""
                {metadata: {name: %s-%d, uid: %s, labels: {app: %1$s, %s}}, spec: {%s, %s},
                 status: {podIPs: [{ip: %s}], conditions: [{type: Ready, status: %b, reason: '%s', lastTransitionTime: '%s'}],
                   containerStatuses: [{state: {waiting: {reason: '%s'}}}], %s}}""".formatted(
                        name,
                        index,
                        uid(index),
                        labels,
                        containers(),
                        pod,
                        address(index),
                        isReady(now) && !withdrawn,
                        withdrawn ? PodView.WITHDRAWN : "",
                        startedAt,
                        waiting,
                        podStatus));
    }

    Pod known(int index) {
        return new Pod(
                uid(index),
                SimulatedNamespace.NS,
                name + "-" + index,
                "node1",
                peer(),
                List.of(Address.parse(address(index))),
                false,
                podLabels(),
                List.of(),
                Set.of(),
                Set.of(9090),
                name.equals("collector"),
                Instant.EPOCH,
                "",
                Lifetime.since(Instant.EPOCH),
                ResourceRequests.NONE,
                PodRole.NONE,
                programs.stream()
                        .map(program -> new Container(
                                "main", RequestAndLimit.NONE, RequestAndLimit.NONE, 1, null, null, program))
                        .toList(),
                false,
                PodPlacement.ANYWHERE);
    }
}
