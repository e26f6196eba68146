package dev.ebb.operator.sleep.run;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import dev.ebb.api.rule.Phase;
import dev.ebb.api.rule.Rule;
import dev.ebb.api.rule.RuleStatus;
import dev.ebb.common.Counts;
import dev.ebb.common.Durations;
import dev.ebb.common.Peers;
import dev.ebb.common.Times;
import dev.ebb.controller.use.Coverage;
import dev.ebb.controller.use.ObservedUse;
import dev.ebb.controller.use.Traffic;
import dev.ebb.controller.use.Use;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Lifetime;
import dev.ebb.inventory.Service;
import dev.ebb.kube.ApiException;
import dev.ebb.kube.Installation;
import dev.ebb.kube.json.Tree;
import dev.ebb.kube.meta.Condition;
import dev.ebb.operator.sleep.SleepEnvironment;
import dev.ebb.operator.sleep.WakerDeployment;
import dev.ebb.operator.sleep.WakerLink;
import dev.ebb.operator.snapshot.ServiceView;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Peer;
import dev.ebb.v1.Protocol;
import dev.ebb.v1.WakerPlan;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** The real {@link RuleReconciler} on a stepped clock, in one namespace whose Kubernetes, agents and waker are played by hand. */
final class SimulatedNamespace implements InstantSource, SleepEnvironment.Network {
    static final String NS = "shop";
    static final Instant START = Instant.parse("2026-01-05T10:00:00Z");
    static final Peer VISITOR = Peers.address("203.0.113.9");
    static final String SERVICE = "clusterIPs: [10.96.0.1], ports: [{port: 80, targetPort: 8080}]";

    private static final YAMLMapper YAML = new YAMLMapper();
    private static final Map<String, Tree> PARSED = new ConcurrentHashMap<>();
    private static final List<String> WATCHED = List.of(
            Rule.RESOURCE,
            "pods",
            "services",
            "deployments",
            "statefulsets",
            "cronjobs",
            "scaledobjects",
            "ingresses",
            "networkpolicies",
            "limitranges",
            "resourcequotas");

    final FakeApiServer api = new FakeApiServer(this);
    final List<FakeWaker> wakers =
            IntStream.range(0, 3).mapToObj(index -> new FakeWaker(this, index)).toList();
    final FakeWaker waker = wakers.getFirst();
    final Inventory inventory = Inventory.fixed();

    final Map<String, App> apps = new LinkedHashMap<>();
    final Map<String, String> services = new LinkedHashMap<>();
    final List<String> policies = new ArrayList<>();
    final Map<String, Boolean> scalers = new HashMap<>();

    /** Further objects by resource, as YAML: of this namespace, and of every other. */
    final ListMultimap<String, String> objects = ArrayListMultimap.create();

    final ListMultimap<String, String> foreign = ArrayListMultimap.create();
    final List<Tree> others = new ArrayList<>();
    final List<Traffic> traffic = new ArrayList<>();
    final List<Use> inContainers = new ArrayList<>();

    /** The addresses in Kubernetes' own slice of each Service. */
    final Map<String, List<String>> routed = new HashMap<>();

    /** The Services whose slices Kubernetes was refused, and does not try again by itself. */
    final Set<String> backingOff = new HashSet<>();

    /** The pods that the controller's watch has not told of. */
    final Set<String> untold = new HashSet<>();

    /** The resources whose watch tells of no change. */
    final Set<String> stuck = new HashSet<>();

    final List<String> done = new ArrayList<>();
    final List<String> events = new ArrayList<>();
    final List<String> lost = new ArrayList<>();
    int delivered;

    /** Hears of each count that Ebb is about to set. */
    ObjIntConsumer<App> scaling = (_, _) -> {};

    Instant now = START;
    String spec = "selector: {}";
    String metadata = "";
    String keepAwakeUntil = "";
    long generation = 1;
    String doubt = "";
    Instant coveredFrom = START;
    Instant sampledTo = Instant.MAX;
    String demand;
    boolean wakerUp = true;
    boolean routes = true;
    boolean slicesLag;
    boolean leading = true;
    boolean itsTurn = true;
    String mode = "Enforce";
    String idleAfter = "idleAfter: 15m,";
    boolean mayDelete = true;
    boolean mayProxy = true;
    boolean system;
    boolean labelled = true;
    boolean terminating;
    Instant condemnedAt;

