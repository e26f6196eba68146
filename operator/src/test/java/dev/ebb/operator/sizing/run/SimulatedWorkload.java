package dev.ebb.operator.sizing.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.api.scaler.Scaler;
import dev.ebb.api.scaler.ScalerRule;
import dev.ebb.common.Durations;
import dev.ebb.common.Peers;
import dev.ebb.common.RequestAndLimit;
import dev.ebb.common.ResourceRequests;
import dev.ebb.controller.usage.UsageProfile;
import dev.ebb.kube.Installation;
import dev.ebb.kube.json.Tree;
import dev.ebb.kube.resources.ContainerResources;
import dev.ebb.operator.sizing.decide.ScalerPolicy;
import dev.ebb.v1.ContainerSample;
import dev.ebb.v1.Peer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** One workload and its scaler on a stepped clock, with Kubernetes played by hand. The real reconciler acts on it, through a {@link ScalerApiServer}. */
final class SimulatedWorkload {
    static final long MI = 1 << 20;

    final List<String> done = new ArrayList<>();
    final List<String> events = new ArrayList<>();
    final List<Tree> ranges = new ArrayList<>();
    final List<Tree> quotas = new ArrayList<>();
    final List<Tree> autoscalers = new ArrayList<>();
    final List<Tree> budgets = new ArrayList<>();
    final List<Tree> services = new ArrayList<>();
    final Map<String, ResourceRequests> nodes = new HashMap<>(Map.of("node", new ResourceRequests(4, 8192.0 * MI)));
    UsageProfile profile = new UsageProfile();
    Instant due;
    Instant now = Instant.parse("2026-01-05T10:00:00Z");
    String kind = "Deployment";
    String mode = "Auto";
    String update = "";
    String policy = "";
    String spec = "";
    String defaults = "{}";
    String workloadSpec = "";
    String podCondition = "{}";
    String refusal = "";
    boolean mayAct = true;
    boolean losesAnswers;
    ContainerResources template =
            new ContainerResources(new RequestAndLimit(1000, 0), new RequestAndLimit(512 * MI, 1024 * MI));
    List<ContainerResources> pods = new ArrayList<>(List.of(template, template));
    Tree status = tree("{}");

    final List<Tree> ended = new ArrayList<>();
    String container = "";
    String annotations = "";
    String workloadStatus = "";
    String writer = "";
    int generation = 1;
    int scalerGeneration = 1;

    /** What becomes of a container that starts with some sizes. */
    Function<ContainerResources, Fate> program = _ -> Fate.RUNS;

    enum Fate {
        RUNS,
        KILLED,
        CRASHES,
        HANGS,
        UNSCHEDULED
    }

    private record Start(Instant created, Instant at, Fate fate) {}

    private final Map<Integer, Start> starts = new HashMap<>();

    Fate fate(int pod) {
        return start(pod).fate;
    }

    private Start start(int pod) {
        return starts.getOrDefault(pod, new Start(Instant.EPOCH, Instant.EPOCH, Fate.RUNS));
    }

    /** As someone else would. A StatefulSet replaces no pod that is broken. */
    void rollOut(ContainerResources sizes) {
        template = sizes;
        generation++;
        IntStream.range(0, pods.size())
                .filter(pod -> !kind.equals("StatefulSet") || fate(pod) == Fate.RUNS)
                .forEach(this::replace);
    }

    void replace(int pod) {
        pods.set(pod, template);
        starts.put(pod, new Start(now, now, program.apply(template)));
    }

    void restart(int pod) {
        starts.put(pod, new Start(start(pod).created, now, program.apply(pods.get(pod))));
    }

    SimulatedWorkload after(String time) {
        now = now.plus(Durations.parse(time));
        return this;
    }

    Tree pod(int index, String phase) {
        Start start = start(index);
        String end = "terminated: {reason: %s, exitCode: %d, startedAt: '%s', finishedAt: '%3$s'}";
        String state = switch (start.fate) {
            case KILLED -> "restartCount: 1, lastState: {%s}".formatted(end.formatted("OOMKilled", 137, now));
            case CRASHES -> "restartCount: 2, lastState: {%s}".formatted(end.formatted("Error", 1, now));
            default ->
                "state: {running: {startedAt: '%s'}}".formatted(start.at)
                        + (start.at.equals(start.created)
                                ? ""
                                : ", restartCount: 1, lastState: {%s}"
                                        .formatted(end.formatted("Completed", 0, start.at)));
        };
        return tree("""
        {metadata: {name: '%d', uid: '%1$d', labels: {app: web}, creationTimestamp: '%2$s', ownerReferences: [{controller: true}]}, spec: %3$s,
                 status: {phase: %4$s, conditions: [{type: Ready, status: '%5$s', lastTransitionTime: '%6$s'}, %7$s],
                   containerStatuses: [{name: main, %8$s}]}}""".formatted(
                        index,
                        start.created,
                        containers(pods.get(index))
                                .replaceFirst("\\{", start.fate == Fate.UNSCHEDULED ? "{" : "{nodeName: node, "),
                        phase,
                        start.fate == Fate.RUNS ? "True" : "False",
                        start.at,
                        podCondition,
                        state));
    }

