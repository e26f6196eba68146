package dev.ebb.operator.sleep.decide;

import dev.ebb.api.rule.KeepAwake;
import dev.ebb.api.rule.Member;
import dev.ebb.api.rule.Phase;
import dev.ebb.api.rule.Rule;
import dev.ebb.api.rule.RuleSettings;
import dev.ebb.api.rule.Schedule;
import dev.ebb.common.Durations;
import dev.ebb.controller.use.Use;
import dev.ebb.kube.meta.Reason;
import dev.ebb.operator.snapshot.PodView;
import dev.ebb.operator.snapshot.WorkloadView;
import dev.ebb.operator.trial.Verdict;
import dev.ebb.v1.Peer;
import dev.ebb.v1.WakerReport;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The step of a rule that is stopping or asleep: wake it if anything calls for that, or else go on stopping. */
record AsleepStep(StepBuilder builder, RuleContext context) {
    static final String SCHEDULED = "Scheduled";
    static final String PERIODIC = "WakeEvery";

    static final Duration RETRY_AFTER = Duration.ofMinutes(10);

    void step(@Nullable Reason fault) {
        builder.request = builder.rule.request();
        if (fault == null && context.waker().demand() instanceof WakerReport.Demand demand && !context.isForcedDown()) {
            new CalledStep(builder, context).step(demand);
        } else if ((fault != null ? fault : whyWake()) instanceof Reason wake) {
            builder.beginWake(wake);
        } else if (builder.phase == Phase.STOPPING) {
            new StoppingStep(builder, context).step();
        } else if (builder.waivedKeepAwake != null) {
            // Only now, so that a stop which is given up leaves it in force.
            if (builder.waivedKeepAwake.equals(builder.rule.keepAwakeUntil())) {
                builder.actions.add(new RuleStep.EndKeepAwake());
            } else {
                builder.waivedKeepAwake = null;
            }
        }
    }

    private @Nullable Reason whyWake() {
        Rule rule = builder.rule;

        if (rule.asks("wake")) {
            return new Reason("Requested", "asked to wake");
        }
        if (rule.isTouched()) {
            return new Reason("Touched", rule.touch().what());
        }
        boolean itsTurn = isItsTurn();
        if (!rule.settings().enforce() && itsTurn) {
            return new Reason("DryRun", "the mode is now DryRun");
        }
        return Stream.<Supplier<@Nullable Reason>>of(
                        () -> itsTurn
                                ? RuleStateMachine.hold(rule, builder.waivedKeepAwake, context)
                                : RuleStateMachine.heldByOthers(rule, builder.waivedKeepAwake, context),
                        this::scaled,
                        this::scheduled,
                        () -> itsTurn ? regrouped() : null,
                        this::cutOff,
                        () -> context.isForcedDown() ? null : used(),
                        this::periodic,
                        this::stranded)
                .flatMap(check -> Stream.ofNullable(check.get()))
                .findFirst()
                .orElse(null);
    }

    /** Editing or deleting a policy may wake a whole fleet, so its rules take turns at that. Nothing else waits for one. */
    private boolean isItsTurn() {
        Rule rule = builder.rule;
        if (rule.policy() == null
                || builder.phase != Phase.ASLEEP
                || (rule.settings().enforce() && !rule.deleting() && regrouped() == null)
                || context.facts().admitsWake(rule)) {
            return true;
        }
        builder.lookAt(builder.now.plusSeconds(2));
        return false;
    }

    private @Nullable Reason periodic() {
        return builder.phase == Phase.ASLEEP
                        && !context.isForcedDown()
                        && builder.rule.settings().wakeEvery() instanceof Duration every
                        && builder.hasPassed(builder.since, every)
                ? Reason.of(PERIODIC, "it has slept for its wakeEvery of %s", Durations.text(every))
                : null;
    }

