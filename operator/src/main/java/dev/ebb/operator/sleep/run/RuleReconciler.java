package dev.ebb.operator.sleep.run;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Sets;
import dev.ebb.api.rule.Phase;
import dev.ebb.api.rule.Rule;
import dev.ebb.api.rule.RuleName;
import dev.ebb.api.rule.RuleStatus;
import dev.ebb.common.Times;
import dev.ebb.controller.use.Use;
import dev.ebb.inventory.Pod;
import dev.ebb.kube.ApiException;
import dev.ebb.kube.ApiPaths;
import dev.ebb.kube.KubeClients;
import dev.ebb.kube.json.KubeJson;
import dev.ebb.kube.json.Tree;
import dev.ebb.operator.sleep.RuleWriter;
import dev.ebb.operator.sleep.SleepEnvironment;
import dev.ebb.operator.sleep.decide.RuleContext;
import dev.ebb.operator.sleep.decide.RuleStateMachine;
import dev.ebb.operator.sleep.decide.RuleStep;
import dev.ebb.operator.sleep.routing.IngressRerouter;
import dev.ebb.operator.sleep.routing.NamespaceWakers;
import dev.ebb.operator.sleep.routing.ServiceRerouter;
import dev.ebb.operator.snapshot.NamespaceReader;
import dev.ebb.operator.snapshot.NamespaceSnapshot;
import dev.ebb.operator.snapshot.PodView;
import dev.ebb.operator.snapshot.WorkloadView;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries out the steps of one namespace's rules. For one thread at a time. */
public final class RuleReconciler implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RuleReconciler.class);

    /** Traffic changes a status with every caller. */
    private static final Duration REWORD_EVERY = Duration.ofSeconds(30);

    private static final Duration WHILE_BUSY = Duration.ofMillis(500);
    private static final Duration BUSY_AT_MOST = Duration.ofMinutes(10);
    private static final Duration WITH_A_WAKER = Duration.ofSeconds(5);

    /** No watch tells of traffic. */
    private static final Duration LOOK_EVERY = Duration.ofSeconds(10);

    private static final Set<String> TRAFFIC =
            Stream.of(Use.Kind.values()).map(Use.Kind::reason).collect(Collectors.toSet());

    final NamespaceReader reader;

    private final SleepEnvironment environment;
    private final String namespace;
    private final RuleWriter writer;
    private final RuleLookups lookups;
    private final NamespaceWakers wakers;
    private final RuleContexts contextReader;
    private final StopAnnotator notes;
    private final WakerPlanner planner;
    private final Map<String, ServiceRerouter> routings = new HashMap<>();
    private final Map<String, Instant> writtenAt = new HashMap<>();

    /** The rules for which this pass has found the namespace due. */
    private final Set<Rule> dueForDeletion = new HashSet<>();

    private boolean busy;
    private boolean awaited;
    private @Nullable Instant quietUntil;

    /** {@code changed} is run when the waker has news. */
    RuleReconciler(SleepEnvironment environment, String namespace, Runnable changed) {
        this.environment = environment;
        this.namespace = namespace;
        reader = new NamespaceReader(
                environment.api(),
                namespace,
                environment.clock(),
                uid -> environment.inventory().pod(uid) instanceof Pod pod ? pod.workload() : null);
        writer = new RuleWriter(environment.api());
        wakers = new NamespaceWakers(environment, namespace, reader, changed);
        lookups = new RuleLookups(environment, wakers);
        planner = new WakerPlanner(lookups);
        notes = new StopAnnotator(writer, reader);
        contextReader = new RuleContexts(environment, reader, wakers, lookups);
    }

    /** Whether a rule was between two states after the last pass, so that each change matters at once. */
    boolean isBusy() {
        return busy;
    }

    /**
     * If all rules were awake after the last pass, with no waker, the first time at which one of them may have to act; or else null.
     * A pass before then only brings their statuses up to date.
     */
    @Nullable
    Instant quietUntil() {
        return quietUntil;
    }

    /** Whether a caller waits at one of its wakers. Any thread may ask. */
    boolean isCalled() {
        return wakers.hasDemand();
    }

    /** Whether somebody waits for one of its rules to wake. */
    boolean isAwaited() {
        return awaited || isCalled();
    }

    /** Takes one step of each rule. Returns when to do so again, or null if the namespace needs no more. */
    @Nullable
    Instant pass() throws IOException {
        try {
            return stepAll();
        } catch (IOException | RuntimeException e) {
            // A server that sheds load has changed nothing, and would only be asked for more.
            if (!(e instanceof ApiException refusal && refusal.isOverloaded())) {
                reader.forgetAll();
            }
            throw e;
        }
    }

    private @Nullable Instant stepAll() throws IOException {
        quietUntil = null;
        NamespaceSnapshot snapshot = reader.read();
        Instant now = environment.clock().instant().truncatedTo(ChronoUnit.MILLIS);
        Set<String> uids = snapshot.rules().stream().map(Rule::uid).collect(Collectors.toSet());
        Sets.difference(routings.keySet(), uids)
                .immutableCopy()
                .forEach(uid -> Objects.requireNonNull(routings.remove(uid)).close());
        writtenAt.keySet().retainAll(uids);
        contextReader.retain(uids);
        if (reader.namespace().at("metadata", "deletionTimestamp").exists()) {
            return leave(snapshot, now);
        }
        busy = snapshot.rules().stream().anyMatch(rule -> isBusy(rule.status(), now));
        awaited = snapshot.rules().stream().anyMatch(Rule::isAwaited);
        if (busy || snapshot.rules().stream().anyMatch(rule -> rule.awaitsPods(now))) {
            // The watch leaves out the slices that Kubernetes keeps.
            reader.changed(NamespaceReader.SLICES);
        }

        wakers.find(snapshot);
        Map<Rule, RuleContext> contexts = new LinkedHashMap<>();
        Map<RuleName, Rule> related = contextReader.related(snapshot);
        for (Rule rule : snapshot.rules()) {
            contexts.put(rule, contextReader.of(rule, snapshot, related, routing(rule), now));
        }
        boolean guarded = wakers.guard(WakerPlanner.ports(contexts, now), snapshot);
        wakers.follow(planner.plan(contexts, guarded, now), snapshot);

        Instant due = Instant.MAX;
        IOException failure = null;
        dueForDeletion.clear();
        for (var each : contexts.entrySet()) {
            try {
                due = Times.earlier(due, step(each.getKey(), each.getValue()));
            } catch (IOException e) {
                // One rule's trouble must not keep another asleep.
                failure = e;
                report(each.getKey(), e, now);
            }
        }
        if (!dueForDeletion.isEmpty() && dueForDeletion.size() == contexts.size()) {
            due = deleteNamespace(now);
        }
        Set<String> needed = contexts.entrySet().stream()
                .filter(each -> WakerPlanner.needsWaker(each.getKey(), each.getValue()))
                .flatMap(each -> each.getKey().status().wakers().stream())
                .collect(Collectors.toSet());
        if (environment.leading().getAsBoolean() && notes.update(snapshot, now)) {
            due = Times.earlier(due, now.plus(StopAnnotator.RETRY_AFTER));
        }
        if (environment.leading().getAsBoolean() && wakers.run(needed, snapshot)) {
            due = Times.earlier(due, now.plus(busy ? WHILE_BUSY : WITH_A_WAKER));
        }
        if (failure != null) {
            throw failure;
        }
        if (contexts.isEmpty()) {
            return due.equals(Instant.MAX) ? null : due;
        }
        if (needed.isEmpty()
                && snapshot.rules().stream().allMatch(rule -> rule.status().phase() == Phase.AWAKE)) {
            quietUntil = due;
        }
        return Times.earlier(due, now.plus(LOOK_EVERY));
    }

    /**
     * A namespace that is being deleted can start no pod, so there is nothing to restore. Its wakers must go at once:
     * Kubernetes would wait for half of their long grace period.
     */
    private @Nullable Instant leave(NamespaceSnapshot snapshot, Instant now) throws IOException {
        if (!environment.leading().getAsBoolean()) {
            return now.plus(WITH_A_WAKER);
        }
        routings.values().forEach(ServiceRerouter::close);
        wakers.find(snapshot);
        wakers.follow(HashBasedTable.create(), snapshot);
        boolean any = wakers.run(Set.of(), snapshot);
        for (Rule rule : snapshot.rules()) {
            if (!writer.protect(rule, false).equals(rule)) {
                reader.changed(Rule.RESOURCE);
            }
        }
        return any ? now.plus(WITH_A_WAKER) : null;
    }

    private static boolean isBusy(RuleStatus status, Instant now) {
        return (status.phase() == Phase.STOPPING || status.phase() == Phase.WAKING)
                && status.since() instanceof Instant since
                && since.plus(BUSY_AT_MOST).isAfter(now);
    }

    private ServiceRerouter routing(Rule rule) {
        return routings.computeIfAbsent(rule.uid(), _ -> new ServiceRerouter(environment, wakers, reader));
    }

    private Instant step(Rule rule, RuleContext context) throws IOException {
        Instant now = context.now();
        RuleStep step = RuleStateMachine.step(rule, context);
        RuleStatus status = step.status();
        Phase phase = rule.status().phase();
        boolean wakes = phase == Phase.WAKING || status.phase() == Phase.WAKING;
        if (!(wakes ? environment.mayWake() : environment.leading()).getAsBoolean()) {
            return step.due();
        }
        boolean beginsStop = phase == Phase.AWAKE && (status.phase() != Phase.AWAKE || rule.asks("sleep"));
        if ((beginsStop || step.scalesDown()) && !reader.isNew()) {
            // Not every kind is watched, a watch may be behind, and a stop must rest on what is there now.
            reader.forgetAll();
            return now;
        }
        IngressRerouter rerouter = routing(rule).rerouter;
        boolean protect =
                phase != Phase.AWAKE || status.phase() != Phase.AWAKE || rerouter.isUnderWay(rule, context.proxy());
        // A wake goes first, and a stop only once its routes are as they should be.
        if (status.phase() != Phase.WAKING && reroute(rule, context)) {
            return now;
        }
        perform(rule, step.actions());
        // The finalizer comes before the record, and goes after it. A rule that is being deleted can't get one.
        Rule current = protect && rule.deleting() ? rule : writer.protect(rule, protect);
        boolean write = (protect || !rule.deleting()) && isWorthWriting(rule, status, now);
        if (write) {
            writer.status(current, status);
            writtenAt.put(rule.uid(), now);
            environment.background().execute(() -> step.events().forEach(event -> writer.tell(rule, event, now)));
        }
        if (write || !current.equals(rule)) {
            reader.changed(Rule.RESOURCE);
            boolean onlyReworded = !protect
                    && step.actions().isEmpty()
                    && current.equals(rule)
                    && withoutTraffic(status).equals(withoutTraffic(rule.status()));
            return onlyReworded && !step.namespaceDue() ? step.due() : now;
        }
        boolean moved = !step.actions().isEmpty() || (status.phase() == Phase.WAKING && reroute(rule, context));
        if (step.namespaceDue()) {
            dueForDeletion.add(rule);
        }
        if (moved || rerouter.update(rule, context)) {
            return now;
        }
        return rerouter.isWaiting() ? Times.earlier(step.due(), now.plus(WHILE_BUSY)) : step.due();
    }

    /** Every rule has found it due. That must rest on what is there now, and so may take another pass. */
    private Instant deleteNamespace(Instant now) throws IOException {
        Tree object = reader.namespace();

        if (reader.isNew()) {
            environment
                    .api()
                    .deleteUnchanged(
                            ApiPaths.of("v1", "", "namespaces", namespace),
                            object.text("metadata", "uid"),
                            object.text("metadata", "resourceVersion"));
            LOG.info("Deleted the namespace {}, as it had gone unused for its rules' deleteAfter", namespace);
        }
        reader.forgetAll();
        return now;
    }

    private boolean reroute(Rule rule, RuleContext context) throws IOException {
        boolean changed = routing(rule).update(rule, context);
        if (changed) {
            reader.changed(NamespaceReader.SLICES);
        }
        return changed;
    }

    /** One that is refused holds up no other. */
    private void perform(Rule rule, List<RuleStep.Action> actions) throws IOException {
        ApiException refused = null;
        for (RuleStep.Action action : actions) {
            try {
                perform(rule, action);
            } catch (ApiException e) {
                refused = e;
            }
        }
        if (refused != null) {
            throw refused;
        }
    }

    private void perform(Rule rule, RuleStep.Action action) throws IOException {
        switch (action) {
            case RuleStep.Scale(WorkloadView workload, int replicas) -> {
                reader.changed(workload.id().resource());
                if (replicas == 0) {
                    lookups.stopped(workload.peer());
                }
            }
            case RuleStep.CancelStop(WorkloadView workload) ->
                reader.changed(workload.id().resource());
            case RuleStep.Withdraw(PodView pod) -> {
                reader.changed(NamespaceReader.PODS);
                lookups.withdrew(pod);
            }
            case RuleStep.PauseScaler _ -> reader.changed(NamespaceReader.SCALERS);
            case RuleStep.Unroute _ -> reader.changed(NamespaceReader.SLICES);
            case RuleStep.EndKeepAwake _ -> reader.changed(Rule.RESOURCE);
        }
        writer.perform(rule, action, environment.clock().instant());
    }

    private boolean isWorthWriting(Rule rule, RuleStatus status, Instant now) {
        RuleStatus old = rule.status();
        return !status.equals(old)
                && (!withoutTraffic(status).equals(withoutTraffic(old))
                        || writtenAt
                                .getOrDefault(rule.uid(), Instant.MIN)
                                .plus(REWORD_EVERY)
                                .isBefore(now));
    }

    private static Map<String, Object> withoutTraffic(RuleStatus status) {
        Map<String, Object> json = KubeJson.plain(status);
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
        if (failure instanceof ApiException refusal && refusal.isFinal() && !refusal.isNotFound()) {
            RuleStep step = RuleStateMachine.refused(rule, KubeClients.cause(failure), now);
            try {
                if (!step.status().equals(rule.status())) {
                    writer.status(rule, step.status());
                    step.events().forEach(event -> writer.tell(rule, event, now));
                }
            } catch (IOException e) {
                failure.addSuppressed(e);
            }
        }
    }

    @Override
    public void close() {
        routings.values().forEach(ServiceRerouter::close);
        wakers.close();
    }
}