    private final Set<String> knownUids = new HashSet<>();
    int mapReads;
    private final Map<String, Object> watched = new HashMap<>();
    private final Map<Tree, Rule> rulesRead = new HashMap<>();
    private RuleReconciler reconciler;

    /** web calls api, which calls db. */
    static SimulatedNamespace shop() {
        SimulatedNamespace simulation = new SimulatedNamespace();
        simulation.serve("Deployment", "web", 3);
        simulation.serve("Deployment", "api", 2);
        simulation.serve("StatefulSet", "db", 1);
        simulation.call(simulation.peer("web"), simulation.peer("api"), 8080);
        simulation.call(simulation.peer("api"), simulation.peer("db"), 8080);
        return simulation;
    }

    @Override
    public Instant instant() {
        return now;
    }

    @Override
    public WakerLink link(InetSocketAddress address, WakerPlan first, Runnable changed) {
        return wakers.stream()
                .filter(each -> each.address.equals(address.getAddress().getHostAddress()))
                .findAny()
                .orElseThrow()
                .link();
    }

    @Override
    public Runnable probeRoute(InetSocketAddress service) {
        return () -> {};
    }

    /** An Ingress that leads to these Services, of a class with this controller. */
    void ingress(String controller, String... backends) {
        String name = "door" + objects.get("ingresses").size();
        objects.put("ingressclasses", "{metadata: {name: %s}, spec: {controller: %s}}".formatted(name, controller));
        objects.put(
                "ingresses",
                "{metadata: {namespace: shop, name: %s}, spec: {ingressClassName: %1$s, rules: [{http: {paths: %s}}]}}"
                        .formatted(
                                name,
                                Stream.of(backends)
                                        .map("{backend: {service: {name: %s}}}"::formatted)
                                        .toList()));
    }

    App add(String kind, String name, int replicas) {
        App app = new App(kind, name, replicas, apps.size());
        apps.put(name, app);
        return app;
    }

    /** One that the rule does not cover. */
    App outsider(String name) {
        App app = add("Deployment", name, 1);
        app.metadata = "labels: {ebb.dev/exclude: 'true'}";
        return app;
    }

    App serve(String kind, String name, int replicas) {
        services.put(name, SERVICE);
        return add(kind, name, replicas);
    }

    Peer peer(String name) {
        return apps.get(name).peer();
    }

    /** A short call, as its server sees it. */
    void call(Peer client, Peer server, int port) {
        traffic.add(new Traffic(
                client, server, port, Edge.Class.USE, now, null, "", false, new Counts(1, 0, 0, 100, 100), null));
    }

    /** A connection that stays open. */
    void connect(Peer client, Peer server, int port) {
        traffic.add(new Traffic(
                client, server, port, Edge.Class.USE, now, now, "", false, new Counts(1, 0, 1, 100, 100), null));
    }

    /** A short call as its client sees it: to a Service or, with no name, to a pod's address. */
    void dial(Peer client, Peer server, int port, String service) {
        traffic.add(new Traffic(
                client, server, port, Edge.Class.USE, now, null, service, true, new Counts(1, 0, 0, 100, 100), null));
    }

    /** A visitor calls a Service, and reaches any one of its endpoints. */
    void visit(String service, Random random) {
        List<String> pods = routed.getOrDefault(service, List.of());
        List<FakeWaker> inService =
                wakers.stream().filter(each -> each.isIn(service)).toList();
        int endpoints = pods.size() + inService.size();
        int chosen = endpoints == 0 ? -1 : random.nextInt(endpoints);
        if (chosen >= pods.size()) {
            inService.get(chosen - pods.size()).held.add(service);
        } else if (chosen >= 0
                && apps.get(service).isListening(now)
                && apps.get(service).addresses().contains(pods.get(chosen))) {
            call(VISITOR, peer(service), 8080);
            delivered++;
        } else {
            lost.add("a call to %s at %s, with the endpoints %s, after %s".formatted(service, now, pods, done));
        }
    }

    static Tree tree(String yaml) {
        return PARSED.computeIfAbsent(yaml, _ -> tree(YAML.readValue(yaml, Object.class)));
    }

    static Tree tree(Object value) {
        return new Tree(texts(value));
    }

    private static Object texts(Object value) {
        return switch (value) {
            case Map<?, ?> fields ->
                Map.copyOf(
                        Maps.transformValues(Maps.filterValues(fields, Objects::nonNull), SimulatedNamespace::texts));
            case List<?> items -> items.stream().map(SimulatedNamespace::texts).toList();
            default -> value.toString();
        };
    }

