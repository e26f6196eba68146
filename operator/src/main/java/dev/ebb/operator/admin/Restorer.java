package dev.ebb.operator.admin;

import dev.ebb.api.rule.Member;
import dev.ebb.api.rule.Phase;
import dev.ebb.api.rule.Rule;
import dev.ebb.api.rule.RuleName;
import dev.ebb.api.rule.RuleStatus;
import dev.ebb.api.rule.StopAnnotations;
import dev.ebb.kube.ApiClient;
import dev.ebb.kube.ApiException;
import dev.ebb.kube.ApiPaths;
import dev.ebb.kube.Kind;
import dev.ebb.kube.KubeClients;
import dev.ebb.kube.json.Tree;
import dev.ebb.kube.meta.Reason;
import dev.ebb.operator.sleep.RuleWriter;
import dev.ebb.operator.sleep.decide.ProxyDetection;
import dev.ebb.operator.sleep.decide.StepBuilder;
import dev.ebb.operator.snapshot.CustomKinds;
import dev.ebb.operator.snapshot.IngressView;
import dev.ebb.operator.snapshot.WakerObjects;
import dev.ebb.operator.snapshot.WorkloadView;
import dev.ebb.wire.Failure;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;

/** Puts back all that rules have stopped, from the Kubernetes API alone. It is safe beside a running controller. */
public final class Restorer {
    /** So that a controller that is still running stops nothing again before it is gone. */
    public static final Duration KEEP_AWAKE = Duration.ofMinutes(10);

    private static final int TRIES = 8;

    /**
     * What was done, one line for each change.
     *
     * @param failures what could not be, and why
     */
    public record Outcome(List<String> changes, List<String> failures) {}

    private interface Change {
        void make() throws IOException;
    }

    private final ApiClient api;
    private final RuleWriter writer;
    private final InstantSource clock;
    private final List<String> changes = new ArrayList<>();
    private final List<String> failures = new ArrayList<>();

    private Restorer(ApiClient api, InstantSource clock) {
        this.api = api;
        this.writer = new RuleWriter(api);
        this.clock = clock;
    }

    /** An empty namespace is all of them. A failure in one rule does not hold up the others. */
    public static Outcome restore(ApiClient api, String namespace, InstantSource clock) {
        Restorer restorer = new Restorer(api, clock);
        try {
            restorer.restore(namespace);
        } catch (IOException e) {
            throw new Failure("can't restore: " + KubeClients.cause(e), e);
        }
        return new Outcome(List.copyOf(restorer.changes), List.copyOf(restorer.failures));
    }

    private void restore(String namespace) throws IOException {
        Set<String> unfinished = new HashSet<>();
        List<Rule> rules =
                api.find(Rule.path(namespace, "")).each("items").map(Rule::read).toList();
        for (Rule rule : rules) {
            if (!attempt("the rule " + rule.id(), () -> restore(rule.id()))) {
                unfinished.add(rule.namespace());
            }
        }
        for (WorkloadView workload : noted(namespace, rules)) {
            if (!attempt(workload.title() + " in " + workload.peer().getNamespace(), () -> restore(workload))) {
                unfinished.add(workload.peer().getNamespace());
            }
        }
        for (Tree object :
                api.get(Kind.INGRESS.path(namespace, "")).each("items").toList()) {
            IngressView ingress = IngressView.read(object);
            if (!attempt("the Ingress " + ingress.namespace() + "/" + ingress.name(), () -> putBack(ingress))) {
                unfinished.add(ingress.namespace());
            }
        }
        String slices =
                "?labelSelector=" + ApiPaths.escape(WakerObjects.SLICE_MANAGED_BY + "=" + WakerObjects.SLICE_MANAGER);
        removeAll(namespace, Kind.SERVICE::path, WakerObjects.OWN, unfinished);
        removeAll(namespace, Kind.SLICE::path, slices, unfinished);
        removeAll(namespace, ApiPaths::autoscalers, WakerObjects.OWN, unfinished);
        removeAll(namespace, Kind.DEPLOYMENT::path, WakerObjects.OWN, unfinished);
        removeAll(namespace, ApiPaths::policies, WakerObjects.OWN, unfinished);
    }

    /** The workloads that say on themselves that they were stopped, whatever has become of their rules' status. */
    private List<WorkloadView> noted(String namespace, List<Rule> rules) throws IOException {
        List<WorkloadView> all = new ArrayList<>();
        for (Kind kind : Kind.STOPPABLE) {
            api.get(kind.path(namespace, "")).each("items").forEach(item -> all.add(WorkloadView.read(kind, item)));
        }
        for (Rule rule : rules) {
            all.addAll(CustomKinds.read(api, rule.namespace(), CustomKinds.namedBy(List.of(rule)))
                    .workloads());
        }
        return all.stream().filter(each -> each.note().exists()).toList();
    }

