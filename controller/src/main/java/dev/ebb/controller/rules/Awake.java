package dev.ebb.controller.rules;

import dev.ebb.controller.kube.Reason;
import dev.ebb.controller.use.LeftRunning;
import dev.ebb.controller.use.Use;
import dev.ebb.inventory.Requests;
import dev.ebb.v1.Peer;
import dev.ebb.wire.Durations;
import dev.ebb.wire.Times;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The step of a rule that is awake: whether to begin a stop. */
record Awake(Draft draft, Situation situation) {
    static final String IDLE = "Idle";

    /** The cause of a new rule's timer. */
    private static final String FIRST = "a pod was made";

    void step(@Nullable Reason refusal) {
        Rule rule = draft.rule;
        List<Workload> all = situation.membership().workloads();
        List<Workload> running =
                all.stream().filter(each -> each.replicas() > 0).toList();
        draft.members = new ArrayList<>(all.stream().map(Workload::id).toList());
        leave(situation.membership().left());
        draft.request = rule.request();
        if (refusal == null && all.stream().anyMatch(Awake::isForgotten)) {
            record(all, running);
            draft.beginWake(new Reason("StatusLost", "the rule's status was lost while its workloads were stopped"));
            return;
        }
        if (situation.proxy().isWanted()) {
            draft.routes =
                    Routes.of(rule, situation.membership().all(), situation).all();
        }
        Status.Timer timer = timer(all);
        List<Use> uses = new Uses(rule, situation).all();
        IdleCheck idle = IdleCheck.of(uses, timer, rule.spec().idleAfter(), situation.coverage(), draft.now);
        Reason rest = whyRest(timer, uses, idle);
        draft.conditions.set(IDLE, idle.status(), idle.reason());
        draft.lookAt(idle.due());

        boolean asked = rule.asks("sleep");
        Reason blocker = refusal != null || running.isEmpty() ? null : Blockers.find(rule, running, situation);
        Reason obstacle = blocker != null || asked ? blocker : paused();
        if (refusal == null) {
            draft.conditions.check("Stoppable", obstacle);
        }
        Instant waived = asked ? rule.keepAwakeUntil() : null;
        Reason stay = Stream.of(
                        refusal,
                        obstacle,
                        Cycle.hold(rule, waived, situation),
                        nothingToStop(running),
                        rest != null ? null : asked ? underWay(uses) : whyNot(timer, idle))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);

