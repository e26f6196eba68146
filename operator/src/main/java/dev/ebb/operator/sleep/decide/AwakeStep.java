package dev.ebb.operator.sleep.decide;

import dev.ebb.api.rule.LeftRunning;
import dev.ebb.api.rule.Member;
import dev.ebb.api.rule.Phase;
import dev.ebb.api.rule.Rule;
import dev.ebb.api.rule.RuleStatus;
import dev.ebb.api.rule.Savings;
import dev.ebb.api.rule.Schedule;
import dev.ebb.api.rule.WakerCost;
import dev.ebb.common.Durations;
import dev.ebb.common.ResourceRequests;
import dev.ebb.common.Times;
import dev.ebb.controller.use.Use;
import dev.ebb.kube.meta.Reason;
import dev.ebb.operator.snapshot.NamespaceSnapshot;
import dev.ebb.operator.snapshot.PodView;
import dev.ebb.operator.snapshot.WorkloadView;
import dev.ebb.v1.Peer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The step of a rule that is awake: whether to begin a stop. */
record AwakeStep(StepBuilder builder, RuleContext context) {
    static final String IDLE = "Idle";

    /** The cause of a new rule's timer. */
    private static final String FIRST = "a pod was made";

    void step(@Nullable Reason refusal) {
        Rule rule = builder.rule;
        List<WorkloadView> all = context.membership().workloads();
        List<WorkloadView> running =
                all.stream().filter(each -> each.replicas() > 0).toList();
        builder.members = new ArrayList<>(all.stream().map(WorkloadView::id).toList());
        leave(context.membership().left());
        builder.request = rule.request();
        if (refusal == null && all.stream().anyMatch(AwakeStep::isForgotten)) {
            record(all, running);
            builder.beginWake(new Reason("StatusLost", "the rule's status was lost while its workloads were stopped"));
            return;
        }
        if (context.proxy().isWanted()) {
            builder.routes =
                    WakerRoutes.of(rule, context.membership().all(), context).all();
        }
        RuleStatus.Timer timer = timer(all);
        List<Use> uses = new RuleUses(rule, context).all();
        IdleCheck idle = IdleCheck.of(uses, timer, rule.settings().idleAfter(), context.coverage(), builder.now);
        Reason rest = whyRest(timer, uses, idle);
        builder.conditions.set(IDLE, idle.status(), idle.reason());
        builder.lookAt(idle.due());

        boolean asked = rule.asks("sleep");
        List<Reason> blockers =
                refusal != null || running.isEmpty() ? List.of() : WakeBlockers.find(rule, running, context);
        builder.blockers = blockers.stream()
                .map(each -> new RuleStatus.Blocker(each.word(), each.message()))
                .toList();
        showCost(running);
        Reason obstacle = !blockers.isEmpty() ? blockers.getFirst() : asked ? null : paused();
        if (refusal == null) {
            builder.conditions.check("Stoppable", obstacle);
        }
        Instant waived = asked ? rule.keepAwakeUntil() : null;
        Reason stay = Stream.of(
                        refusal,
                        obstacle,
                        RuleStateMachine.hold(rule, waived, context),
                        nothingToStop(running),
                        rest != null ? null : asked ? underWay(uses) : whyNot(timer, idle))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);

