package dev.ebb.controller.rules;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import dev.ebb.controller.Usage;
import dev.ebb.controller.kube.Condition;
import dev.ebb.inventory.kube.Tree;
import dev.ebb.v1.Peer;
import dev.ebb.wire.Durations;
import dev.ebb.wire.Peers;
import dev.ebb.wire.Times;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** One namespace on a stepped clock, with Kubernetes and the waker played by hand. Its status goes through JSON. */
final class Stage implements Situation.Facts {
    static final String NS = "shop";
    static final Instant START = Instant.parse("2026-01-05T10:00:00Z");
    static final Peer VISITOR = Peers.address("203.0.113.9");

    private static final YAMLMapper YAML = new YAMLMapper();
    private static final Map<String, Tree> PARSED = new HashMap<>();

    /** A workload, and its pods. */
    static final class App {
        final String kind;
        final String name;
        int replicas;
        int pods;
        boolean ready = true;
        boolean withdrawn;
        String image = "v1";
        String metadata = "";
        String spec = "";
        String pod = "";
        String waiting = "";
        String manager = "";

        App(String kind, String name, int replicas) {
            this.kind = kind;
            this.name = name;
            this.replicas = pods = replicas;
        }

        Peer peer() {
            return Peers.of(kind.equals("CronJob") ? "batch" : "apps", kind, NS, name);
        }
    }

    final Map<String, App> apps = new LinkedHashMap<>();
    final Map<String, String> services = new LinkedHashMap<>();
    final List<String> policies = new ArrayList<>();
    final Map<String, Boolean> scalers = new HashMap<>();
    final Map<String, String> unreadable = new HashMap<>();
    final List<Rule> others = new ArrayList<>();
    final List<Usage.Traffic> traffic = new ArrayList<>();
    final List<String> done = new ArrayList<>();
    final List<String> events = new ArrayList<>();
    Instant now = START;
    String spec = "selector: {}";
    String metadata = "";
    long generation = 1;
    String doubt = "";
    Instant coveredFrom = START;
    String demand;
    boolean wakerUp = true;
    boolean routes = true;
    boolean slicesLag;
    String mode = "Enforce";
    String idleAfter = "idleAfter: 15m,";
    boolean mayDelete = true;
    boolean system;
    boolean labelled = true;
    String othersDoubt = "";
    final List<Usage.Traffic> othersCalls = new ArrayList<>();
    Instant condemnedAt;

    /** Whether pods come and go as soon as replicas say so. */
    boolean kubelet = true;

    /** How many more actions succeed before the controller dies, in the middle of a step. */
    int crashAfter = Integer.MAX_VALUE;

    private final Map<String, Instant> withdrawnAt = new HashMap<>();
    private Object status = Map.of();
    private Instant missingSince;
    private Instant listeningSince;
    private Instant routedAt;

    /** web calls api, which calls db. */
    static Stage shop() {
        Stage stage = new Stage();
        stage.serve("Deployment", "web", 3);
        stage.serve("Deployment", "api", 2);
        stage.serve("StatefulSet", "db", 1);
        stage.call(stage.peer("web"), stage.peer("api"), 8080);
        stage.call(stage.peer("api"), stage.peer("db"), 8080);
        return stage;
    }

    App add(String kind, String name, int replicas) {
        App app = new App(kind, name, replicas);
        app.pods = kind.equals("CronJob") ? 0 : replicas;
        apps.put(name, app);
        return app;
    }

    App serve(String kind, String name, int replicas) {
        services.put(name, "clusterIPs: [10.96.0.1], ports: [{port: 80, targetPort: 8080}]");
        return add(kind, name, replicas);
    }

    Peer peer(String name) {
        return apps.get(name).peer();
    }

    void call(Peer client, Peer server, int port) {
        traffic.add(new Usage.Traffic(client, server, port, now, false, ""));
    }

    static Tree tree(String yaml) {
        return PARSED.computeIfAbsent(yaml, _ -> tree(YAML.readValue(yaml, Object.class)));
    }

    private static Tree tree(Object value) {
        return new Tree(texts(value));
    }

    private static Object texts(Object value) {
        return switch (value) {
            case Map<?, ?> fields -> Map.copyOf(Maps.transformValues(fields, Stage::texts));
            case List<?> items -> items.stream().map(Stage::texts).toList();
            default -> value.toString();
        };
    }