    private void restore(WorkloadView workload) throws IOException {
        restore(
                workload.peer().getNamespace(),
                workload.id()
                        .recorded(workload.note().replicas(), 0, workload.note().scaler(), Map.of()));
        writer.note(workload, StopAnnotations.NONE, "");
    }

    /** Lets Kubernetes put pods into the Services that a wake was holding. */
    private Rule release(Rule rule, Instant now) throws IOException {
        Set<String> held = rule.status().routes().stream()
                .filter(RuleStatus.Route::held)
                .map(RuleStatus.Route::service)
                .collect(Collectors.toSet());
        if (held.isEmpty()
                && rule.status().conditions().stream()
                        .noneMatch(each -> each.type().equals(RuleStatus.WOKEN))) {
            return rule;
        }
        StepBuilder builder = new StepBuilder(rule, now);
        builder.routes =
                builder.routes.stream().map(route -> route.holding(false)).toList();
        builder.conditions.drop(RuleStatus.WOKEN);
        Rule released = writer.status(rule, builder.step().status());
        for (Tree slice : api.listMetadata(Kind.SLICE.path(rule.namespace(), ""))) {
            if (held.contains(slice.text("metadata", "labels", WakerObjects.SLICE_SERVICE))) {
                writer.resync(rule.namespace(), slice.text("metadata", "name"), now);
            }
        }
        return released;
    }

    private void putBack(IngressView ingress) throws IOException {
        if (!ingress.renaming(IngressView::original).isEmpty()) {
            api.patch(ingress.path() + ApiPaths.AS_EBB, ingress.renaming(IngressView::original));
            changes.add("Ingress %s/%s put back".formatted(ingress.namespace(), ingress.name()));
        }
    }

    private void restore(RuleName name) throws IOException {
        Tree object = api.find(Rule.path(name.namespace(), name.name()));
        if (!object.exists()) {
            return;
        }
        Rule rule = Rule.read(object);
        Instant now = clock.instant().truncatedTo(ChronoUnit.SECONDS);
        if (rule.settings().enforce() && !rule.isKeptAwake(now.plus(KEEP_AWAKE.dividedBy(2)))) {
            Map<String, String> annotations =
                    Map.of(Rule.KEEP_AWAKE_UNTIL, now.plus(KEEP_AWAKE).toString());
            rule = Rule.read(api.patch(rule.path(), Map.of("metadata", Map.of("annotations", annotations))));
        }
        if (rule.status().phase() != Phase.AWAKE) {
            // Twice, as a controller may have been about to stop one of them.
            for (int round = 0; round < 2; round++) {
                for (Member member : Member.inStartOrder(rule.status().workloads())) {
                    restore(rule.namespace(), member);
                }
            }
            StepBuilder builder = new StepBuilder(rule, now);
            builder.saved = builder.saved.end(now);
            builder.finishWake(new Reason("Restored", "restored by ebb restore"), "");
            rule = writer.status(rule, builder.step().status());
        }
        rule = release(rule, now);
        if (rule.settings().proxy()) {
            StepBuilder builder = new StepBuilder(rule, now);
            builder.pause(new Reason(ProxyDetection.RESTORED, "ebb restore has put its Ingress back"), KEEP_AWAKE, "");
            rule = writer.status(rule, builder.step().status());
        }
        writer.protect(rule, false);
    }

    private void restore(String namespace, Member member) throws IOException {
        if (member.state() == Member.State.STARTED || member.replicas() == 0) {
            return;
        }
        Tree now = api.find(member.path(namespace) + (member.isCronJob() ? "" : "/scale"));
        if (now.exists() && (member.isCronJob() ? now.is("spec", "suspend") : now.number("spec", "replicas") == 0)) {
            writer.scale(
                    namespace, member, now.text("metadata", "resourceVersion"), member.replicas(), clock.instant());
            String change = member.isCronJob() ? "resumed" : "scaled to " + member.replicas();
            changes.add("%s %s/%s %s".formatted(member.kind(), namespace, member.name(), change));
        }
        if (!member.scaler().isEmpty()) {
            writer.pause(namespace, member.scaler(), false);
        }
    }

    /** What still sleeps keeps its waker. */
    private void removeAll(String namespace, BinaryOperator<String> paths, String query, Set<String> except)
            throws IOException {
        for (Tree item :
                api.get(paths.apply(namespace, "") + query).each("items").toList()) {
            String where = item.text("metadata", "namespace");
            String name = item.text("metadata", "name");
            if (!except.contains(where) && attempt(where + "/" + name, () -> api.delete(paths.apply(where, name)))) {
                changes.add(where + "/" + name + " removed");
            }
        }
    }

    private boolean attempt(String what, Change change) {
        for (int tries = 1; ; tries++) {
            try {
                change.make();
                return true;
            } catch (IOException e) {
                if (!(e instanceof ApiException refusal && refusal.isConflict()) || tries == TRIES) {
                    failures.add(what + ": " + KubeClients.cause(e));
                    return false;
                }
            }
        }
    }
}
