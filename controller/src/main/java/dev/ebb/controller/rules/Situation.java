package dev.ebb.controller.rules;

import dev.ebb.controller.Usage;
import dev.ebb.v1.Peer;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * All that a rule's next step depends on.
 *
 * @param usage of the rule's workloads, and of the waker
 * @param scope null unless the rule has a {@code deleteAfter}
 */
record Situation(
        Instant now,
        Holdings holdings,
        Membership membership,
        Dependencies dependencies,
        Usage usage,
        Standby waker,
        Schedule.Position schedule,
        Proxy proxy,
        Disuse.@Nullable Scope scope,
        String systemNamespace,
        Facts facts) {

    /**
     * How the waker stands for one rule.
     *
     * @param missingSince null while one is linked and listens on the rule's ports
     * @param listeningSince since when one has, without a break; null while none does
     * @param trouble why not, if that is known
     * @param knockedFrom when the controller began to call the rule's Services
     * @param routedAt when the rule's Services were seen to lead to it; null until then
     * @param unrouted one that has not been seen to
     * @param demand who has asked it for the application
     */
    record Standby(
            @Nullable Instant missingSince,
            @Nullable Instant listeningSince,
            String trouble,
            @Nullable Instant knockedFrom,
            @Nullable Instant routedAt,
            String unrouted,
            @Nullable String demand) {}

    /** What is looked up only now and then. */
    interface Facts {
        boolean isScraped(Replica pod, int port);

        /** Whether it is a DNS server or a collector. */
        boolean isBackground(Peer server);

        /** The field manager that last set its replicas, or empty. */
        String manager(Workload workload);

        /** Whether the workload was stopped so lately that a pod of it may be ending, and not show it yet. */
        boolean isFalling(Peer workload);

        /** When this replica of the controller last withdrew the pod, if it did lately. */
        @Nullable
        Instant withdrawnAt(Replica pod);
    }

    Situation with(Usage otherUsage, Proxy otherProxy) {
        return new Situation(
                now,
                holdings,
                membership,
                dependencies,
                otherUsage,
                waker,
                schedule,
                otherProxy,
                scope,
                systemNamespace,
                facts);
    }

    boolean isForcedDown() {
        return schedule.state() == Schedule.State.FORCED;
    }

    /** Whether a waker's pod runs, heard or not. */
    boolean hasRunningWaker() {
        return holdings.pods(WakerDeployment.peer(holdings.namespace())).stream()
                .anyMatch(Replica::ready);
    }

    /** Whether a connection may be passed to it. */
    boolean serves(Replica pod) {
        return pod.serves() && pod.workload() instanceof Peer workload && !facts.isFalling(workload);
    }

    long ready(Member member) {
        return holdings.pods(member.peer(holdings.namespace())).stream()
                .filter(this::serves)
                .count();
    }
}