    static Tree rule(String namespace, String name, String spec, String status) {
        return tree("{metadata: {namespace: %s, name: %s, uid: %1$s-%2$s}, spec: {%s}, status: {%s}}"
                .formatted(namespace, name, spec, status));
    }

    Tree ruleObject() {
        return tree("{metadata: {namespace: shop, name: shop, uid: u, generation: %d, %s}, spec: {mode: %s, %s %s}, status: {}}"
                        .formatted(generation, metadata, mode, idleAfter, spec))
                .over(tree("metadata: {annotations: {ebb.dev/keep-awake-until: '%s'}}".formatted(keepAwakeUntil)));
    }

    Tree service(String name) {
        return tree("{metadata: {name: %s}, spec: {selector: {app: %1$s}, ipFamilies: [IPv4], %s}}"
                .formatted(name, services.get(name)));
    }

    Rule rule() {
        return rulesRead.computeIfAbsent(api.current(ruleObject()), Rule::read);
    }

    RuleStatus status() {
        return rule().status();
    }

    Condition condition(String type) {
        return status().conditions().stream()
                .filter(each -> each.type().equals(type))
                .findFirst()
                .orElse(null);
    }

    Map<String, Integer> replicas() {
        return Maps.transformValues(apps, app -> app.replicas);
    }

    /** Such as {@code db EphemeralData}. */
    List<String> leftRunning() {
        return status().leftRunning().stream()
                .map(each -> each.name() + " " + each.reason())
                .toList();
    }

    private ObservedUse usage(Set<Peer> workloads) {
        mapReads++;
        Map<Peer, Coverage> coverage = new HashMap<>();
        for (App app : apps.values()) {
            String why = app.isReady(now) && !app.withdrawn ? doubt + app.doubt : "no pod is ready";
            coverage.put(
                    app.peer(),
                    why.isEmpty()
                            ? new Coverage("", Times.later(coveredFrom, app.startedAt), now, sampledTo)
                            : Coverage.none(why));
        }
        return new ObservedUse(
                traffic.stream()
                        .filter(call -> workloads.contains(call.client()) || workloads.contains(call.server()))
                        .toList(),
                List.copyOf(inContainers),
                coverage,
                Maps.toMap(workloads, _ -> coveredFrom));
    }

    RuleReconciler reconciler() {
        if (reconciler == null) {
            SleepEnvironment environment = new SleepEnvironment(
                    api,
                    this,
                    inventory,
                    this::usage,
                    () -> others.stream().map(Rule::read).toList(),
                    new Installation(system ? NS : "ebb-system"),
                    new WakerDeployment("ebb", "Never", List.of(), new WakerDeployment.Scale(1, 1, 128)),
                    new SleepEnvironment.Powers(mayProxy, mayDelete),
                    this,
                    () -> "PEM",
                    List.of(),
                    () -> RuleLookups.quietPods(inventory, List.of(), List.of(rule())),
                    () -> leading,
                    () -> true,
                    _ -> itsTurn,
                    Runnable::run);
            reconciler = new RuleReconciler(environment, NS, () -> {});
        }
        return reconciler;
    }

    /** The next controller knows nothing of what this one had seen. */
    void restart() {
        reconciler = null;
    }

    /** What the kubelet, the EndpointSlice controller and the chart's two admission policies do. */
    void kubernetes() {
        RuleStatus status = status();
        for (App app : apps.values()) {
            app.withdrawn &= status.phase() == Phase.STOPPING
                    || app.withdrawnAt.plusSeconds(10).isAfter(now);
        }
        for (String name : services.keySet()) {
            Tree spec = service(name).at("spec");
            List<String> before = routed.getOrDefault(name, List.of());
            List<String> wanted = apps.values().stream()
                    .filter(app -> routes
                            && app.podLabels()
                                    .entrySet()
                                    .containsAll(spec.labels("selector").entrySet()))
                    .filter(app ->
                            spec.is("publishNotReadyAddresses") || (app.isReady(now) && (slicesLag || !app.withdrawn)))
                    .flatMap(app -> app.addresses().stream())
                    .toList();
            if (!before.containsAll(wanted)
                    && status.routes().stream()
                            .anyMatch(route -> route.held() && route.service().equals(name))) {
                backingOff.add(name);
            }
            routed.put(
                    name,
                    backingOff.contains(name)
                            ? before.stream().filter(wanted::contains).toList()
                            : wanted);
        }
        wakers.forEach(FakeWaker::step);
        watch();
    }

