package dev.ebb.controller.rules;

import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** The next step of a stop that nothing speaks against. Callers go first. */
record Stopping(Draft draft, Situation situation) {
    /** How long one stage gets to end. */
    static final Duration ENDS_WITHIN = Duration.ofMinutes(1);

    /** Traefik takes up to 2 s to drop a pod, and a call that still reached it takes a second more to be reported. */
    static final Duration DRAIN = Duration.ofMillis(3_500);

    private static final Duration WITHDRAW_EVERY = Duration.ofSeconds(1);

    void step() {
        Holdings holdings = situation.holdings();
        for (Holdings.Scaler scaler : holdings.scalers()) {
            if (!scaler.paused()
                    && draft.members.stream().anyMatch(member -> member.scaler().equals(scaler.name()))) {
                draft.actions.add(new Step.PauseScaler(scaler.name(), true));
            }
        }
        Situation.Standby waker = situation.waker();
        if (!draft.actions.isEmpty() || waker.missingSince() != null || !(waker.routedAt() instanceof Instant routed)) {
            return;
        }
        Instant settled = routed.plus(draft.rule.spec().waker().settleFor());
        if (!draft.hasPassed(settled, Duration.ZERO)) {
            return;
        }
        Instant begun = settled;
        for (List<Member> stage : Waking.stages(draft.members).reversed()) {
            List<Member> running = stage.stream()
                    .filter(member -> member.state() == Member.State.RUNNING)
                    .toList();
            if (!drain(running) && !draft.hasPassed(begun, ENDS_WITHIN.dividedBy(2))) {
                return;
            }
            running.forEach(this::stop);
            boolean ending = stage.stream()
                    .anyMatch(member ->
                            !holdings.pods(member.peer(holdings.namespace())).isEmpty());
            if (!draft.actions.isEmpty() || (ending && !draft.hasPassed(begun, ENDS_WITHIN))) {
                return;
            }
            begun = begun.plus(ENDS_WITHIN);
        }
        draft.saved = draft.saved.begin(draft.now);
        draft.enter(Phase.ASLEEP, draft.reason);
    }

    /**
     * Takes pods out of their Services while they still run, and says whether routes have had time to follow. Kubernetes
     * would send SIGTERM first, and a program that exits at once then refuses the calls that still reach it.
     */
    private boolean drain(List<Member> members) {
        Holdings holdings = situation.holdings();
        List<Replica> pods = Cycle.recorded(members, holdings).stream()
                // A StatefulSet removes no pod while another is unready.
                .filter(each -> !each.id().kind().equals("StatefulSet") || each.replicas() == 1)
                .filter(each -> !holdings.services(each).isEmpty())
                .flatMap(each -> holdings.pods(each.peer()).stream())
                .filter(Replica::serves)
                .toList();
        boolean drained = true;
        for (Replica pod : pods) {
            Instant last = situation.facts().withdrawnAt(pod);
            boolean out = pod.withdrawn() && last != null;
            drained &= last != null && out && draft.hasPassed(last, DRAIN);
            if (!out && (last == null || draft.hasPassed(last, WITHDRAW_EVERY))) {
                draft.actions.add(new Step.Withdraw(pod));
            }
        }
        return drained;
    }

    private void stop(Member member) {
        if (situation.holdings().workload(member) instanceof Workload workload && workload.replicas() > 0) {
            draft.actions.add(new Step.Scale(workload, 0));
        }
        draft.put(member, Member.State.STOPPED);
    }
}
