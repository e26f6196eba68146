package dev.ebb.controller.sizing;

import com.google.common.collect.Comparators;
import dev.ebb.controller.kube.Condition;
import dev.ebb.controller.kube.Conditions;
import dev.ebb.controller.kube.Event;
import dev.ebb.controller.kube.Fields;
import dev.ebb.controller.kube.Reason;
import dev.ebb.controller.resources.Resource;
import dev.ebb.controller.resources.Sizes;
import dev.ebb.inventory.kube.Tree;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides a scaler's next step. A resize leaves the template alone, as a change to that would roll out, so the sizes go
 * into the status, and each new pod is brought to them.
 */
final class Sizing {
    private static final String READY = "Ready";
    private static final String RECOMMENDED = "Recommended";
    private static final String APPLIED = "Applied";

    /** How long a node may put a resize off. */
    static final Duration RESIZES_WITHIN = Duration.ofMinutes(5);

    private static final Duration WHILE_RESIZING = Duration.ofSeconds(5);
    private static final Duration SOONEST_RETRY = Duration.ofSeconds(15);
    private static final Duration LATEST_RETRY = Duration.ofMinutes(10);

    sealed interface Action {}

    record Resize(LivePod pod, Map<String, Sizes> sizes) implements Action {}

    record Rollout(Map<String, Sizes> sizes) implements Action {}

    /** The actions first, and then the status. {@code due} is when to look again, if nothing changes before. */
    record Step(List<Action> actions, Map<String, Object> status, List<Event> events, Instant due) {}

    private final long generation;
    private final Instant now;
    private final String rule;
    private final Conditions conditions;
    private final List<Action> actions = new ArrayList<>();
    private @Nullable Applied applied;
    private @Nullable Recommendation recommendation;
    private Instant due;

    /** {@code rule} has given its defaults, or is empty. */
    Sizing(Tree scaler, String rule, Instant now) {
        this.now = now;
        this.rule = rule;
        generation = (long) scaler.number("metadata", "generation");
        conditions = new Conditions(Condition.readAll(scaler.at("status")), now);
        applied = Applied.read(scaler.at("status", "applied"));
        due = now.plus(LATEST_RETRY);
    }

    Step refuse(Reason why) {
        conditions.check(READY, why);
        conditions.drop(RECOMMENDED);
        conditions.drop(APPLIED);
        return finish(why);
    }

    Step step(Policy policy, Scene scene) {
        conditions.check(READY, null);
        due = now.plus(policy.interval());
        if (policy.mode() == Policy.Mode.Disabled) {
            conditions.drop(RECOMMENDED);
            return finish(unapplied(new Reason("Disabled", "updateMode is Disabled")));
        }
        Map<String, Sizes> held = held(policy, scene);
        Recommendation advised = Recommendation.of(policy, scene, held);
        recommendation = advised;
        Reason lack = advised.lack();
        conditions.set(RECOMMENDED, lack == null ? "True" : "False", lack == null ? new Reason(RECOMMENDED, "") : lack);
        if (lack != null && held.isEmpty()) {
            // Its message says how much history there is.
            retrySoon(policy);
            return finish(unapplied(lack));
        }
        String changes = advised.isChange()
                ? advised.changes()
                : unchanged(scene, advised).message();
        if (policy.mode() == Policy.Mode.Preview) {
            return finish(unapplied(new Reason("Preview", changes)));
        }
        if (!scene.mayAct()) {
            return finish(held(
                    Reason.of(
                            "NotAllowed",
                            "Ebb may change no workload: set the chart's rbac.actOnWorkloads; %s",
                            changes),
                    policy));
        }
        return finish(act(policy, scene, advised, held));
    }

    /** The step after the API server has refused a change to the template. */
    Step refused(Policy policy, Scene scene, String cause) {
        recommendation = Recommendation.of(policy, scene, held(policy, scene));
        return finish(held(new Reason("Refused", "the API server refused: " + cause), policy));
    }

    /** Whoever edits the template's sizes means them, at least until the next change is due. */
    private Map<String, Sizes> held(Policy policy, Scene scene) {
        return policy.mode() == Policy.Mode.InPlaceOrRecreate
                        && applied != null
                        && applied.template().equals(Applied.digest(scene.target()))
                ? applied.held()
                : Map.of();
    }

