package dev.ebb.controller.rules;

import dev.ebb.controller.kube.Paths;
import dev.ebb.controller.kube.Reason;
import dev.ebb.inventory.kube.Api;
import dev.ebb.inventory.kube.ApiClient;
import dev.ebb.inventory.kube.Kube;
import dev.ebb.inventory.kube.Refusal;
import dev.ebb.inventory.kube.Tree;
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
    private final Writes writes;
    private final InstantSource clock;
    private final List<String> changes = new ArrayList<>();
    private final List<String> failures = new ArrayList<>();

    private Restorer(ApiClient api, InstantSource clock) {
        this.api = api;
        this.writes = new Writes(api);
        this.clock = clock;
    }

    /** An empty namespace is all of them. A failure in one rule does not hold up the others. */
    public static Outcome restore(ApiClient api, String namespace, InstantSource clock) {
        Restorer restorer = new Restorer(api, clock);
        try {
            restorer.restore(namespace);
        } catch (IOException e) {
            throw new Failure("can't restore: " + Kube.cause(e), e);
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
        for (Workload workload : noted(namespace, rules)) {
            if (!attempt(workload.title() + " in " + workload.peer().getNamespace(), () -> restore(workload))) {
                unfinished.add(workload.peer().getNamespace());
            }
        }
        for (Tree object : api.get(Paths.ingresses(namespace, "")).each("items").toList()) {
            Door door = Door.read(object);
            if (!attempt("the Ingress " + door.namespace() + "/" + door.name(), () -> putBack(door))) {
                unfinished.add(door.namespace());
            }
        }
        String slices = "?labelSelector=" + Api.escape(WakerSlices.MANAGED_BY + "=" + WakerSlices.MANAGER);
        removeAll(namespace, Paths::services, WakerDeployment.OWN, unfinished);
        removeAll(namespace, Paths::slices, slices, unfinished);
        removeAll(namespace, Paths::autoscalers, WakerDeployment.OWN, unfinished);
        removeAll(namespace, Paths::deployments, WakerDeployment.OWN, unfinished);
        removeAll(namespace, Paths::policies, WakerDeployment.OWN, unfinished);
    }

    /** The workloads that say on themselves that they were stopped, whatever has become of their rules' status. */
    private List<Workload> noted(String namespace, List<Rule> rules) throws IOException {
        List<Workload> all = new ArrayList<>();
        for (Member kind : Survey.KINDS) {
            api.get(Paths.of(kind.apiVersion(), namespace, kind.resource(), ""))
                    .each("items")
                    .forEach(item ->
                            all.add(Workload.read(kind.apiVersion(), kind.kind(), kind.resource(), item, null)));
        }
        for (Rule rule : rules) {
            all.addAll(CustomKinds.read(api, rule.namespace(), CustomKinds.namedBy(List.of(rule)))
                    .workloads());
        }
        return all.stream().filter(each -> each.note().exists()).toList();
    }

    private void restore(Workload workload) throws IOException {
        restore(
                workload.peer().getNamespace(),
                workload.id()
                        .recorded(workload.note().replicas(), 0, workload.note().scaler(), Map.of()));
        writes.note(workload, StopNote.NONE, "");
    }

    /** Lets Kubernetes put pods into the Services that a wake was holding. */
    private Rule release(Rule rule, Instant now) throws IOException {
        Set<String> held = rule.status().routes().stream()
                .filter(Status.Route::held)
                .map(Status.Route::service)
                .collect(Collectors.toSet());
        if (held.isEmpty()
                && rule.status().conditions().stream()
                        .noneMatch(each -> each.type().equals(Waking.WOKEN))) {
            return rule;
        }
        Draft draft = new Draft(rule, now);
        draft.routes = draft.routes.stream().map(route -> route.holding(false)).toList();
        draft.conditions.drop(Waking.WOKEN);
        Rule released = writes.status(rule, draft.step().status());
        for (Tree slice : api.listMetadata(Paths.slices(rule.namespace(), ""))) {
            if (held.contains(slice.text("metadata", "labels", WakerSlices.SERVICE))) {
                writes.resync(rule.namespace(), slice.text("metadata", "name"), now);
            }
        }
        return released;
    }

    private void putBack(Door door) throws IOException {
        if (!door.renaming(Door::original).isEmpty()) {
            api.patch(door.path() + Paths.AS_EBB, door.renaming(Door::original));
            changes.add("Ingress %s/%s put back".formatted(door.namespace(), door.name()));
        }
    }

    private void restore(Rule.Name name) throws IOException {
        Tree object = api.find(Rule.path(name.namespace(), name.name()));
        if (!object.exists()) {
            return;
        }
        Rule rule = Rule.read(object);
        Instant now = clock.instant().truncatedTo(ChronoUnit.SECONDS);
        if (rule.spec().enforce() && !rule.isKeptAwake(now.plus(KEEP_AWAKE.dividedBy(2)))) {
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
            Draft draft = new Draft(rule, now);
            draft.saved = draft.saved.end(now);
            draft.finishWake(new Reason("Restored", "restored by ebb restore"), "");
            rule = writes.status(rule, draft.step().status());
        }
        rule = release(rule, now);
        if (rule.spec().proxy()) {
            Draft draft = new Draft(rule, now);
            draft.pause(new Reason(Proxy.RESTORED, "ebb restore has put its Ingress back"), KEEP_AWAKE, "");
            rule = writes.status(rule, draft.step().status());
        }
        writes.protect(rule, false);
    }

    private void restore(String namespace, Member member) throws IOException {
        if (member.state() == Member.State.STARTED || member.replicas() == 0) {
            return;
        }
        Tree now = api.find(member.path(namespace) + (member.isCronJob() ? "" : "/scale"));
        if (now.exists() && (member.isCronJob() ? now.is("spec", "suspend") : now.number("spec", "replicas") == 0)) {
            writes.scale(
                    namespace, member, now.text("metadata", "resourceVersion"), member.replicas(), clock.instant());
            String change = member.isCronJob() ? "resumed" : "scaled to " + member.replicas();
            changes.add("%s %s/%s %s".formatted(member.kind(), namespace, member.name(), change));
        }
        if (!member.scaler().isEmpty()) {
            writes.pause(namespace, member.scaler(), false);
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
                if (!(e instanceof Refusal refusal && refusal.isConflict()) || tries == TRIES) {
                    failures.add(what + ": " + Kube.cause(e));
                    return false;
                }
            }
        }
    }
}