        dryRun(!rule.settings().enforce() && stay == null && rest != null, running, stay);
        if (!rule.settings().enforce() && (stay == null || asked)) {
            builder.reason = new Reason("DryRun", "it would be stopped now, but the mode is DryRun");
        } else if (stay != null) {
            builder.reason = stay;
        } else {
            record(all, running);
            builder.waivedKeepAwake = waived;
            builder.conditions.drop(RuleStatus.WOKEN);
            builder.enter(Phase.STOPPING, asked || rest == null ? new Reason("Requested", "asked to sleep") : rest);
        }
    }

    /** Whether a stop has left it at zero, and no status knows of that. */
    private static boolean isForgotten(WorkloadView workload) {
        return workload.replicas() == 0 && workload.note().exists();
    }

    private void leave(List<LeftRunning> left) {
        for (LeftRunning each : left) {
            if (builder.leftRunning.stream().noneMatch(old -> old.peer("").equals(each.peer("")))) {
                builder.conditions.tell(
                        false, Reason.of("LeftRunning", "%s is left running, as %s", each.name(), each.message()));
            }
        }
        builder.leftRunning = left;
    }

    /** Why its timer or its schedule would have it stop now, or null. */
    private @Nullable Reason whyRest(RuleStatus.Timer timer, List<Use> uses, IdleCheck idle) {
        Schedule.Position schedule = context.schedule();
        Instant roused = timer.cause().equals(FIRST) ? Instant.EPOCH : timer.at();
        Reason scheduled = Reason.of(AsleepStep.SCHEDULED, "its schedule has it asleep until %s", schedule.until());
        return switch (schedule.state()) {
            case AWAKE -> builder.rule.settings().timed() && idle.isIdle() ? idle.reason() : null;
            case ASLEEP -> {
                Instant last = uses.stream().map(Use::at).reduce(roused, Times::later);
                boolean ended = !last.isAfter(schedule.began())
                        && builder.hasPassed(last, builder.rule.settings().endsAfter())
                        && RuleUses.after(uses, last, builder.now) == null;
                yield ended ? scheduled : idle.isIdle() ? idle.reason() : null;
            }
            case FORCED ->
                !roused.isAfter(schedule.began())
                                || builder.hasPassed(
                                        roused, builder.rule.settings().idleAfter())
                        ? scheduled
                        : null;
        };
    }

    private @Nullable Reason underWay(List<Use> uses) {
        return !context.isForcedDown() && RuleUses.notWaived(uses, Instant.MAX) instanceof Use use
                ? RuleUses.reason(use)
                : null;
    }

    private Reason whyNot(RuleStatus.Timer timer, IdleCheck idle) {
        if (context.isForcedDown()) {
            return Reason.of(
                    "Restarted",
                    "%s, so its schedule forces it down only %s later",
                    timer.cause(),
                    Durations.text(builder.rule.settings().idleAfter()));
        }
        return builder.rule.settings().timed() || context.schedule().state() != Schedule.State.AWAKE
                ? idle.reason()
                : Reason.of(
                        AsleepStep.SCHEDULED,
                        "its schedule has it awake until %s",
                        context.schedule().until());
    }

    private RuleStatus.Timer timer(List<WorkloadView> all) {
        String revision = context.membership().revision();
        if (builder.rule.asks("wake")) {
            builder.timer = new RuleStatus.Timer(builder.now, "it was asked to wake", revision);
        } else if (builder.rule.isTouched()) {
            builder.timer =
                    new RuleStatus.Timer(builder.now, builder.rule.touch().what(), revision);
        } else if (builder.timer == null) {
            Instant newest = all.stream()
                    .flatMap(each -> context.snapshot().pods(each.peer()).stream())
                    .map(PodView::created)
                    .reduce(Instant.EPOCH, Times::later);
            builder.timer = new RuleStatus.Timer(Times.earlier(newest, builder.now), FIRST, revision);
        } else if (builder.timer.revision().isEmpty()) {
            builder.timer = new RuleStatus.Timer(builder.timer.at(), builder.timer.cause(), revision);
        } else if (!builder.timer.revision().equals(revision)) {
            builder.timer = new RuleStatus.Timer(builder.now, "there was a rollout", revision);
        }
        if (context.schedule().state() == Schedule.State.AWAKE
                && context.schedule().woke().isAfter(builder.timer.at())) {
            builder.timer = new RuleStatus.Timer(context.schedule().woke(), "it was time to wake", revision);
        }
        return builder.timer;
    }

    private @Nullable Reason paused() {
        if (builder.rule.pauseAt(builder.now) instanceof RuleStatus.Pause pause) {
            builder.lookAt(pause.until());
            return new Reason(pause.reason(), pause.message());
        }
        return null;
    }

    private @Nullable Reason nothingToStop(List<WorkloadView> running) {
        if (!running.stream().allMatch(each -> each.id().isCronJob())) {
            return null;
        }
        return builder.leftRunning.isEmpty()
                ? new Reason("NothingToStop", "none of its workloads has a replica")
                : Reason.of(
                        "LeftRunning",
                        "%s is left running, as %s; stopAnyway overrides that",
                        builder.leftRunning.getFirst().name(),
                        builder.leftRunning.getFirst().message());
    }

    private void dryRun(boolean asleep, List<WorkloadView> running, @Nullable Reason stay) {
        Savings saved = builder.wouldHaveSaved;
        if (saved.asOf() == null && asleep) {
            builder.wouldHaveSaved = saved.freeing(requests(running)).begin(builder.now);
            String titles = running.stream().map(WorkloadView::title).collect(Collectors.joining(", "));
            builder.conditions.tell(false, Reason.of("WouldStop", "without DryRun, %s would be stopped now", titles));
        } else if (saved.asOf() != null && !asleep) {
            builder.wouldHaveSaved = saved.end(builder.now);
            if (stay != null) {
                builder.conditions.tell(
                        false, Reason.of("WouldWake", "without DryRun, it would be woken now: %s", stay.message()));
            }
        }
    }

    /** The namespace's rules share its wakers, so what the others free counts too. */
    private void showCost(List<WorkloadView> running) {
        ResourceRequests freed = context.snapshot().rules().stream()
                .filter(other -> !other.uid().equals(builder.rule.uid())
                        && other.settings().enforce())
                .map(other -> other.status().phase() == Phase.ASLEEP
                        ? other.status().saved().freed()
                        : requests(RuleStateMachine.recorded(other.status().workloads(), context.snapshot())))
                .reduce(requests(running), ResourceRequests::plus);
        long wakers = WakerRoutes.of(builder.rule, running, context).all().stream()
                .map(RuleStatus.Route::waker)
                .distinct()
                .count();
        WakerCost.above(freed, wakers * context.facts().wakerReplicas())
                .ifPresentOrElse(
                        why -> builder.conditions.check(RuleStatus.PAYS, new Reason("WakerCostsMore", why)),
                        () -> builder.conditions.drop(RuleStatus.PAYS));
    }

    private ResourceRequests requests(List<WorkloadView> running) {
        return running.stream()
                .flatMap(each -> context.snapshot().pods(each.peer()).stream())
                .filter(pod -> !pod.terminating())
                .map(PodView::requests)
                .reduce(ResourceRequests.NONE, ResourceRequests::plus);
    }

    private void record(List<WorkloadView> all, List<WorkloadView> running) {
        Map<Peer, Integer> stages = StartOrder.of(
                all,
                builder.rule.settings().startOrder(),
                context.usage().within(Membership.peers(all)).toList());
        builder.members = new ArrayList<>(all.stream()
                .map(each -> recorded(each, stages.getOrDefault(each.peer(), 0)))
                .toList());
        builder.routes = WakerRoutes.of(
                        builder.rule,
                        all.stream()
                                .filter(each -> each.replicas() > 0 || isForgotten(each))
                                .toList(),
                        context)
                .all();
        builder.saved = builder.saved.freeing(requests(running));
    }

    private Member recorded(WorkloadView workload, int stage) {
        Map<String, String> labels = context.snapshot().pods(workload.peer()).stream()
                .map(PodView::labels)
                .findFirst()
                .orElse(Map.of());
        return isForgotten(workload)
                ? workload.id()
                        .recorded(
                                workload.note().replicas(),
                                stage,
                                workload.note().scaler(),
                                labels)
                        .in(Member.State.STOPPED)
                : workload.id()
                        .recorded(workload.replicas(), stage, scaler(workload), labels)
                        .with(context.facts().footprint(workload.peer(), requests(List.of(workload))));
    }

    // One that somebody else paused stays theirs, and one that can rest at zero is left to wake its workload.
    private String scaler(WorkloadView workload) {
        return context.snapshot().scaledObjects().stream()
                .filter(each -> each.scales(workload) && (!each.restsAtZero() || context.isForcedDown()))
                .filter(each -> !each.paused() && workload.replicas() > 0)
                .map(NamespaceSnapshot.ScaledObject::name)
                .findFirst()
                .orElse("");
    }
}