    private void watch() {
        Set<String> gone = new HashSet<>(knownUids);
        Stream.concat(
                        wakers.stream().flatMap(each -> each.known().stream()),
                        apps.values().stream()
                                .flatMap(app -> IntStream.range(0, app.pods).mapToObj(app::known)))
                .filter(pod -> !untold.contains(pod.name()))
                .forEach(pod -> {
                    inventory.put(pod);
                    gone.remove(pod.uid());
                    knownUids.add(pod.uid());
                });
        for (String name : services.keySet()) {
            ServiceView service = ServiceView.read(service(name));
            inventory.put(new Service(
                    name,
                    NS,
                    name,
                    List.of(),
                    false,
                    service.selector(),
                    service.ports().stream()
                            .map(port -> new Service.Port(
                                    port.name(), port.number(), Protocol.TCP, "", port.among(Map.of()), 0))
                            .toList(),
                    List.of(),
                    Lifetime.since(Instant.EPOCH)));
            gone.remove(name);
            knownUids.add(name);
        }
        gone.forEach(uid -> inventory.remove(uid, now));
        knownUids.removeAll(gone);
    }

    /** One pass of the reconciler. Says whether there is more to do now. */
    boolean step() {
        kubernetes();
        int writes = api.writes;
        List<WakerPlan> plans = plans();
        for (String resource : WATCHED) {
            if (!stuck.contains(resource)
                    && hasChanged(resource, api.list(NS, resource).toList())) {
                reconciler().reader.changed(resource);
            }
        }
        if (hasChanged("namespaces", List.of(labelled, terminating))) {
            reconciler().reader.changed("namespaces");
        }
        if (hasChanged("foreign", foreign.toString())) {
            traffic.forEach(
                    call -> reconciler().reader.policiesChanged(call.client().getNamespace()));
        }
        try {
            return (reconciler().pass() instanceof Instant due && !due.isAfter(now))
                    || writes != api.writes
                    || !plans.equals(plans());
        } catch (IOException e) {
            return writes != api.writes || (e instanceof ApiException refusal && refusal.isConflict());
        } catch (UncheckedIOException _) {
            return true; // the controller has died
        }
    }

    private boolean hasChanged(String what, Object state) {
        return !state.equals(watched.put(what, state));
    }

    private List<WakerPlan> plans() {
        return wakers.stream().map(each -> each.plan).toList();
    }

    /** Steps the rule until it rests. */
    SimulatedNamespace settle() {
        for (int steps = 0; steps < 100; steps++) {
            if (!step()) {
                return this;
            }
        }
        throw new AssertionError("it never rests: " + done + status());
    }

    /** Steps the rule until it enters the phase, and no further. */
    void stepUntil(Phase phase) {
        for (int steps = 0; status().phase() != phase; steps++) {
            if (steps == 1000) {
                throw new AssertionError("it never gets " + phase + ": " + done + status());
            }
            if (!step()) {
                now = now.plusSeconds(1);
            }
        }
    }

    void scale(String name, int replicas, String manager) {
        apps.get(name).scale(replicas, manager, now);
    }

    /** In steps of a second at first and at last, as a stop takes several. */
    SimulatedNamespace pass(String duration) {
        Instant end = now.plus(Durations.parse(duration));
        settle();
        while (now.isBefore(end)) {
            boolean still = status().phase() != Phase.STOPPING;
            now = Times.earlier(end, now.plusSeconds(still && now.until(end).toSeconds() > 60 ? 60 : 1));
            settle();
        }
        return this;
    }

    /** No controller runs for this long. */
    SimulatedNamespace outage(String duration) {
        now = coveredFrom = now.plus(Durations.parse(duration));
        restart();
        return settle();
    }

    SimulatedNamespace asleep() {
        pass("16m");
        assertThat(status().phase()).as("%s", status()).isEqualTo(Phase.ASLEEP);
        done.clear();
        return this;
    }

    void askToSleep() {
        request("sleep");
    }

    void askToWake() {
        request("wake");
    }

    private void request(String action) {
        metadata = "annotations: {ebb.dev/request: %s %d}".formatted(action, now.getEpochSecond());
    }

    List<String> scalings() {
        return done.stream().filter(each -> !each.startsWith("withdraw")).toList();
    }
}
