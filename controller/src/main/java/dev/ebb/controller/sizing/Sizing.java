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
import dev.ebb.wire.Times;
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
    private static final String VERIFIED = "Verified";

    /** How long a node may put a resize off. */
    static final Duration RESIZES_WITHIN = Duration.ofMinutes(5);

    private static final Duration WHILE_CHANGING = Duration.ofSeconds(5);
    private static final Duration SOONEST_RETRY = Duration.ofSeconds(15);
    private static final Duration LATEST_RETRY = Duration.ofMinutes(10);

    sealed interface Action {}

    record Resize(LivePod pod, Map<String, Sizes> sizes) implements Action {}

    record Rollout(Map<String, Sizes> sizes) implements Action {}

    record Replace(LivePod pod) implements Action {}

    /**
     * @param due when to look again, if nothing changes before
     * @param startsChange whether the status must be stored before the actions, so that no change escapes its trial
     * @param followsPods whether each change to a pod calls for a look
     */
    record Step(
            List<Action> actions,
            Map<String, Object> status,
            List<Event> events,
            Instant due,
            boolean startsChange,
            boolean followsPods) {}

    private final long generation;
    private final Instant now;
    private final String rule;
    private final Conditions conditions;
    private final List<Action> actions = new ArrayList<>();
    private final Changes changes;
    private boolean startsChange;
    private boolean followsPods;
    private @Nullable Recommendation recommendation;
    private Instant due;

    /** {@code rule} has given its defaults, or is empty. */
    Sizing(Tree scaler, String rule, Instant now) {
        this.now = now;
        this.rule = rule;
        generation = (long) scaler.number("metadata", "generation");
        conditions = new Conditions(Condition.readAll(scaler.at("status")), now);
        changes = new Changes(scaler.at("status"));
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
        if (policy.mode() != Policy.Mode.Preview && scene.mayAct() && review(policy, scene) instanceof Reason undone) {
            return finish(unapplied(undone));
        }
        Map<String, Sizes> held = changes.held(policy, scene);
        Recommendation advised = Recommendation.of(policy, scene, held, changes.floors());
        recommendation = advised;
        Reason lack = advised.lack();
        conditions.set(RECOMMENDED, lack == null ? "True" : "False", lack == null ? new Reason(RECOMMENDED, "") : lack);
        if (lack != null && held.isEmpty()) {
            // Its message says how much history there is.
            retrySoon(policy);
            return finish(unapplied(lack));
        }
        String text = advised.isChange()
                ? advised.changes()
                : unchanged(scene, advised).message();
        if (policy.mode() == Policy.Mode.Preview) {
            return finish(unapplied(new Reason("Preview", text)));
        }
        if (!scene.mayAct()) {
            return finish(held(
                    Reason.of(
                            "NotAllowed", "Ebb may change no workload: set the chart's rbac.actOnWorkloads; %s", text),
                    policy));
        }
        return finish(act(policy, scene, advised, held));
    }

    /** The step after the API server has refused a change to the template. */
    Step refused(Policy policy, Scene scene, String cause) {
        recommendation = Recommendation.of(policy, scene, changes.held(policy, scene), changes.floors());
        return finish(held(new Reason("Refused", "the API server refused: " + cause), policy));
    }

    /** Follows the last change. Returns why, if this step is spent on rolling it back. */
    private @Nullable Reason review(Policy policy, Scene scene) {
        Map<String, Sizes> back = changes.review(policy, scene);
        if (!(changes.trial() instanceof Trial trial)) {
            conditions.drop(VERIFIED);
            return null;
        }
        report(trial);
        boolean unsettled = scene.pods().stream().anyMatch(pod -> !pod.has(trial.wanted()));
        followsPods = trial.isOpen() || unsettled;
        if (trial.state() == Trial.State.OnTrial || unsettled) {
            // A pod that never starts is no news, so it must be asked about: often at first, and then less.
            Instant latest = scene.pods().stream().map(LivePod::createdAt).reduce(trial.since(), Times::later);
            lookWithin(Comparators.max(WHILE_CHANGING, latest.until(now).dividedBy(4)));
        }
        if (back.isEmpty()) {
            changes.podsToReplace(policy, scene).forEach(pod -> {
                actions.add(new Replace(pod));
                conditions.tell(
                        false, Reason.of("Replaced", "%s is broken and has old sizes, so it is deleted", pod.name()));
            });
            return null;
        }
        actions.add(new Rollout(back));
        return trial.reason();
    }

    private void report(Trial trial) {
        switch (trial.state()) {
            case OnTrial, AwaitingRestart -> conditions.set(VERIFIED, "Unknown", trial.reason());
            case Passed -> conditions.set(VERIFIED, "True", trial.reason());
            case NoCure, Undone -> conditions.check(VERIFIED, trial.reason());
        }
    }

    private Reason act(Policy policy, Scene scene, Recommendation advised, Map<String, Sizes> held) {
        Holds holds = new Holds(policy, scene, advised);
        Reason wait = whyWait(policy, holds, advised);
        boolean changing = advised.isChange() && wait == null;
        Map<String, Sizes> wanted = changing ? advised.wanted() : held;
        String text = !changing && changes.applied() instanceof Applied last ? last.changes() : advised.changes();
        boolean inPlace = policy.mode() == Policy.Mode.InPlaceOrRecreate
                && !scene.target().is(BuiltIn.CronJob);
        String obstacle = inPlace && !wanted.isEmpty() ? whyNotInPlace(scene, wanted) : null;
        if (obstacle != null || (changing && !inPlace)) {
            String cause = obstacle == null ? "" : " (" + obstacle + ")";
            if (holds.ofRollout() instanceof Reason hold) {
                return held(new Reason(hold.word(), hold.message() + cause), policy);
            }
            actions.add(new Rollout(wanted));
            changes.made(scene, generation, text, advised.current(), wanted, false);
            startsChange = changing;
            return made(new Reason("RolledOut", text + cause));
        }
        scene.pods().stream()
                .filter(pod -> pod.isScheduled() && !pod.has(wanted) && !actions.contains(new Replace(pod)))
                .forEach(pod -> actions.add(new Resize(pod, wanted)));
        if (!actions.isEmpty() || (!wanted.isEmpty() && scene.pods().stream().anyMatch(LivePod::isResizing))) {
            lookWithin(WHILE_CHANGING);
        }
        if (changing) {
            changes.made(scene, generation, text, advised.current(), wanted, true);
            startsChange = true;
            return made(new Reason("Resized", text));
        }
        if (wait != null) {
            return wait;
        }
        if (advised.shortfall() instanceof Reason shortfall) {
            conditions.check(APPLIED, shortfall);
            return shortfall;
        }
        Reason settled = unchanged(scene, advised);
        conditions.set(APPLIED, "True", settled);
        return settled;
    }

    private Reason unchanged(Scene scene, Recommendation advised) {
        if (advised.shortfall() instanceof Reason shortfall) {
            return shortfall;
        }
        if (changes.trial() instanceof Trial trial && trial.state() == Trial.State.Undone) {
            return trial.reason();
        }
        if (scene.pods().stream().anyMatch(pod -> pod.isCrashing(now))) {
            lookWithin(LivePod.SHORT_RUN);
            return new Reason("Crashing", "one of its pods keeps ending, and no change of its sizes is known to help");
        }
        if (changes.hasFloors()) {
            return new Reason("AtFloor", "a cut was undone, so nothing is lowered past status.floors");
        }
        return advised.entries().stream().anyMatch(each -> Advice.lacksUse(each.profile(), scene))
                ? new Reason(
                        "TooLittleUse", "it is not lowered, as a Service leads to it and it has hardly been called")
                : new Reason("RightSized", "no change reaches its threshold");
    }

    private @Nullable Reason whyWait(Policy policy, Holds holds, Recommendation advised) {
        Applied last =
                changes.applied() instanceof Applied applied && applied.generation() == generation ? applied : null;
        Trial trial = changes.trial();
        if (trial != null && trial.state() == Trial.State.OnTrial && (last != null || !advised.isChange())) {
            return trial.reason();
        }
        if (!advised.isChange()) {
            return null;
        }
        if (trial != null && changes.isUndoneAgainBy(advised, generation)) {
            return unapplied(trial.reason());
        }
        if (last != null && last.at().plus(policy.interval()).isAfter(now) && !advised.answersKillAfter(last.at())) {
            Instant next = last.at().plus(policy.interval());
            lookWithin(now.until(next));
            return unapplied(Reason.of("Interval", "the next change is due at %s: %s", next, advised.changes()));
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
            if (pod.isCrashing(now)
                    && (!pod.has(wanted) || pod.isResizing())
                    && !scene.target().template().unlike(wanted).isEmpty()) {
                return "the kubelet does not resize " + pod.name() + " while it crashes";
            }
            if (pod.has(wanted) && pod.stuck(now, RESIZES_WITHIN) instanceof String stuck) {
                return stuck;
            }
        }
        return null;
    }

    private Reason made(Reason change) {
        if (changes.trial() instanceof Trial trial) {
            report(trial);
        }
        followsPods = true;
        lookWithin(WHILE_CHANGING);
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
        lookWithin(Comparators.max(
                SOONEST_RETRY, Comparators.min(LATEST_RETRY, policy.interval().dividedBy(10))));
    }

    private void lookWithin(Duration time) {
        due = Times.earlier(due, now.plus(time));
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
                recommendation == null ? null : recommendation.json(now));
        status.putAll(changes.json());
        return new Step(List.copyOf(actions), status, conditions.events(), due, startsChange, followsPods);
    }
}
