package dev.ebb.operator.sizing.decide;

import com.google.common.collect.Comparators;
import dev.ebb.api.scaler.AppliedChange;
import dev.ebb.api.scaler.ScalerSpec;
import dev.ebb.api.scaler.ScalerStatus;
import dev.ebb.api.scaler.Trial;
import dev.ebb.common.Times;
import dev.ebb.kube.Kind;
import dev.ebb.kube.meta.Conditions;
import dev.ebb.kube.meta.Event;
import dev.ebb.kube.meta.Reason;
import dev.ebb.kube.resources.ContainerResources;
import dev.ebb.operator.snapshot.ContainerStatus;
import dev.ebb.operator.snapshot.PodSpec;
import dev.ebb.operator.snapshot.PodView;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Decides a scaler's next step. A resize leaves the template alone, as a change to that would roll out, so the sizes go
 * into the status, and each new pod is brought to them.
 */
public final class ScalerStateMachine {
    private static final String READY = "Ready";
    private static final String RECOMMENDED = "Recommended";
    private static final String APPLIED = "Applied";
    private static final String VERIFIED = "Verified";

    /** How long a node may put a resize off. */
    static final Duration RESIZES_WITHIN = Duration.ofMinutes(5);

    private static final Duration WHILE_CHANGING = Duration.ofSeconds(5);
    private static final Duration SOONEST_RETRY = Duration.ofSeconds(15);
    private static final Duration LATEST_RETRY = Duration.ofMinutes(10);

    public sealed interface Action {}

    public record Resize(PodView pod, Map<String, ContainerResources> sizes) implements Action {}

    public record Rollout(Map<String, ContainerResources> sizes) implements Action {}

    public record Replace(PodView pod) implements Action {}

    /** What to do next for a scaler.
     *
     * @param due when to look again, if nothing changes before
     * @param startsChange whether the status must be stored before the actions, so that no change escapes its trial
     * @param followsPods whether each change to a pod calls for a look
     */
    public record Step(
            List<Action> actions,
            ScalerStatus status,
            List<Event> events,
            Instant due,
            boolean startsChange,
            boolean followsPods) {}

    private final long generation;
    private final Instant now;
    private final String rule;
    private final Conditions conditions;
    private final List<Action> actions = new ArrayList<>();
    private final ChangeHistory changes;
    private boolean startsChange;
    private boolean followsPods;
    private @Nullable Recommendation recommendation;
    private Instant due;

    /** {@code rule} has given its defaults, or is empty. */
    public ScalerStateMachine(long generation, ScalerStatus status, String rule, Instant now) {
        this.now = now;
        this.rule = rule;
        this.generation = generation;
        conditions = new Conditions(status.conditions(), now);
        changes = new ChangeHistory(status);
        due = now.plus(LATEST_RETRY);
    }

    public Step refuse(Reason why) {
        conditions.check(READY, why);
        conditions.drop(RECOMMENDED);
        conditions.drop(APPLIED);
        return finish(why);
    }

    public Step step(ScalerPolicy policy, ScalerContext context) {
        conditions.check(READY, null);
        due = now.plus(policy.interval());
        if (policy.mode() == ScalerSpec.UpdateMode.Disabled) {
            conditions.drop(RECOMMENDED);
            return finish(unapplied(new Reason("Disabled", "updateMode is Disabled")));
        }
        if (policy.mode() != ScalerSpec.UpdateMode.Preview
                && context.mayAct()
                && review(policy, context) instanceof Reason undone) {
            return finish(unapplied(undone));
        }
        Map<String, ContainerResources> held = changes.held(policy, context);
        Recommendation advised = Recommendation.of(policy, context, held, changes.floors());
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
                : unchanged(context, advised).message();
        if (policy.mode() == ScalerSpec.UpdateMode.Preview) {
            return finish(unapplied(new Reason("Preview", text)));
        }
        if (!context.mayAct()) {
            return finish(held(
                    Reason.of(
                            "NotAllowed", "Ebb may change no workload: set the chart's rbac.actOnWorkloads; %s", text),
                    policy));
        }
        return finish(act(policy, context, advised, held));
    }

    /** The step after the API server has refused a change to the template. */
    public Step refused(ScalerPolicy policy, ScalerContext context, String cause) {
        recommendation = Recommendation.of(policy, context, changes.held(policy, context), changes.floors());
        return finish(held(new Reason("Refused", "the API server refused: " + cause), policy));
    }

