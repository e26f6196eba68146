package dev.ebb.controller.rules;

import dev.ebb.controller.kube.Reason;
import dev.ebb.controller.use.KeepAwake;
import dev.ebb.controller.use.Use;
import dev.ebb.v1.Peer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The step of a rule that is stopping or asleep: wake it if anything calls for that, or else go on stopping. */
record Sleep(Draft draft, Situation situation) {
    static final String SCHEDULED = "Scheduled";

    /** An image may have to be pulled, or a node added. */
    static final Duration WAKER_STARTS_WITHIN = Duration.ofMinutes(3);

    static final Duration WAKER_RETURNS_WITHIN = Duration.ofSeconds(30);

    /** A waker that takes longer than this to start has something in its way. */
    private static final Duration SHOWN_AFTER = Duration.ofSeconds(10);

    static final Duration RETRY_AFTER = Duration.ofMinutes(10);

    void step(@Nullable Reason fault) {
        Reason wake = fault != null ? fault : whyWake();
        draft.request = draft.rule.request();
        if (wake != null) {
            draft.beginWake(wake);
        } else if (draft.phase == Phase.STOPPING) {
            new Stopping(draft, situation).step();
        } else if (draft.waivedKeepAwake != null) {
            // Only now, so that a stop which is given up leaves it in force.
            if (draft.waivedKeepAwake.equals(draft.rule.keepAwakeUntil())) {
                draft.actions.add(new Step.EndKeepAwake());
            } else {
                draft.waivedKeepAwake = null;
            }
        } else if (draft.saved.asOf() instanceof Instant asOf && draft.hasPassed(asOf, Cycle.ACCRUE_EVERY)) {
            draft.saved = draft.saved.at(draft.now);
        }
    }

    private @Nullable Reason whyWake() {
        Rule rule = draft.rule;
        if (situation.waker().demand() instanceof String demand && !situation.isForcedDown()) {
            return new Reason("Called", demand);
        }
        if (rule.asks("wake")) {
            return new Reason("Requested", "asked to wake");
        }
        if (rule.isTouched()) {
            return new Reason("Touched", rule.touch().what());
        }
        if (!rule.spec().enforce()) {
            return new Reason("DryRun", "the mode is now DryRun");
        }
        return Stream.<Supplier<@Nullable Reason>>of(
                        () -> Cycle.hold(rule, draft.waivedKeepAwake, situation),
                        this::scaled,
                        this::scheduled,
                        this::regrouped,
                        this::cutOff,
                        () -> situation.isForcedDown() ? null : used(),
                        this::stranded)
                .flatMap(check -> Stream.ofNullable(check.get()))
                .findFirst()
                .orElse(null);
    }

    private @Nullable Reason scheduled() {
        Schedule.Position schedule = situation.schedule();
        return schedule.state() == Schedule.State.AWAKE
                        && (schedule.woke().isAfter(draft.since)
                                || draft.reason.word().equals(SCHEDULED))
                ? new Reason(SCHEDULED, "its schedule has it awake again")
                : null;
    }

    private @Nullable Reason scaled() {
        for (Member member : draft.members) {
            int expected = member.state() == Member.State.RUNNING ? member.replicas() : 0;
            if (situation.holdings().workload(member) instanceof Workload workload
                    && workload.replicas() != expected
                    && workload.replicas() > 0) {
                boolean deployed = draft.timer != null
                        && !draft.timer.revision().equals(situation.membership().revision());
                return Rivals.scaledUp(
                        draft, workload, situation.facts().manager(workload), expected == 0 && !deployed);
            }
        }
        return null;
    }

    private @Nullable Reason regrouped() {
        List<Member> now =
                situation.membership().workloads().stream().map(Workload::id).toList();
        KeepAwake settings = draft.rule.spec().keepAwake();
        boolean overridden = draft.leftRunning.stream()
                .anyMatch(each ->
                        settings.stopsAnyway(each.workload()) || (each.isWaitingForWork() && !settings.workers()));
        return peers(now).equals(peers(draft.members)) && !overridden
                ? null
                : new Reason("Changed", "the rule's workloads have changed");
    }

    private Set<Peer> peers(List<Member> members) {
        return members.stream()
                .map(member -> member.peer(draft.rule.namespace()))
                .collect(Collectors.toSet());
    }

    private @Nullable Reason cutOff() {
        List<Member> ran =
                draft.members.stream().filter(member -> member.replicas() > 0).toList();
        Reason blocker = Blockers.find(draft.rule, Cycle.recorded(ran, situation.holdings()), situation);
        if (blocker != null) {
            draft.conditions.check("Stoppable", blocker);
        }
        return blocker;
    }

    /** Whatever would have kept the stop from beginning, had it been known then. */
    private @Nullable Reason used() {
        Spec spec = draft.rule.spec();
        List<Use> uses = new Uses(draft.rule, situation).sinceStopBegan();
        Use use = switch (draft.reason.word()) {
            case Awake.IDLE -> Uses.after(uses, draft.since.minus(spec.idleAfter()), draft.now);
            case SCHEDULED -> Uses.after(uses, draft.since.minus(spec.endsAfter()), draft.now);
            default -> Uses.notWaived(uses, draft.since);
        };
        if (use != null) {
            return Uses.reason(use);
        }
        boolean untouched = draft.phase == Phase.STOPPING
                && situation.waker().routedAt() == null
                && inState(Member.State.STOPPED).isEmpty()
                && situation.holdings().pods().stream().noneMatch(Replica::withdrawn);
        return draft.reason.word().equals(Awake.IDLE)
                        && untouched
                        && situation.coverage().isInDoubt()
                ? new Reason("NotCovered", situation.coverage().doubt())
                : null;
    }

    /** Whether calls can't count on the waker. */
    private @Nullable Reason stranded() {
        Situation.Standby waker = situation.waker();
        boolean down = !inState(Member.State.STOPPED).isEmpty();
        Reason unavailable = new Reason("WakerUnavailable", "the waker is not available: " + waker.trouble());
        if (waker.refused()) {
            return giveUp(unavailable);
        }
        if (waker.missingSince() instanceof Instant missing) {
            if (draft.hasPassed(missing, SHOWN_AFTER)) {
                draft.conditions.set("Stoppable", "Unknown", unavailable);
            }
            return draft.hasPassed(missing, down ? WAKER_RETURNS_WITHIN : WAKER_STARTS_WITHIN)
                    ? giveUp(unavailable)
                    : null;
        }
        draft.conditions.check("Stoppable", null);
        return draft.phase == Phase.STOPPING
                        && waker.routedAt() == null
                        && !waker.unrouted().isEmpty()
                        && draft.hasPassed(draft.since, WAKER_STARTS_WITHIN)
                ? giveUp(new Reason("NotRouted", "calls to the Service " + waker.unrouted() + " don't reach the waker"))
                : null;
    }

    private Reason giveUp(Reason why) {
        return draft.pause(why, RETRY_AFTER, "");
    }

    private List<Member> inState(Member.State state) {
        return draft.members.stream().filter(member -> member.state() == state).toList();
    }
}