    static Rule rule(String namespace, String name, String spec, String status) {
        return Rule.read(tree("{metadata: {namespace: %s, name: %s, uid: %1$s-%2$s}, spec: {%s}, status: {%s}}"
                .formatted(namespace, name, spec, status)));
    }

    Rule rule() {
        Map<String, Object> object = new HashMap<>();
        object.put(
                "metadata",
                tree("{namespace: shop, name: shop, uid: u, generation: %d, %s}".formatted(generation, metadata))
                        .value());
        object.put(
                "spec",
                tree("{mode: %s, %s %s}".formatted(mode, idleAfter, spec)).value());
        object.put("status", status);
        return Rule.read(tree(object));
    }

    Status status() {
        return rule().status();
    }

    Condition condition(String type) {
        return status().conditions().stream()
                .filter(each -> each.type().equals(type))
                .findFirst()
                .orElseThrow();
    }

    Map<String, Integer> replicas() {
        return Maps.transformValues(apps, app -> app.replicas);
    }

    Holdings holdings() {
        List<Workload> workloads = new ArrayList<>();
        List<Replica> pods = new ArrayList<>();
        Map<String, Set<String>> routed = new HashMap<>();
        for (App app : apps.values()) {
            Tree object =
                    tree("""
                    {metadata: {namespace: shop, name: %s, %s},
                     spec: {replicas: %d, suspend: %b, template: {metadata: {labels: {app: %1$s}}, image: %s}, %s}}""".formatted(app.name, app.metadata, app.replicas, app.replicas == 0, app.image, app.spec));
            workloads.add(Workload.read(app.peer().getGroup() + "/v1", app.kind, "things", object, null));
            for (int i = 0; i < app.pods; i++) {
                String address = "10.244.0." + (pods.size() + 1);
                pods.add(Replica.read(tree("""
                        {metadata: {name: %s-%d, uid: %1$s-%2$d, labels: {app: %1$s}},
                         spec: {containers: [{resources: {requests: {cpu: 500m, memory: 1Gi}}}], %s},
                         status: {podIPs: [{ip: %s}], conditions: [{type: Ready, status: %b, reason: '%s'}],
                                  containerStatuses: [{state: {waiting: {reason: '%s'}}}]}}""".formatted(
                                        app.name,
                                        i,
                                        app.pod,
                                        address,
                                        app.ready && !app.withdrawn,
                                        app.withdrawn ? Replica.WITHDRAWN : "",
                                        app.waiting)))
                        .in(app.peer()));
                if (app.ready && (slicesLag || !app.withdrawn) && routes) {
                    routed.computeIfAbsent(app.name, _ -> new HashSet<>()).add(address);
                }
            }
        }
        return new Holdings(
                NS,
                Stream.concat(
                                Stream.of(rule()),
                                others.stream().filter(each -> each.namespace().equals(NS)))
                        .toList(),
                workloads.stream()
                        .filter(each -> !unreadable.containsKey(Survey.kindOf(each.peer())))
                        .toList(),
                unreadable,
                pods,
                services.entrySet().stream()
                        .map(each -> Exposure.read(
                                tree("{metadata: {name: %s}, spec: {selector: {app: %1$s}, ipFamilies: [IPv4], %s}}"
                                        .formatted(each.getKey(), each.getValue()))))
                        .toList(),
                routed,
                Map.of(),
                policies.stream().map(each -> Policy.read(tree(each))).toList(),
                scalers.entrySet().stream()
                        .map(each -> new Holdings.Scaler(each.getKey(), "Deployment", each.getKey(), each.getValue()))
                        .toList());
    }

