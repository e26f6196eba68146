package dev.ebb.controller.rules;

import dev.ebb.controller.Usage;
import dev.ebb.controller.kube.Reason;
import dev.ebb.wire.Peers;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds why workloads, once stopped, could not be woken whole. */
final class Blockers {
    private Blockers() {}

    /** The first, or null. */
    static @Nullable Reason find(Rule rule, List<Workload> members, Situation situation) {
        Holdings holdings = situation.holdings();
        for (Workload workload : members) {
            if (of(workload, situation) instanceof Reason reason) {
                return reason;
            }
        }
        Routes routes = Routes.of(rule, members, situation);
        if (routes.blocker() != null) {
            return routes.blocker();
        }
        if (routes.all().isEmpty()
                && !situation.dependencies().hasDependants()
                && situation.schedule().state() == Schedule.State.AWAKE) {
            return new Reason(
                    "NoService",
                    "no Service with a port leads to its workloads, and no rule depends on it, so no call could wake it");
        }
        return new Policies(holdings, situation.systemNamespace()).blocker(members);
    }

    private static @Nullable Reason of(Workload workload, Situation situation) {
        Holdings holdings = situation.holdings();
        String title = workload.title();
        if (workload.deletesClaims()) {
            return Reason.of(
                    "DeletesVolumes",
                    "%s has whenScaled: Delete, so a stop would delete its volume claims: make that Retain, or exclude it",
                    title);
        }
        if (!workload.owner().isEmpty()) {
            return Reason.of(
                    "Controlled",
                    "%s is controlled by %s, which would undo a stop: name that instead",
                    title,
                    workload.owner());
        }
        if (holdings.pods(workload.peer()).stream().anyMatch(Replica::onHost)) {
            return Reason.of(
                    "HostPort",
                    "%s is called at its node's address, where the waker can't stand in: exclude it",
                    title);
        }
        for (Exposure service : holdings.services(workload)) {
            if (service.ports().stream().anyMatch(port -> port.protocol().equals("SCTP"))) {
                return Reason.of("Sctp", "the Service %s has an SCTP port, and the waker has none", service.name());
            }
            if (service.nodeLocal()) {
                return Reason.of(
                        "NodeLocalService",
                        "the Service %s has internalTrafficPolicy: Local, and the waker runs on one node",
                        service.name());
            }
            if (service.isHeadless()
                    && workload.replicas() > 1
                    && service.name().equals(workload.governingService())) {
                for (Usage.Traffic call : situation.usage().inbound()) {
                    if (call.server().equals(workload.peer())
                            && !call.client().equals(WakerDeployment.peer(holdings.namespace()))
                            && holdings.service(call.service()) instanceof Exposure called
                            && called.isHeadless()) {
                        return Reason.of(
                                "PodNames",
                                "%s may call the pods of %s by their own names, and one waker can't stand in for %d: put"
                                        + " the caller in this rule, or let it call a Service with a cluster IP",
                                Peers.text(call.client()),
                                title,
                                workload.replicas());
                    }
                }
            }
        }
        return null;
    }
}