        dryRun(!rule.spec().enforce() && stay == null && rest != null, running, stay);
        if (!rule.spec().enforce() && (stay == null || asked)) {
            draft.reason = new Reason("DryRun", "it would be stopped now, but the mode is DryRun");
        } else if (stay != null) {
            draft.reason = stay;
        } else {
            record(all, running);
            draft.waivedKeepAwake = waived;
            draft.conditions.drop(Waking.WOKEN);
            draft.enter(Phase.STOPPING, asked || rest == null ? new Reason("Requested", "asked to sleep") : rest);
        }
    }

    /** Whether a stop has left it at zero, and no status knows of that. */
    private static boolean isForgotten(Workload workload) {
        return workload.replicas() == 0 && workload.note().exists();
    }

    private void leave(List<LeftRunning> left) {
        for (LeftRunning each : left) {
            if (draft.leftRunning.stream().noneMatch(old -> old.workload().equals(each.workload()))) {
                draft.conditions.tell(
                        false,
                        Reason.of(
                                "LeftRunning",
                                "%s is left running, as %s",
                                each.workload().getName(),
                                each.message()));
            }
        }
        draft.leftRunning = left;
    }

    /** Why its timer or its schedule would have it stop now, or null. */
    private @Nullable Reason whyRest(Status.Timer timer, List<Use> uses, IdleCheck idle) {
        Schedule.Position schedule = situation.schedule();
        Instant roused = timer.cause().equals(FIRST) ? Instant.EPOCH : timer.at();
        Reason scheduled = Reason.of(Sleep.SCHEDULED, "its schedule has it asleep until %s", schedule.until());
        return switch (schedule.state()) {
            case AWAKE -> draft.rule.spec().timed() && idle.isIdle() ? idle.reason() : null;
            case ASLEEP -> {
                Instant last = uses.stream().map(Use::at).reduce(roused, Times::later);
                boolean ended = !last.isAfter(schedule.began())
                        && draft.hasPassed(last, draft.rule.spec().endsAfter())
                        && Uses.after(uses, last, draft.now) == null;
                yield ended ? scheduled : idle.isIdle() ? idle.reason() : null;
            }
            case FORCED ->
                !roused.isAfter(schedule.began())
                                || draft.hasPassed(roused, draft.rule.spec().idleAfter())
                        ? scheduled
                        : null;
        };
    }

    private @Nullable Reason underWay(List<Use> uses) {
        return !situation.isForcedDown() && Uses.notWaived(uses, Instant.MAX) instanceof Use use
                ? Uses.reason(use)
                : null;
    }

    private Reason whyNot(Status.Timer timer, IdleCheck idle) {
        if (situation.isForcedDown()) {
            return Reason.of(
                    "Restarted",
                    "%s, so its schedule forces it down only %s later",
                    timer.cause(),
                    Durations.text(draft.rule.spec().idleAfter()));
        }
        return draft.rule.spec().timed() || situation.schedule().state() != Schedule.State.AWAKE
                ? idle.reason()
                : Reason.of(
                        Sleep.SCHEDULED,
                        "its schedule has it awake until %s",
                        situation.schedule().until());
    }

    private Status.Timer timer(List<Workload> all) {
        String revision = situation.membership().revision();
        if (draft.rule.asks("wake")) {
            draft.timer = new Status.Timer(draft.now, "it was asked to wake", revision);
        } else if (draft.rule.isTouched()) {
            draft.timer = new Status.Timer(draft.now, draft.rule.touch().what(), revision);
        } else if (draft.timer == null) {
            Instant newest = all.stream()
                    .flatMap(each -> situation.holdings().pods(each.peer()).stream())
                    .map(Replica::created)
                    .reduce(Instant.EPOCH, Times::later);
            draft.timer = new Status.Timer(Times.earlier(newest, draft.now), FIRST, revision);
        } else if (draft.timer.revision().isEmpty()) {
            draft.timer = new Status.Timer(draft.timer.at(), draft.timer.cause(), revision);
        } else if (!draft.timer.revision().equals(revision)) {
            draft.timer = new Status.Timer(draft.now, "there was a rollout", revision);
        }
        if (situation.schedule().state() == Schedule.State.AWAKE
                && situation.schedule().woke().isAfter(draft.timer.at())) {
            draft.timer = new Status.Timer(situation.schedule().woke(), "it was time to wake", revision);
        }
        return draft.timer;
    }

    private @Nullable Reason paused() {
        if (draft.rule.pauseAt(draft.now) instanceof Status.Pause pause) {
            draft.lookAt(pause.until());
            return new Reason(pause.reason(), pause.message());
        }
        return null;
    }

    private @Nullable Reason nothingToStop(List<Workload> running) {
        if (!running.stream().allMatch(each -> each.id().isCronJob())) {
            return null;
        }
        return draft.leftRunning.isEmpty()
                ? new Reason("NothingToStop", "none of its workloads has a replica")
                : Reason.of(
                        "LeftRunning",
                        "%s is left running, as %s; stopAnyway overrides that",
                        draft.leftRunning.getFirst().workload().getName(),
                        draft.leftRunning.getFirst().message());
    }

    private void dryRun(boolean asleep, List<Workload> running, @Nullable Reason stay) {
        Saved saved = draft.wouldHaveSaved;
        if (saved.asOf() == null && asleep) {
            draft.wouldHaveSaved = saved.freeing(requests(running)).begin(draft.now);
            String titles = running.stream().map(Workload::title).collect(Collectors.joining(", "));
            draft.conditions.tell(false, Reason.of("WouldStop", "without DryRun, %s would be stopped now", titles));
        } else if (saved.asOf() != null && !asleep) {
            draft.wouldHaveSaved = saved.end(draft.now);
            if (stay != null) {
                draft.conditions.tell(
                        false, Reason.of("WouldWake", "without DryRun, it would be woken now: %s", stay.message()));
            }
        } else if (saved.asOf() instanceof Instant asOf && draft.hasPassed(asOf, Cycle.ACCRUE_EVERY)) {
            draft.wouldHaveSaved = saved.at(draft.now);
        }
    }

    private Requests requests(List<Workload> running) {
        return running.stream()
                .flatMap(each -> situation.holdings().pods(each.peer()).stream())
                .filter(pod -> !pod.terminating())
                .map(Replica::requests)
                .reduce(Requests.NONE, Requests::plus);
    }

    private void record(List<Workload> all, List<Workload> running) {
        Map<Peer, Integer> stages = Stages.of(
                all,
                draft.rule.spec().startOrder(),
                situation.usage().within(Membership.peers(all)).toList());
        draft.members = new ArrayList<>(all.stream()
                .map(each -> recorded(each, stages.getOrDefault(each.peer(), 0)))
                .toList());
        draft.routes = Routes.of(
                        draft.rule,
                        all.stream()
                                .filter(each -> each.replicas() > 0 || isForgotten(each))
                                .toList(),
                        situation)
                .all();
        draft.saved = draft.saved.freeing(requests(running));
    }

    private Member recorded(Workload workload, int stage) {
        Map<String, String> labels = situation.holdings().pods(workload.peer()).stream()
                .map(Replica::labels)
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
                : workload.id().recorded(workload.replicas(), stage, scaler(workload), labels);
    }

    // One that somebody else paused stays theirs, and one that has scaled to zero by itself may still scale up.
    private String scaler(Workload workload) {
        return situation.holdings().scalers().stream()
                .filter(each -> each.kind().equals(workload.id().kind())
                        && each.target().equals(workload.name()))
                .filter(each -> !each.paused() && workload.replicas() > 0)
                .map(Holdings.Scaler::name)
                .findFirst()
                .orElse("");
    }
}
