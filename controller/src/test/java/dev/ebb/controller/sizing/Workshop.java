package dev.ebb.controller.sizing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.controller.resources.Limits;
import dev.ebb.controller.resources.Sizes;
import dev.ebb.controller.usage.Profile;
import dev.ebb.inventory.Requests;
import dev.ebb.inventory.Size;
import dev.ebb.inventory.kube.Tree;
import dev.ebb.v1.ContainerSample;
import dev.ebb.wire.Durations;
import dev.ebb.wire.Peers;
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

/** One workload and its scaler on a stepped clock, with Kubernetes played by hand. Its status goes through JSON. */
final class Workshop {
    static final long MI = 1 << 20;

    final List<String> done = new ArrayList<>();
    final List<String> events = new ArrayList<>();
    final List<Tree> ranges = new ArrayList<>();
    final List<Tree> quotas = new ArrayList<>();
    final List<Tree> autoscalers = new ArrayList<>();
    final List<Tree> budgets = new ArrayList<>();
    final List<Tree> services = new ArrayList<>();
    final Map<String, Requests> nodes = new HashMap<>(Map.of("node", new Requests(4, 8192.0 * MI)));
    Profile profile = new Profile();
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
    Sizes template = new Sizes(new Size(1000, 0), new Size(512 * MI, 1024 * MI));
    List<Sizes> pods = new ArrayList<>(List.of(template, template));
    Tree status = tree("{}");
    final List<Target> sleeping = new ArrayList<>();
    final List<LivePod> ended = new ArrayList<>();
    String container = "";
    String annotations = "";
    String workloadStatus = "";
    String writer = "";
    int generation = 1;
    int scalerGeneration = 1;

    /** What becomes of a container that starts with some sizes. */
    Function<Sizes, Fate> program = _ -> Fate.RUNS;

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
    void rollOut(Sizes sizes) {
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

    Workshop after(String time) {
        now = now.plus(Durations.parse(time));
        return this;
    }

    LivePod pod(int index, String phase) {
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
        return new LivePod(tree("""
        {metadata: {name: '%d', labels: {app: web}, creationTimestamp: '%s', ownerReferences: [{controller: true}]}, spec: %s,
         status: {phase: %s, conditions: [{type: Ready, status: '%s', lastTransitionTime: '%s'}, %s], containerStatuses: [{name: main, %s}]}}""".formatted(
                        index,
                        start.created,
                        containers(pods.get(index))
                                .replaceFirst("\\{", start.fate == Fate.UNSCHEDULED ? "{" : "{nodeName: node, "),
                        phase,
                        start.fate == Fate.RUNS ? "True" : "False",
                        start.at,
                        podCondition,
                        state)));
    }

    static Tree tree(String yaml) {
        return tree(YAMLMapper.shared().readValue(yaml, Object.class));
    }

    private static Tree tree(Object value) {
        return Tree.parse(JsonMapper.shared().writeValueAsString(value));
    }

    Workshop sized(long cpu, long cpuLimit, long mebibytes, long limit) {
        template = new Sizes(new Size(cpu, cpuLimit), new Size(mebibytes * MI, limit * MI));
        pods.replaceAll(_ -> template);
        return this;
    }

    Workshop uses(String time, int millicores, long mebibytes, boolean called) {
        return samples(
                time,
                ContainerSample.newBuilder()
                        .setCpuMillicores(millicores)
                        .setMemoryBytes(mebibytes * MI)
                        .setPeakMemoryBytes(mebibytes * MI),
                called);
    }

    Workshop samples(String time, ContainerSample.Builder sample, boolean called) {
        for (long left = Durations.parse(time).toMinutes(); left > 0; left--) {
            now = now.plusSeconds(60);
            profile.add(sample.setSpanMillis(60_000).build(), called, now);
        }
        return this;
    }

    private String containers(Sizes sizes) {
        return "{containers: [{name: main, resources: %s, %s}]}"
                .formatted(JsonMapper.shared().writeValueAsString(sizes.json()), container);
    }

    Target target() {
        String pod = "template: {metadata: {labels: {app: web}}, spec: %s}".formatted(containers(template));
        return new Target(
                Peers.of(kind.endsWith("Job") ? "batch" : "apps", kind, "shop", "web"),
                "path",
                tree(
                        "{metadata: {generation: %d, annotations: {%s}}, status: {observedGeneration: %1$d, %s}, spec: {%s, %s}}"
                                .formatted(
                                        generation,
                                        annotations,
                                        workloadStatus,
                                        kind.equals("CronJob") ? "jobTemplate: {spec: {" + pod + "}}" : pod,
                                        workloadSpec)),
                writer);
    }

    /** Returns the status's reason. */
    String step() {
        List<LivePod> live = IntStream.range(0, pods.size())
                .mapToObj(index -> pod(index, "Running"))
                .toList();
        Scene scene = new Scene(
                now,
                target(),
                live,
                ended,
                _ -> profile,
                new Scene.Neighbours(new Limits(ranges, quotas), autoscalers, budgets, services, nodes, sleeping),
                Duration.ofDays(1),
                mayAct,
                refusal);
        Sizing.Step step = new Sizing(
                        new Tree(Map.of(
                                "metadata", Map.of("generation", "" + scalerGeneration), "status", status.value())),
                        "",
                        now)
                .step(policy(), scene);
        due = step.due();
        assertThat(due).isAfter(now);
        for (Sizing.Action action : step.actions()) {
            switch (action) {
                case Sizing.Resize(LivePod pod, Map<String, Sizes> sizes) -> {
                    done.add("resize " + pod.name());
                    pods.set(Integer.parseInt(pod.name()), sizes.get("main"));
                }
                case Sizing.Rollout(Map<String, Sizes> sizes) -> {
                    done.add("rollout");
                    rollOut(sizes.get("main"));
                }
                case Sizing.Replace(LivePod pod) -> {
                    done.add("replace " + pod.name());
                    replace(Integer.parseInt(pod.name()));
                }
            }
        }
        step.events().forEach(event -> events.add(event.reason().word()));
        status = tree(step.status());
        return status.text("reason");
    }

    Policy policy() {
        return Policy.read(tree("""
                {resources: {updatePolicy: {updateMode: %s, %s}, resourcePolicy: {containerPolicies: [{name: '*', %s}]}}, %s}""".formatted(mode, update, policy, spec)), tree(defaults));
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
