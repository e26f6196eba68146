package dev.ebb.controller.rules;

import com.google.common.collect.Sets;
import dev.ebb.controller.kube.Paths;
import dev.ebb.controller.use.Use;
import dev.ebb.inventory.Pod;
import dev.ebb.inventory.kube.Kube;
import dev.ebb.inventory.kube.Refusal;
import dev.ebb.inventory.kube.Tree;
import dev.ebb.v1.WakerPlan;
import dev.ebb.wire.Times;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries out the steps of one namespace's rules. For one thread at a time. */
final class Reconciler implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Reconciler.class);

    /** How long the waker goes on taking calls after a wake, for DNS caches and load balancers that lag. */
    static final Duration LINGER = Duration.ofSeconds(40);

    /** Traffic changes a status with every caller. */
    private static final Duration REWORD_EVERY = Duration.ofSeconds(30);

    private static final Duration WHILE_BUSY = Duration.ofMillis(500);
    private static final Duration BUSY_AT_MOST = Duration.ofMinutes(10);
    private static final Duration WITH_A_WAKER = Duration.ofSeconds(5);
    private static final Set<String> TRAFFIC =
            Stream.of(Use.Kind.values()).map(Use.Kind::reason).collect(Collectors.toSet());

    private record Lingering(WakerPlan.Application application, Instant until) {}

    final Survey survey;

    private final Surroundings world;
    private final String namespace;
    private final Writes writes;
    private final Lookups lookups;
    private final Wakers wakers;
    private final Situations gatherer;
    private final StopNotes notes;
    private final Map<String, Routing> routings = new HashMap<>();
    private final Map<String, Instant> writtenAt = new HashMap<>();

    /** By name, so that a rule that is deleted still lingers. */
    private final Map<String, Lingering> lingering = new HashMap<>();

    /** The rules for which this pass has found the namespace due. */
    private final Set<Rule> condemning = new HashSet<>();

    private boolean busy;

    /** {@code changed} is run when the waker has news. */
    Reconciler(Surroundings world, String namespace, Runnable changed) {
        this.world = world;
        this.namespace = namespace;
        survey = new Survey(
                world.api(),
                namespace,
                world.clock(),
                uid -> world.inventory().pod(uid) instanceof Pod pod ? pod.workload() : null);
        writes = new Writes(world.api());
        wakers = new Wakers(world, namespace, survey, changed);
        lookups = new Lookups(world, wakers);
        notes = new StopNotes(writes, survey);
        gatherer = new Situations(world, survey, wakers, lookups);
    }

    /** Whether a rule was between two states after the last pass, so that each change matters at once. */
    boolean isBusy() {
        return busy;
    }

    /** Takes one step of each rule. Returns when to do so again, or null if the namespace needs no more. */
    @Nullable
    Instant pass() throws IOException {
        try {
            return stepAll();
        } catch (IOException | RuntimeException e) {
            // A server that sheds load has changed nothing, and would only be asked for more.
            if (!(e instanceof Refusal refusal && refusal.isOverloaded())) {
                survey.forgetAll();
            }
            throw e;
        }
    }

    private @Nullable Instant stepAll() throws IOException {
        Holdings holdings = survey.read();
        Instant now = world.clock().instant().truncatedTo(ChronoUnit.MILLIS);
        Set<String> uids = holdings.rules().stream().map(Rule::uid).collect(Collectors.toSet());
        Sets.difference(routings.keySet(), uids)
                .immutableCopy()
                .forEach(uid -> Objects.requireNonNull(routings.remove(uid)).close());
        writtenAt.keySet().retainAll(uids);
        busy = holdings.rules().stream().anyMatch(rule -> isBusy(rule.status(), now));
        if (busy || holdings.rules().stream().anyMatch(rule -> rule.awaitsPods(now))) {
            // The watch leaves out the slices that Kubernetes keeps.
            survey.changed(Survey.SLICES);
        }

        Map<Rule, Situation> situations = new LinkedHashMap<>();
        Map<Rule.Name, Rule> related = gatherer.related(holdings);
        for (Rule rule : holdings.rules()) {
            situations.put(rule, gatherer.of(rule, holdings, related, routing(rule), now));
        }
        boolean guarded = wakers.guard(ports(situations, now), holdings);
        wakers.follow(plan(situations, guarded, now), holdings);

        Instant due = Instant.MAX;
        IOException failure = null;
        condemning.clear();
        for (var each : situations.entrySet()) {
            try {
                due = Times.earlier(due, step(each.getKey(), each.getValue()));
            } catch (IOException e) {
                // One rule's trouble must not keep another asleep.
                failure = e;
                report(each.getKey(), e, now);
            }
        }
        if (!condemning.isEmpty() && condemning.size() == situations.size()) {
            due = deleteNamespace(due, now);
        }
        boolean needed = situations.entrySet().stream().anyMatch(each -> needsWaker(each.getKey(), each.getValue()));
        if (world.leading().getAsBoolean()) {
            notes.update(holdings, now);
        }
        if (world.leading().getAsBoolean() && wakers.run(needed, holdings)) {
            due = Times.earlier(due, now.plus(busy ? WHILE_BUSY : WITH_A_WAKER));
        }
        if (failure != null) {
            throw failure;
        }
        return due.equals(Instant.MAX) ? null : due;
    }

    private static boolean isBusy(Status status, Instant now) {
        return (status.phase() == Phase.STOPPING || status.phase() == Phase.WAKING)
                && status.since() instanceof Instant since
                && since.plus(BUSY_AT_MOST).isAfter(now);
    }

    private Routing routing(Rule rule) {
        return routings.computeIfAbsent(rule.uid(), _ -> new Routing(world, wakers, survey));
    }

    private static boolean needsWaker(Rule rule, Situation situation) {
        return !rule.status().routes().isEmpty()
                && (rule.status().phase() != Phase.AWAKE
                        || rule.awaitsPods(situation.now())
                        || situation.proxy().isWanted());
    }

    /** Until when its routes stay in the plan, as things stand. */
    private static Instant plannedUntil(Rule rule, Situation situation) {
        return (needsWaker(rule, situation)
                        ? situation.now()
                        : Objects.requireNonNullElse(rule.status().since(), Instant.EPOCH))
                .plus(LINGER);
    }

    private static List<WakerPolicy.Port> ports(Map<Rule, Situation> situations, Instant now) {
        List<WakerPolicy.Port> ports = new ArrayList<>();
        situations.forEach((rule, situation) -> {
            if (plannedUntil(rule, situation).isAfter(now)) {
                Policies policies = new Policies(rule, situation);
                List<Workload> members = Cycle.recorded(rule.status().workloads(), situation.holdings());
                rule.status()
                        .routes()
                        .forEach(route -> ports.add(new WakerPolicy.Port(route, policies.admitted(route, members))));
            }
        });
        return ports;
    }

    /** Unless the ports are {@code guarded}, it has only the applications whose calls come to the waker already. */
    private List<WakerPlan.Application> plan(Map<Rule, Situation> situations, boolean guarded, Instant now) {
        Map<String, WakerPlan.Application> plan = new TreeMap<>();
        situations.forEach((rule, situation) -> {
            Status status = rule.status();
            Instant until = plannedUntil(rule, situation);
            boolean routed = situation.holdings().slices().keySet().stream()
                    .anyMatch(name -> name.contains(WakerSlices.mark(rule)));
            if (until.isAfter(now) && !status.routes().isEmpty() && (guarded || routed)) {
                WakerPlan.Application application = new Plans(rule, situation, lookups).application();
                plan.put(rule.name(), application);
                lingering.put(
                        rule.name(),
                        new Lingering(
                                application.toBuilder()
                                        .setPhase(WakerPlan.Phase.AWAKE)
                                        .setKnocking(false)
                                        .build(),
                                until));
            }
        });
        Set<Integer> ports = plan.values().stream()
                .flatMap(each -> each.getRoutesList().stream())
                .map(WakerPlan.Route::getPort)
                .collect(Collectors.toSet());
        lingering.values().removeIf(each -> !each.until.isAfter(now));
        lingering.forEach((name, each) -> {
            if (each.application.getRoutesList().stream().noneMatch(route -> ports.contains(route.getPort()))) {
                plan.putIfAbsent(name, each.application);
            }
        });
        return List.copyOf(plan.values());
    }

    private Instant step(Rule rule, Situation situation) throws IOException {
        Instant now = situation.now();
        Step step = decide(rule, situation);
        Status status = step.status();
        Phase phase = rule.status().phase();
        boolean wakes = phase == Phase.WAKING || status.phase() == Phase.WAKING;
        if (!(wakes ? world.mayWake() : world.leading()).getAsBoolean()) {
            return step.due();
        }
        if (phase == Phase.AWAKE && (status.phase() != Phase.AWAKE || rule.asks("sleep")) && !survey.isNew()) {
            // Not every kind is watched, and a stop must rest on what is there now.
            survey.forgetAll();
            return now;
        }
        Diversion diversion = routing(rule).diversion;
        boolean protect =
                phase != Phase.AWAKE || status.phase() != Phase.AWAKE || diversion.isUnderWay(rule, situation.proxy());
        // A wake goes first, and a stop only once its routes are as they should be.
        if (status.phase() != Phase.WAKING && reroute(rule, situation)) {
            return now;
        }
        perform(rule, step.actions());
        // The finalizer comes before the record, and goes after it. A rule that is being deleted can't get one.
        Rule current = protect && rule.deleting() ? rule : writes.protect(rule, protect);
        boolean write = (protect || !rule.deleting()) && isWorthWriting(rule, status, now);
        if (write) {
            writes.status(current, status);
            writtenAt.put(rule.uid(), now);
            world.background().execute(() -> step.events().forEach(event -> writes.tell(rule, event, now)));
        }
        if (write || !current.equals(rule)) {
            survey.changed(Rule.RESOURCE);
            return now;
        }
        boolean moved = !step.actions().isEmpty() || (status.phase() == Phase.WAKING && reroute(rule, situation));
        if (step.condemns()) {
            condemning.add(rule);
        }
        if (moved || diversion.update(rule, situation)) {
            return now;
        }
        return diversion.isWaiting() ? Times.earlier(step.due(), now.plus(WHILE_BUSY)) : step.due();
    }

    /** Every rule has found it due. That must rest on what is there now, and so may take another pass. */
    private Instant deleteNamespace(Instant due, Instant now) throws IOException {
        Tree object = survey.namespace();
        if (object.at("metadata", "deletionTimestamp").exists()) {
            return due;
        }
        if (survey.isNew()) {
            world.api().deleteUnchanged(Paths.of("v1", "", "namespaces", namespace), object);
            LOG.info("Deleted the namespace {}, as it had gone unused for its rules' deleteAfter", namespace);
        }
        survey.forgetAll();
        return now;
    }

    private static Step decide(Rule rule, Situation situation) throws IOException {
        try {
            return Cycle.step(rule, situation);
        } catch (UncheckedIOException e) {
            throw Objects.requireNonNull(e.getCause());
        }
    }

    private boolean reroute(Rule rule, Situation situation) throws IOException {
        boolean changed = routing(rule).update(rule, situation);
        if (changed) {
            survey.changed(Survey.SLICES);
        }
        return changed;
    }

    /** One that is refused holds up no other. */
    private void perform(Rule rule, List<Step.Action> actions) throws IOException {
        Refusal refused = null;
        for (Step.Action action : actions) {
            try {
                perform(rule, action);
            } catch (Refusal e) {
                refused = e;
            }
        }
        if (refused != null) {
            throw refused;
        }
    }

    private void perform(Rule rule, Step.Action action) throws IOException {
        switch (action) {
            case Step.Scale(Workload workload, int replicas) -> {
                survey.changed(workload.id().resource());
                if (replicas == 0) {
                    lookups.stopped(workload.peer());
                }
            }
            case Step.Withdraw(Replica pod) -> {
                survey.changed(Survey.PODS);
                lookups.withdrew(pod);
            }
            case Step.PauseScaler _ -> survey.changed(Survey.SCALERS);
            case Step.Unroute _ -> survey.changed(Survey.SLICES);
            case Step.EndKeepAwake _ -> survey.changed(Rule.RESOURCE);
        }
        writes.perform(rule, action, world.clock().instant());
    }

    private boolean isWorthWriting(Rule rule, Status status, Instant now) {
        Status old = rule.status();
        return !status.equals(old)
                && (!withoutTraffic(status).equals(withoutTraffic(old))
                        || writtenAt
                                .getOrDefault(rule.uid(), Instant.MIN)
                                .plus(REWORD_EVERY)
                                .isBefore(now));
    }

    private static Map<String, Object> withoutTraffic(Status status) {
        Map<String, Object> json = status.json();
        if (TRAFFIC.contains(status.reason())) {
            json.keySet().removeAll(List.of("reason", "message"));
        }
        json.put(
                "conditions",
                status.conditions().stream()
                        .filter(each -> !TRAFFIC.contains(each.reason()))
                        .toList());
        return json;
    }

    /** Shows in the status what the API server will go on refusing. */
    private void report(Rule rule, IOException failure, Instant now) {
        if (failure instanceof Refusal refusal && refusal.isFinal() && !refusal.isNotFound()) {
            Step step = Cycle.refused(rule, Kube.cause(failure), now);
            try {
                if (!step.status().equals(rule.status())) {
                    writes.status(rule, step.status());
                    step.events().forEach(event -> writes.tell(rule, event, now));
                }
            } catch (IOException e) {
                failure.addSuppressed(e);
            }
        }
    }

    @Override
    public void close() {
        routings.values().forEach(Routing::close);
        wakers.close();
    }
}