    /** Follows the last change. Returns why, if this step is spent on rolling it back. */
    private @Nullable Reason review(ScalerPolicy policy, ScalerContext context) {
        Map<String, ContainerResources> back = changes.review(policy, context);
        if (!(changes.trial() instanceof Trial trial)) {
            conditions.drop(VERIFIED);
            return null;
        }
        report(trial);
        boolean unsettled = context.pods().stream().anyMatch(pod -> !pod.spec().has(trial.wanted()));
        followsPods = trial.isOpen() || unsettled;
        if (trial.state() == Trial.State.OnTrial || unsettled) {
            // A pod that never starts is no news, so it must be asked about: often at first, and then less.
            Instant latest = context.pods().stream().map(PodView::created).reduce(trial.since(), Times::later);
            lookWithin(Comparators.max(WHILE_CHANGING, latest.until(now).dividedBy(4)));
        }
        if (back.isEmpty()) {
            changes.podsToReplace(policy, context).forEach(pod -> {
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

    private Reason act(
            ScalerPolicy policy, ScalerContext context, Recommendation advised, Map<String, ContainerResources> held) {
        ChangeBlockers holds = new ChangeBlockers(policy, context, advised);
        Reason wait = whyWait(policy, holds, advised);
        boolean changing = advised.isChange() && wait == null;
        Map<String, ContainerResources> wanted = changing ? advised.wanted() : held;
        String text = !changing && changes.applied() instanceof AppliedChange last ? last.changes() : advised.changes();
        boolean inPlace = policy.mode() == ScalerSpec.UpdateMode.InPlaceOrRecreate
                && !context.target().is(Kind.CRON_JOB);
        String obstacle = inPlace && !wanted.isEmpty() ? whyNotInPlace(context, wanted) : null;
        if (obstacle != null || (changing && !inPlace)) {
            String cause = obstacle == null ? "" : " (" + obstacle + ")";
            if (holds.ofRollout() instanceof Reason hold) {
                return held(new Reason(hold.word(), hold.message() + cause), policy);
            }
            actions.add(new Rollout(wanted));
            changes.made(context, generation, text, advised.current(), wanted, false);
            startsChange = true;
            return made(new Reason("RolledOut", text + cause));
        }
        context.pods().stream()
                .filter(pod -> pod.isScheduled() && !pod.spec().has(wanted) && !actions.contains(new Replace(pod)))
                .forEach(pod -> actions.add(new Resize(pod, wanted)));
        if (!actions.isEmpty() || (!wanted.isEmpty() && context.pods().stream().anyMatch(PodView::isResizing))) {
            lookWithin(WHILE_CHANGING);
        }
        if (changing) {
            changes.made(context, generation, text, advised.current(), wanted, true);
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
        Reason settled = unchanged(context, advised);
        conditions.set(APPLIED, "True", settled);
        return settled;
    }

    private Reason unchanged(ScalerContext context, Recommendation advised) {
        if (advised.shortfall() instanceof Reason shortfall) {
            return shortfall;
        }
        if (changes.trial() instanceof Trial trial && trial.state() == Trial.State.Undone) {
            return trial.reason();
        }
        if (context.pods().stream().anyMatch(pod -> pod.isCrashing(now))) {
            lookWithin(ContainerStatus.SHORT_RUN);
            return new Reason("Crashing", "one of its pods keeps ending, and no change of its sizes is known to help");
        }
        if (!changes.learnedFloors().isEmpty()) {
            return new Reason("AtFloor", "a cut was undone, so nothing is lowered past status.floors");
        }
        return advised.entries().stream().anyMatch(each -> Advice.lacksUse(each.profile(), context))
                ? new Reason(
                        "TooLittleUse", "it is not lowered, as a Service leads to it and it has hardly been called")
                : new Reason("RightSized", "no change reaches its threshold");
    }

    private @Nullable Reason whyWait(ScalerPolicy policy, ChangeBlockers holds, Recommendation advised) {
        AppliedChange last = changes.applied() instanceof AppliedChange applied && applied.generation() == generation
                ? applied
                : null;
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

    private @Nullable String whyNotInPlace(ScalerContext context, Map<String, ContainerResources> wanted) {
        if (!context.refusal().isEmpty()) {
            return "a resize was refused: " + context.refusal();
        }
        for (PodView pod : context.pods()) {
            for (PodSpec.Container container : pod.spec().unlike(wanted)) {
                ContainerResources sizes = Objects.requireNonNull(wanted.get(container.name()));
                if (container.restartsFor().stream()
                        .anyMatch(
                                each -> !sizes.of(each).equals(container.sizes().of(each)))) {
                    return "the resizePolicy of " + container.name() + " would restart it";
                }
            }
            if (pod.isCrashing(now)
                    && (!pod.spec().has(wanted) || pod.isResizing())
                    && !context.target().template().spec().unlike(wanted).isEmpty()) {
                return "the kubelet does not resize " + pod.name() + " while it crashes";
            }
            if (pod.spec().has(wanted) && stuck(pod) instanceof String stuck) {
                return stuck;
            }
        }
        return null;
    }

    /** Why its node won't resize it, or has not for too long; or null. */
    private @Nullable String stuck(PodView pod) {
        return pod.resizes().stream()
                .filter(each -> each.reason().equals("Infeasible")
                        || each.lastTransitionTime().plus(RESIZES_WITHIN).isBefore(now))
                .map(each -> "the node does not resize " + pod.name() + ": "
                        + (each.message().isEmpty() ? each.type() : each.message()))
                .findFirst()
                .orElse(null);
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
    private Reason held(Reason why, ScalerPolicy policy) {
        conditions.check(APPLIED, why);
        retrySoon(policy);
        return why;
    }

    private void retrySoon(ScalerPolicy policy) {
        lookWithin(Comparators.max(
                SOONEST_RETRY, Comparators.min(LATEST_RETRY, policy.interval().dividedBy(10))));
    }

    private void lookWithin(Duration time) {
        due = Times.earlier(due, now.plus(time));
    }

    private Step finish(Reason reason) {
        ScalerStatus status = new ScalerStatus(
                reason.word(),
                reason.message(),
                generation,
                conditions.all(),
                rule,
                recommendation == null ? null : recommendation.status(now),
                changes.applied(),
                changes.trial(),
                changes.learnedFloors().sizes(),
                changes.original());
        return new Step(List.copyOf(actions), status, conditions.events(), due, startsChange, followsPods);
    }
}
