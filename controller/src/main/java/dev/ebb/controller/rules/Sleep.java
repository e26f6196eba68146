package dev.ebb.controller.rules;

import dev.ebb.controller.Usage;
import dev.ebb.controller.kube.Reason;
import dev.ebb.v1.Peer;
import dev.ebb.wire.Peers;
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

    static final Duration RETRY_AFTER = Duration.ofMinutes(10);

    /** How far a report's times may be off. */
    private static final Duration SLACK = Duration.ofSeconds(1);

    void step(@Nullable Reason fault) {
        Reason wake = fault != null ? fault : whyWake();
        draft.request = draft.rule.request();
        if (wake != null) {
            draft.beginWake(wake);
        } else if (draft.phase == Phase.STOPPING) {
            new Stopping(draft, situation).step();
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
                        () -> Cycle.hold(rule, situation),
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
                return Rivals.scaledUp(draft, workload, situation.facts().manager(workload), expected == 0);
            }
        }
        return null;
    }

    private @Nullable Reason regrouped() {
        List<Member> now =
                situation.membership().workloads().stream().map(Workload::id).toList();
        return peers(now).equals(peers(draft.members))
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

    /** Use that went to a pod which is still there, and so past the waker. */
    private @Nullable Reason used() {
        Set<Peer> running = peers(inState(Member.State.RUNNING));
        boolean idle = draft.reason.word().equals(Awake.IDLE);
        Instant from = idle ? draft.since.minus(draft.rule.spec().idleAfter()) : draft.since;
        // Where the cluster hides callers behind a node's address, the controller's own knocks look like that.
        Instant knocked = situation.waker().routedAt() instanceof Instant routed ? routed.plus(SLACK) : Instant.MAX;
        for (Usage.Traffic call : situation.usage().inbound()) {
            boolean knock = Peers.is(call.client(), "Node")
                    && situation.waker().knockedFrom() instanceof Instant first
                    && call.last().isAfter(first)
                    && call.last().isBefore(knocked);
            if (running.contains(call.server())
                    && call.last().isAfter(from)
                    && !knock
                    && !call.client().equals(WakerDeployment.peer(draft.rule.namespace()))) {
                return Reason.of("Used", "used by %s while it was stopping", Peers.text(call.client()));
            }
        }
        boolean untouched = draft.phase == Phase.STOPPING
                && situation.waker().routedAt() == null
                && inState(Member.State.STOPPED).isEmpty()
                && situation.holdings().pods().stream().noneMatch(Replica::withdrawn);
        return idle && untouched && !situation.usage().doubt().isEmpty()
                ? new Reason("NotCovered", situation.usage().doubt())
                : null;
    }

    /** Whether calls can't count on the waker. */
    private @Nullable Reason stranded() {
        Situation.Standby waker = situation.waker();
        boolean down = !inState(Member.State.STOPPED).isEmpty();
        if (waker.missingSince() instanceof Instant missing
                && draft.hasPassed(missing, down ? WAKER_RETURNS_WITHIN : WAKER_STARTS_WITHIN)) {
            return giveUp("WakerUnavailable", "the waker is not available: " + waker.trouble());
        }
        if (draft.phase == Phase.STOPPING
                && waker.routedAt() == null
                && draft.hasPassed(draft.since, WAKER_STARTS_WITHIN)) {
            return giveUp("NotRouted", "calls to the Service " + waker.unrouted() + " don't reach the waker");
        }
        return null;
    }

    private Reason giveUp(String word, String message) {
        return draft.pause(new Reason(word, message), RETRY_AFTER, "");
    }

    private List<Member> inState(Member.State state) {
        return draft.members.stream().filter(member -> member.state() == state).toList();
    }
}