    private @Nullable Reason scheduled() {
        Schedule.Position schedule = context.schedule();
        return schedule.state() == Schedule.State.AWAKE
                        && (schedule.woke().isAfter(builder.since)
                                || builder.reason.word().equals(SCHEDULED))
                ? new Reason(SCHEDULED, "its schedule has it awake again")
                : null;
    }

    private @Nullable Reason scaled() {
        for (Member member : builder.members) {
            if (context.snapshot().workload(member) instanceof WorkloadView workload
                    && ReplicaConflicts.isScaledUp(member, workload)) {
                boolean deployed = builder.timer != null
                        && !builder.timer.revision().equals(context.membership().revision());
                return ReplicaConflicts.scaledUp(
                        builder,
                        workload,
                        context.scaledBy().getOrDefault(workload.peer(), ""),
                        ReplicaConflicts.expected(member) == 0
                                && !deployed
                                && context.snapshot().scaledObjects().stream()
                                        .noneMatch(each -> each.scales(workload) && each.restsAtZero()));
            }
        }
        return null;
    }

    private @Nullable Reason regrouped() {
        List<Member> now =
                context.membership().workloads().stream().map(WorkloadView::id).toList();
        KeepAwake settings = builder.rule.settings().keepAwake();
        boolean overridden = builder.leftRunning.stream()
                .anyMatch(
                        each -> settings.stopsAnyway(each.name()) || (each.isWaitingForWork() && !settings.workers()));
        return peers(now).equals(peers(builder.members)) && !overridden
                ? null
                : new Reason("Changed", "the rule's workloads have changed");
    }

    private Set<Peer> peers(List<Member> members) {
        return members.stream()
                .map(member -> member.peer(builder.rule.namespace()))
                .collect(Collectors.toSet());
    }

    private @Nullable Reason cutOff() {
        List<Member> ran =
                builder.members.stream().filter(member -> member.replicas() > 0).toList();
        Reason blocker =
                WakeBlockers.find(builder.rule, RuleStateMachine.recorded(ran, context.snapshot()), context).stream()
                        .findFirst()
                        .orElse(null);
        if (blocker != null) {
            builder.conditions.check("Stoppable", blocker);
        }
        return blocker;
    }

    /** Whatever would have kept the stop from beginning, had it been known then. */
    private @Nullable Reason used() {
        RuleSettings spec = builder.rule.settings();
        List<Use> uses = new RuleUses(builder.rule, context).sinceStopBegan();
        Use use = switch (builder.reason.word()) {
            case AwakeStep.IDLE -> RuleUses.after(uses, builder.since.minus(spec.idleAfter()), builder.now);
            case SCHEDULED -> RuleUses.after(uses, builder.since.minus(spec.endsAfter()), builder.now);
            default -> RuleUses.notWaived(uses, builder.since);
        };
        if (use != null) {
            return RuleUses.reason(use);
        }
        boolean untouched = builder.phase == Phase.STOPPING
                && context.waker().routedAt() == null
                && inState(Member.State.STOPPED).isEmpty()
                && context.snapshot().pods().stream().noneMatch(PodView::withdrawn);
        return builder.reason.word().equals(AwakeStep.IDLE)
                        && untouched
                        && context.coverage().isInDoubt()
                ? new Reason("NotCovered", context.coverage().doubt())
                : null;
    }

    /** Whether calls can't count on the waker. */
    private @Nullable Reason stranded() {
        StopEvidence evidence = new StopEvidence(builder, context.waker());
        switch (Verdict.of(evidence)) {
            case Verdict.Undo(Reason why) -> {
                return builder.pause(why, RETRY_AFTER, "");
            }
            case Verdict.NoCure(Reason why) -> builder.conditions.check("Stoppable", why);
            case Verdict.Wait(Reason why) -> {
                if (evidence.isSlow()) {
                    builder.conditions.set("Stoppable", "Unknown", why);
                }
            }
            case Verdict.Keep _ -> builder.conditions.check("Stoppable", null);
        }
        return null;
    }

    private List<Member> inState(Member.State state) {
        return builder.members.stream()
                .filter(member -> member.state() == state)
                .toList();
    }
}
