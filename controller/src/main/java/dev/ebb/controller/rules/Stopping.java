package dev.ebb.controller.rules;

import dev.ebb.controller.kube.Reason;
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
            if (!drain(running)) {
                if (draft.hasPassed(begun, ENDS_WITHIN.dividedBy(2))) {
                    draft.actions.clear();
                    draft.giveUp(
                            new Reason(
                                    "NotDrained",
                                    "its pods keep coming back into their Services: check the ValidatingAdmissionPolicies ebb-drain and ebb-hold"));
                }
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
        if (unroute(members)) {
            return false;
        }
        List<Replica> pods = Cycle.recorded(members, holdings).stream()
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

    /** Empties the slices of Services that take no notice of readiness, and says whether any is left to do. */
    private boolean unroute(List<Member> members) {
        Holdings holdings = situation.holdings();
        List<Step.Unroute> needed = draft.rule.status().routes().stream()
                .filter(Status.Route::held)
                .map(Status.Route::service)
                .distinct()
                .filter(name -> holdings.service(name) instanceof Exposure service
                        && service.publishesNotReady()
                        && Cycle.recorded(members, holdings).stream()
                                .anyMatch(member -> holdings.selects(service, member)))
                .flatMap(name -> holdings.routed().get(name).stream())
                .filter(slice -> !slice.addresses().isEmpty())
                .map(slice -> new Step.Unroute(slice.name()))
                .toList();
        draft.actions.addAll(needed);
        return !needed.isEmpty();
    }

    private void stop(Member member) {
        if (situation.holdings().workload(member) instanceof Workload workload && workload.replicas() > 0) {
            draft.actions.add(new Step.Scale(workload, 0));
        }
        draft.put(member, Member.State.STOPPED);
    }
}