    static Tree tree(String yaml) {
        return tree(YAMLMapper.shared().readValue(yaml, Object.class));
    }

    static Tree tree(Object value) {
        return Tree.parse(JsonMapper.shared().writeValueAsString(value));
    }

    SimulatedWorkload sized(long cpu, long cpuLimit, long mebibytes, long limit) {
        template = new ContainerResources(
                new RequestAndLimit(cpu, cpuLimit), new RequestAndLimit(mebibytes * MI, limit * MI));
        pods.replaceAll(_ -> template);
        return this;
    }

    SimulatedWorkload uses(String time, int millicores, long mebibytes, boolean called) {
        return samples(
                time,
                ContainerSample.newBuilder()
                        .setCpuMillicores(millicores)
                        .setMemoryBytes(mebibytes * MI)
                        .setPeakMemoryBytes(mebibytes * MI),
                called);
    }

    SimulatedWorkload samples(String time, ContainerSample.Builder sample, boolean called) {
        for (long left = Durations.parse(time).toMinutes(); left > 0; left--) {
            now = now.plusSeconds(60);
            profile.add(sample.setSpanMillis(60_000).build(), called, now);
        }
        return this;
    }

    private String containers(ContainerResources sizes) {
        return "{containers: [{name: main, resources: %s, %s}]}"
                .formatted(JsonMapper.shared().writeValueAsString(sizes.json()), container);
    }

    Peer peer() {
        return Peers.of(kind.endsWith("Job") ? "batch" : "apps", kind, "shop", "web");
    }

    Tree workload() {
        String pod = "template: {metadata: {labels: {app: web}}, spec: %s}".formatted(containers(template));
        return tree("""
            {metadata: {namespace: shop, name: web, generation: %d, resourceVersion: '%1$d', annotations: {%2$s}},
             status: {observedGeneration: %1$d, %3$s}, spec: {%4$s, %5$s}}""".formatted(
                        generation,
                        annotations,
                        workloadStatus,
                        kind.equals("CronJob") ? "jobTemplate: {spec: {" + pod + "}}" : pod,
                        workloadSpec));
    }

    Tree scaler() {
        return new Tree(Map.of("status", status.value()))
                .over(tree("""
            {metadata: {namespace: shop, name: web, uid: scaler, generation: %d},
             spec: {targetRef: {apiVersion: %s/v1, kind: %s, name: web},
               resources: {updatePolicy: {updateMode: %s, %s}, resourcePolicy: {containerPolicies: [{name: '*', %s}]}}, %s}}""".formatted(scalerGeneration, peer().getGroup(), kind, mode, update, policy, spec)));
    }

    private ScalerRule rule() {
        return ScalerRule.read(
                tree("{metadata: {name: all}, spec: {namespaces: [shop], updateMode: Auto, defaults: %s}}"
                        .formatted(defaults)));
    }

    /** Returns the status's reason. */
    String step() {
        SizingEnvironment environment = new SizingEnvironment(
                new ScalerApiServer(this),
                () -> now,
                _ -> peer(),
                () -> nodes,
                (_, _) -> profile,
                new Installation("ebb-system"),
                () -> true,
                Duration.ofDays(1),
                mayAct);
        Scaler scaler = Scaler.read(scaler());
        try {
            due = new ScalerReconciler(environment, "shop", List.of(scaler), List.of(rule()))
                    .reconcile(scaler)
                    .due();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        assertThat(due).isAfter(now);
        return status.text("reason");
    }

    ScalerPolicy policy() {
        return ScalerPolicy.of(Scaler.read(scaler()).spec(), rule().spec().defaults());
    }

    /** Such as {@code 115m/ 115Mi/230Mi}. */
    String recommended() {
        return Stream.of("cpu", "memory")
                .map(resource -> advice(resource, "request") + "/" + advice(resource, "limit"))
                .collect(Collectors.joining(" "));
    }

    String advice(String resource, String field) {
        return status.each("recommendation", "containers")
                .findFirst()
                .orElseThrow()
                .text(resource, field);
    }
}
