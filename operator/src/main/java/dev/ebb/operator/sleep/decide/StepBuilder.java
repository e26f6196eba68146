package dev.ebb.operator.sleep.decide;

import dev.ebb.api.rule.DisuseCount;
import dev.ebb.api.rule.LeftRunning;
import dev.ebb.api.rule.Member;
import dev.ebb.api.rule.Phase;
import dev.ebb.api.rule.Rule;
import dev.ebb.api.rule.RuleStatus;
import dev.ebb.api.rule.Savings;
import dev.ebb.api.rule.Wake;
import dev.ebb.common.Times;
import dev.ebb.kube.meta.Conditions;
import dev.ebb.kube.meta.Reason;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A {@link RuleStep} in the making. */
public final class StepBuilder {
    private static final int MAX_WAKES = 5;

    final Rule rule;
    final Instant now;
    final List<RuleStep.Action> actions = new ArrayList<>();
    public final Conditions conditions;
    Phase phase;
    Instant since;
    Reason reason;
    List<Member> members;
    List<LeftRunning> leftRunning;
    List<RuleStatus.Blocker> blockers;
    List<Wake> wakes;
    public List<RuleStatus.Route> routes;
    RuleStatus.@Nullable Timer timer;
    RuleStatus.@Nullable Pause pause;
    String request;

    @Nullable
    Instant waivedKeepAwake;

    String touch;
    RuleStatus.@Nullable Scheduled schedule;

    @Nullable
    DisuseCount deletion;

    boolean namespaceDue;
    public Savings saved;
    Savings wouldHaveSaved;

    private Instant due = Instant.MAX;

    public StepBuilder(Rule rule, Instant now) {
        RuleStatus status = rule.status();
        this.rule = rule;
        this.now = now;
        phase = status.phase();
        // Another controller's clock may have been ahead. All use until then would pass for use from before the phase.
        since = Times.earlier(Objects.requireNonNullElse(status.since(), now), now);
        reason = new Reason(status.reason(), status.message());
        members = new ArrayList<>(status.workloads());
        leftRunning = status.leftRunning();
        blockers = status.blockers();
        wakes = status.wakes();
        routes = status.routes();
        waivedKeepAwake = status.waivedKeepAwake();
        timer = status.timer();
        pause = status.pause();
        request = status.request();
        touch = status.touch();
        schedule = status.schedule();
        deletion = status.deletion();
        saved = status.saved();
        wouldHaveSaved = status.wouldHaveSaved();
        conditions = new Conditions(status.conditions(), now);
    }

    void enter(Phase next, Reason why) {
        phase = next;
        since = now;
        reason = why;
        conditions.tell(false, new Reason(next.text(), why.message()));
    }

    /** The record is dropped, and the timer starts again. {@code revision} is empty if it is not known. */
    public void finishWake(Reason why, String revision) {
        members.replaceAll(each -> Member.listed(each.apiVersion(), each.kind(), each.resource(), each.name()));
        waivedKeepAwake = null;
        timer = new RuleStatus.Timer(
                now,
                why.word().equals(WakingStep.STUCK) ? "it was woken, but " + why.message() : "it was woken",
                revision);
        enter(Phase.AWAKE, why);
    }

    void beginWake(Reason why) {
        beginWake(why, null, "", 0);
    }

    void beginWake(Reason why, Wake.@Nullable Call call, String cure, int inARow) {
        Wake wake = new Wake(
                now, why.word(), why.message().lines().findFirst().orElse(""), call, cure, inARow, rule.generation());
        wakes = Stream.concat(Stream.of(wake), wakes.stream()).limit(MAX_WAKES).toList();
        saved = saved.end(now);
        waivedKeepAwake = null;
        conditions.set(AwakeStep.IDLE, "False", why);
        enter(Phase.WAKING, why);
    }

    /** No stop is tried again for a time. {@code manager} may be empty. */
    public Reason pause(Reason why, Duration time, String manager) {
        pause = new RuleStatus.Pause(now.plus(time), why.word(), why.message(), manager, rule.generation());
        conditions.check("Stoppable", why);
        return why;
    }

    /** Ends a stop or a sleep, and tries none for a while. */
    void giveUp(Reason why) {
        beginWake(pause(why, AsleepStep.RETRY_AFTER, ""));
    }

    void put(Member member, Member.State state) {
        members.set(members.indexOf(member), member.in(state));
    }

    /** Whether this much has passed since then. If not, the rule is looked at again when it has. */
    boolean hasPassed(Instant then, Duration time) {
        lookAt(then.plus(time));
        return !then.plus(time).isAfter(now);
    }

    void lookAt(Instant time) {
        if (time.isAfter(now)) {
            due = Times.earlier(due, time);
        }
    }

    public RuleStep step() {
        RuleStatus status = new RuleStatus(
                phase,
                since,
                reason.word(),
                reason.message(),
                rule.generation(),
                conditions.all(),
                List.copyOf(members),
                leftRunning,
                blockers,
                wakes,
                routes,
                timer,
                pause,
                request,
                waivedKeepAwake,
                touch,
                schedule,
                deletion,
                saved,
                wouldHaveSaved);
        return new RuleStep(List.copyOf(actions), status, conditions.events(), namespaceDue, due);
    }
}
