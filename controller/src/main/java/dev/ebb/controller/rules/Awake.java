package dev.ebb.controller.rules;

import dev.ebb.inventory.Requests;
import dev.ebb.v1.Peer;
import dev.ebb.wire.Times;
import java.time.Duration;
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

    void step(@Nullable Reason refusal) {
        Rule rule = draft.rule;
        List<Workload> all = situation.membership().workloads();
        List<Workload> running =
                all.stream().filter(each -> each.replicas() > 0).toList();
        draft.members = new ArrayList<>(all.stream().map(Workload::id).toList());
        draft.request = rule.request();
        Quiet quiet = Quiet.of(rule, running, timer(all), situation);
        draft.condition(IDLE, quiet.status(), quiet.reason());
        draft.lookAt(quiet.due());

        boolean asked = rule.asks("sleep");
        Reason blocker = refusal != null || running.isEmpty() ? null : Blockers.find(rule, running, situation);
        Reason obstacle = blocker != null || asked ? blocker : paused();
        if (refusal == null) {
            draft.check("Stoppable", obstacle);
        }
        Reason stay = Stream.of(
                        refusal,
                        obstacle,
                        Cycle.hold(rule, situation),
                        busy(running),
                        asked || quiet.isIdle() ? null : quiet.reason())
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
        dryRun(!rule.spec().enforce() && stay == null && quiet.isIdle(), running, stay);
        if (!rule.spec().enforce() && (stay == null || asked)) {
            draft.reason = new Reason("DryRun", "it would be stopped now, but the mode is DryRun");
        } else if (stay != null) {
            draft.reason = stay;
        } else {
            record(all, running);
            draft.enter(Phase.STOPPING, asked ? new Reason("Requested", "asked to sleep") : quiet.reason());
        }
    }

    private Status.Timer timer(List<Workload> all) {
        String revision = situation.membership().revision();
        if (draft.rule.asks("wake")) {
            draft.timer = new Status.Timer(draft.now, "it was asked to wake", revision);
        } else if (draft.timer == null) {
            Instant newest = all.stream()
                    .flatMap(each -> situation.holdings().pods(each.peer()).stream())
                    .map(Replica::created)
                    .reduce(Instant.EPOCH, Times::later);
            draft.timer = new Status.Timer(Times.earlier(newest, draft.now), "a pod was made", revision);
        } else if (draft.timer.revision().isEmpty()) {
            draft.timer = new Status.Timer(draft.timer.at(), draft.timer.cause(), revision);
        } else if (!draft.timer.revision().equals(revision)) {
            draft.timer = new Status.Timer(draft.now, "there was a rollout", revision);
        }
        return draft.timer;
    }

    private @Nullable Reason paused() {
        return draft.pause instanceof Status.Pause pause
                        && pause.generation() == draft.rule.generation()
                        && !draft.hasPassed(pause.until(), Duration.ZERO)
                ? new Reason(pause.reason(), pause.message())
                : null;
    }

    private static @Nullable Reason busy(List<Workload> running) {
        if (running.stream().allMatch(each -> each.id().isCronJob())) {
            return new Reason("NothingToStop", "none of its workloads has a replica");
        }
        return running.stream()
                .filter(Workload::busy)
                .map(each -> Reason.of("JobRunning", "a Job of %s is under way", each.title()))
                .findFirst()
                .orElse(null);
    }

    private void dryRun(boolean asleep, List<Workload> running, @Nullable Reason stay) {
        Saved saved = draft.wouldHaveSaved;
        if (saved.asOf() == null && asleep) {
            draft.wouldHaveSaved = saved.freeing(requests(running)).begin(draft.now);
            String titles = running.stream().map(Workload::title).collect(Collectors.joining(", "));
            draft.tell(false, Reason.of("WouldStop", "without DryRun, %s would be stopped now", titles));
        } else if (saved.asOf() != null && !asleep) {
            draft.wouldHaveSaved = saved.end(draft.now);
            if (stay != null) {
                draft.tell(false, Reason.of("WouldWake", "without DryRun, it would be woken now: %s", stay.message()));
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
        Map<Peer, Integer> stages =
                Stages.of(all, draft.rule.spec().startOrder(), situation.usage().internal());
        draft.members = new ArrayList<>(all.stream()
                .map(each -> each.id().recorded(each.replicas(), stages.getOrDefault(each.peer(), 0), scaler(each)))
                .toList());
        draft.routes = Routes.of(draft.rule, running, situation).all();
        draft.saved = draft.saved.freeing(requests(running));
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