    private Reason act(Policy policy, Scene scene, Recommendation advised, Map<String, Sizes> held) {
        Holds holds = new Holds(policy, scene, advised);
        Reason wait = advised.isChange() ? whyWait(policy, holds, advised) : null;
        boolean changing = advised.isChange() && wait == null;
        Map<String, Sizes> wanted = changing ? advised.wanted() : held;
        String changes = changing || applied == null ? advised.changes() : applied.changes();
        boolean inPlace = policy.mode() == Policy.Mode.InPlaceOrRecreate
                && !scene.target().is(BuiltIn.CronJob);
        String obstacle = inPlace && !wanted.isEmpty() ? whyNotInPlace(scene, wanted) : null;
        if (obstacle != null || (changing && !inPlace)) {
            String cause = obstacle == null ? "" : " (" + obstacle + ")";
            if (holds.ofRollout() instanceof Reason hold) {
                return held(new Reason(hold.word(), hold.message() + cause), policy);
            }
            actions.add(new Rollout(wanted));
            applied = new Applied(now, generation, changes, "", Map.of());
            return made(new Reason("RolledOut", changes + cause));
        }
        if (changing) {
            applied = new Applied(now, generation, changes, Applied.digest(scene.target()), wanted);
        }
        scene.pods().stream()
                .filter(pod -> pod.isScheduled() && !pod.spec().unlike(wanted).isEmpty())
                .forEach(pod -> actions.add(new Resize(pod, wanted)));
        if (!actions.isEmpty() || (!wanted.isEmpty() && scene.pods().stream().anyMatch(LivePod::isResizing))) {
            due = now.plus(WHILE_RESIZING);
        }
        if (changing) {
            return made(new Reason("Resized", changes));
        }
        if (wait != null) {
            return wait;
        }
        Reason settled = unchanged(scene, advised);
        conditions.set(APPLIED, "True", settled);
        return settled;
    }

    private static Reason unchanged(Scene scene, Recommendation advised) {
        return advised.entries().stream().anyMatch(each -> Advice.lacksUse(each.profile(), scene))
                ? new Reason(
                        "TooLittleUse", "it is not lowered, as a Service leads to it and it has hardly been called")
                : new Reason("RightSized", "no change reaches its threshold");
    }

    private @Nullable Reason whyWait(Policy policy, Holds holds, Recommendation advised) {
        if (applied != null
                && applied.generation() == generation
                && applied.at().plus(policy.interval()).isAfter(now)
                && !advised.answersKillAfter(applied.at())) {
            due = applied.at().plus(policy.interval());
            return unapplied(Reason.of("Interval", "the next change is due at %s: %s", due, advised.changes()));
        }
        return holds.any() instanceof Reason hold
                ? held(new Reason(hold.word(), hold.message() + "; " + advised.changes()), policy)
                : null;
    }

    private @Nullable String whyNotInPlace(Scene scene, Map<String, Sizes> wanted) {
        if (!scene.refusal().isEmpty()) {
            return "a resize was refused: " + scene.refusal();
        }
        for (LivePod pod : scene.pods()) {
            for (PodSpec.Slot slot : pod.spec().unlike(wanted)) {
                Sizes sizes = Objects.requireNonNull(wanted.get(slot.name()));
                if (Stream.of(Resource.values())
                        .anyMatch(each -> slot.restartsFor(each)
                                && !sizes.of(each)
                                        .equals(Sizes.read(slot.container()).of(each)))) {
                    return "the resizePolicy of " + slot.name() + " would restart it";
                }
            }
            if (pod.spec().unlike(wanted).isEmpty() && pod.stuck(now, RESIZES_WITHIN) instanceof String stuck) {
                return stuck;
            }
        }
        return null;
    }

    private Reason made(Reason change) {
        conditions.tell(false, change);
        conditions.set(APPLIED, "True", change);
        return change;
    }

    private Reason unapplied(Reason why) {
        conditions.set(APPLIED, "False", why);
        return why;
    }

    /** Something stands in the way, and may soon not. */
    private Reason held(Reason why, Policy policy) {
        conditions.check(APPLIED, why);
        retrySoon(policy);
        return why;
    }

    private void retrySoon(Policy policy) {
        due = now.plus(Comparators.max(
                SOONEST_RETRY, Comparators.min(LATEST_RETRY, policy.interval().dividedBy(10))));
    }

    private Step finish(Reason reason) {
        Map<String, Object> status = Fields.of(
                "reason",
                reason.word(),
                "message",
                reason.message(),
                "observedGeneration",
                generation,
                "conditions",
                conditions.all().stream().map(Condition::json).toList(),
                "defaultsFrom",
                rule,
                "recommendation",
                recommendation == null ? null : recommendation.json(now),
                "applied",
                applied == null ? null : applied.json());
        return new Step(List.copyOf(actions), status, conditions.events(), due);
    }
}