    Situation situation() {
        Holdings holdings = holdings();
        Rule rule = rule();
        Membership membership = Membership.of(rule, holdings);
        Set<Peer> members = membership.workloads().stream().map(Workload::peer).collect(Collectors.toSet());
        Usage usage = new Usage(doubt, coveredFrom, now, new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        for (Usage.Traffic call : traffic) {
            boolean from = members.contains(call.client());
            (from && members.contains(call.server()) ? usage.internal() : from ? usage.outbound() : usage.inbound())
                    .add(call);
        }
        Map<Rule.Name, Rule> all = new HashMap<>(Map.of(rule.id(), rule));
        others.forEach(other -> all.put(other.id(), other));
        return new Situation(
                now,
                holdings,
                membership,
                Dependencies.of(rule, all),
                usage,
                new Situation.Standby(missingSince, listeningSince, "no pod", routedAt, routedAt, "web", demand),
                rule.spec().schedule().at(now),
                Proxy.NONE,
                new Disuse.Scope(
                        mayDelete,
                        system,
                        labelled,
                        new Usage(othersDoubt, START, now, othersCalls, List.of(), List.of())),
                "ebb-system",
                this);
    }

    /** Steps the rule until it rests. */
    Stage settle() {
        for (int steps = 0; steps < 100; steps++) {
            Status before = status();
            int actions = done.size();
            step();
            if (status().equals(before) && done.size() == actions) {
                return this;
            }
        }
        throw new AssertionError("it never rests: " + done);
    }

    void step() {
        Phase phase = status().phase();
        missingSince = wakerUp || phase == Phase.AWAKE ? null : Objects.requireNonNullElse(missingSince, now);
        routedAt = wakerUp && routes && phase == Phase.STOPPING ? Objects.requireNonNullElse(routedAt, now) : null;
        listeningSince = wakerUp && phase != Phase.AWAKE && !services.isEmpty()
                ? Objects.requireNonNullElse(listeningSince, now)
                : null;
        Step step = Cycle.step(rule(), situation());
        assertThat(step.due()).isAfter(now);
        for (Step.Action action : step.actions()) {
            perform(action);
            if (--crashAfter == 0) {
                routedAt = missingSince = null;
                withdrawnAt.clear();
                return;
            }
        }
        condemnedAt = condemnedAt == null && step.condemns() ? now : condemnedAt;
        status = step.status().json();
        assertThat(status()).as("what is read back").isEqualTo(step.status());
        step.events().forEach(event -> events.add(event.reason().word()));
        demand = status().phase() == Phase.WAKING ? null : demand;
    }

    private void perform(Step.Action action) {
        switch (action) {
            case Step.Scale(Workload workload, int replicas) -> {
                done.add(workload.name() + "=" + replicas);
                scale(workload.name(), replicas, "");
            }
            case Step.Withdraw(Replica pod) -> {
                done.add("withdraw " + pod.name());
                apps.get(pod.workload().getName()).withdrawn = true;
                withdrawnAt.put(pod.uid(), now);
            }
            case Step.PauseScaler(String name, boolean paused) -> {
                done.add(name + (paused ? " paused" : " resumed"));
                scalers.put(name, paused);
            }
        }
    }

    void scale(String name, int replicas, String manager) {
        App app = apps.get(name);
        app.replicas = replicas;
        app.manager = manager;
        app.withdrawn = false;
        app.pods = kubelet && !app.kind.equals("CronJob") ? replicas : app.pods;
    }

    /** In steps of a second at first and at last, as a stop takes several. */
    Stage pass(String duration) {
        Instant end = now.plus(Durations.parse(duration));
        settle();
        while (now.isBefore(end)) {
            boolean still = status().phase() != Phase.STOPPING;
            now = Times.earlier(end, now.plusSeconds(still && now.until(end).toSeconds() > 60 ? 60 : 1));
            settle();
        }
        return this;
    }

    /** No controller runs for this long. The next knows nothing of what the last had seen. */
    Stage outage(String duration) {
        now = coveredFrom = now.plus(Durations.parse(duration));
        routedAt = missingSince = listeningSince = null;
        return settle();
    }

    Stage asleep() {
        pass("16m");
        assertThat(status().phase()).as("%s", status()).isEqualTo(Phase.ASLEEP);
        done.clear();
        return this;
    }

    List<String> scalings() {
        return done.stream().filter(each -> !each.startsWith("withdraw")).toList();
    }

    @Override
    public boolean isScraped(Replica pod, int port) {
        return port == 9090;
    }

    @Override
    public boolean isBackground(Peer server) {
        return server.getName().equals("collector");
    }

    @Override
    public String manager(Workload workload) {
        return apps.get(workload.name()).manager;
    }

    @Override
    public boolean isFalling(Peer workload) {
        return false;
    }

    @Override
    public Instant withdrawnAt(Replica pod) {
        return withdrawnAt.get(pod.uid());
    }
}
