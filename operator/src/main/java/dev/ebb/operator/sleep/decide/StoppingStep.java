package dev.ebb.operator.sleep.decide;

import com.google.common.collect.Comparators;
import dev.ebb.api.rule.Member;
import dev.ebb.api.rule.Phase;
import dev.ebb.api.rule.RuleStatus;
import dev.ebb.kube.meta.Reason;
import dev.ebb.operator.snapshot.NamespaceSnapshot;
import dev.ebb.operator.snapshot.PodView;
import dev.ebb.operator.snapshot.ServiceRouter;
import dev.ebb.operator.snapshot.ServiceView;
import dev.ebb.operator.snapshot.WorkloadView;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** The next step of a stop that nothing speaks against. Callers go first. */
public record StoppingStep(StepBuilder builder, RuleContext context) {
    /** How long one stage gets to end. */
    public static final Duration ENDS_WITHIN = Duration.ofMinutes(1);

    /** Traefik takes up to 2 s to drop a pod, and a call that still reached it takes a second more to be reported. */
    static final Duration DRAIN = Duration.ofMillis(3_500);

    private static final Duration WITHDRAW_EVERY = Duration.ofSeconds(1);

    void step() {
        NamespaceSnapshot snapshot = context.snapshot();
        for (NamespaceSnapshot.ScaledObject scaler : snapshot.scaledObjects()) {
            if (!scaler.paused()
                    && builder.members.stream()
                            .anyMatch(member -> member.scaler().equals(scaler.name()))) {
                builder.actions.add(new RuleStep.PauseScaler(scaler.name(), true));
            }
        }
        RuleContext.WakerState waker = context.waker();
        if (!builder.actions.isEmpty()
                || waker.missingSince() != null
                || !(waker.routedAt() instanceof Instant routed)) {
            return;
        }
        Instant settled = routed.plus(Comparators.max(
                builder.rule.settings().waker().settleFor(),
                snapshot.slowest(snapshot.services(builder.routes), ServiceRouter::registersWithin)));
        if (!builder.hasPassed(settled, Duration.ZERO)) {
            return;
        }
        Instant begun = settled;
        for (List<Member> stage : WakingStep.stages(builder.members).reversed()) {
            List<Member> running = stage.stream()
                    .filter(member -> member.state() == Member.State.RUNNING)
                    .toList();
            // A pod that can't be told to be a member's would be ended without a drain.
            if (RuleStateMachine.recorded(running, snapshot).stream()
                    .anyMatch(each -> snapshot.unattributedPod(each) != null)) {
                return;
            }
            if (!drain(running)) {
                if (builder.hasPassed(begun, ENDS_WITHIN.dividedBy(2))) {
                    builder.actions.clear();
                    builder.giveUp(
                            new Reason(
                                    "NotDrained",
                                    "its pods keep coming back into their Services: check the ValidatingAdmissionPolicies ebb-drain and ebb-hold"));
                }
                return;
            }
            running.forEach(this::stop);
            boolean ending = stage.stream()
                    .anyMatch(member ->
                            !snapshot.pods(member.peer(snapshot.namespace())).isEmpty());
            if (!builder.actions.isEmpty() || (ending && !builder.hasPassed(begun, ENDS_WITHIN))) {
                return;
            }
            begun = begun.plus(ENDS_WITHIN);
        }
        builder.saved = builder.saved.begin(builder.now);
        builder.enter(Phase.ASLEEP, builder.reason);
    }

    /**
     * Takes pods out of their Services while they still run, and says whether routes have had time to follow. Kubernetes
     * would send SIGTERM first, and a program that exits at once then refuses the calls that still reach it.
     */
    private boolean drain(List<Member> members) {
        NamespaceSnapshot snapshot = context.snapshot();
        if (unroute(members)) {
            return false;
        }
        List<WorkloadView> workloads = RuleStateMachine.recorded(members, snapshot);
        Duration wait = DRAIN.plus(snapshot.slowest(
                workloads.stream().flatMap(each -> snapshot.services(each).stream()),
                ServiceRouter::deregistersWithin));
        List<PodView> pods = workloads.stream()
                .filter(each -> !snapshot.services(each).isEmpty())
                .flatMap(each -> snapshot.pods(each.peer()).stream())
                .filter(PodView::serves)
                .toList();
        boolean drained = true;
        for (PodView pod : pods) {
            Instant last = context.facts().withdrawnAt(pod);
            boolean out = pod.withdrawn() && last != null;
            drained &= last != null && out && builder.hasPassed(last, wait);
            if (!out && (last == null || builder.hasPassed(last, WITHDRAW_EVERY))) {
                builder.actions.add(new RuleStep.Withdraw(pod));
            }
        }
        return drained;
    }

    /** Empties the slices of Services that take no notice of readiness, and says whether any is left to do. */
    private boolean unroute(List<Member> members) {
        NamespaceSnapshot snapshot = context.snapshot();
        List<RuleStep.Unroute> needed = builder.rule.status().routes().stream()
                .filter(RuleStatus.Route::held)
                .map(RuleStatus.Route::service)
                .distinct()
                .filter(name -> snapshot.service(name) instanceof ServiceView service
                        && service.publishesNotReady()
                        && RuleStateMachine.recorded(members, snapshot).stream()
                                .anyMatch(member -> snapshot.selects(service, member)))
                .flatMap(name -> snapshot.routed().get(name).stream())
                .filter(slice -> !slice.addresses().isEmpty())
                .map(slice -> new RuleStep.Unroute(slice.name()))
                .toList();
        builder.actions.addAll(needed);
        return !needed.isEmpty();
    }

    private void stop(Member member) {
        if (context.snapshot().workload(member) instanceof WorkloadView workload && workload.replicas() > 0) {
            builder.actions.add(new RuleStep.Scale(workload, 0));
        }
        builder.put(member, Member.State.STOPPED);
    }
}
