package dev.ebb.controller.rules;

import dev.ebb.wire.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A {@link Step} in the making. */
final class Draft {
    private static final Duration LOOK_EVERY = Duration.ofSeconds(10);

    final Rule rule;
    final Instant now;
    final List<Step.Action> actions = new ArrayList<>();
    Phase phase;
    Instant since;
    Reason reason;
    List<Member> members;
    List<Status.Route> routes;
    Status.@Nullable Timer timer;
    Status.@Nullable Pause pause;
    String request;
    Saved saved;
    Saved wouldHaveSaved;

    private final Map<String, Status.Condition> conditions = new LinkedHashMap<>();
    private final List<Step.Event> events = new ArrayList<>();
    private Instant due;

    Draft(Rule rule, Instant now) {
        Status status = rule.status();
        this.rule = rule;
        this.now = now;
        phase = status.phase();
        since = Objects.requireNonNullElse(status.since(), now);
        reason = new Reason(status.reason(), status.message());
        members = new ArrayList<>(status.workloads());
        routes = status.routes();
        timer = status.timer();
        pause = status.pause();
        request = status.request();
        saved = status.saved();
        wouldHaveSaved = status.wouldHaveSaved();
        status.conditions().forEach(condition -> conditions.put(condition.type(), condition));
        due = now.plus(LOOK_EVERY);
    }

    void enter(Phase next, Reason why) {
        phase = next;
        since = now;
        reason = why;
        tell(false, new Reason(next.text(), why.message()));
    }

    /** The record is dropped, and the timer starts again. {@code revision} is empty if it is not known. */
    void finishWake(Reason why, String revision) {
        members.replaceAll(each -> new Member(
                each.apiVersion(), each.kind(), each.resource(), each.name(), 0, 0, Member.State.LISTED, ""));
        timer = new Status.Timer(now, "it was woken", revision);
        enter(Phase.AWAKE, why);
    }

    void beginWake(Reason why) {
        saved = saved.end(now);
        condition(Awake.IDLE, "False", why);
        enter(Phase.WAKING, why);
    }

    /** No stop is tried again for a time. {@code manager} may be empty. */
    Reason pause(Reason why, Duration time, String manager) {
        pause = new Status.Pause(now.plus(time), why.word(), why.message(), manager, rule.generation());
        check("Stoppable", why);
        return why;
    }

    void condition(String type, String status, Reason why) {
        Status.Condition old = conditions.get(type);
        Instant changed = old != null && old.status().equals(status) ? old.lastTransitionTime() : now;
        conditions.put(type, new Status.Condition(type, status, why.word(), why.message(), changed));
    }

    /** A condition that is True unless there is a fault, of which an Event tells once. */
    void check(String type, @Nullable Reason fault) {
        if (fault != null
                && !(conditions.get(type) instanceof Status.Condition old
                        && old.reason().equals(fault.word()))) {
            tell(true, fault);
        }
        condition(type, fault == null ? "True" : "False", fault == null ? new Reason(type, "") : fault);
    }

    void tell(boolean warning, Reason what) {
        events.add(new Step.Event(warning, what));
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

    Step step() {
        Status status = new Status(
                phase,
                since,
                reason.word(),
                reason.message(),
                rule.generation(),
                List.copyOf(conditions.values()),
                List.copyOf(members),
                routes,
                timer,
                pause,
                request,
                saved,
                wouldHaveSaved);
        return new Step(List.copyOf(actions), status, List.copyOf(events), due);
    }
}
