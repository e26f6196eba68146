package dev.ebb.controller.rules;

import dev.ebb.controller.kube.Reason;
import dev.ebb.controller.use.Traffic;
import dev.ebb.wire.Peers;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds why workloads, once stopped, could not be woken whole. */
final class Blockers {
    private Blockers() {}

    /** The first, or null. */
    static @Nullable Reason find(Rule rule, List<Workload> members, Situation situation) {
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
        Policies policies = new Policies(rule, situation);
        // These two rest on the pods that run, and so hold only before a stop.
        boolean awake = rule.status().phase() == Phase.AWAKE;
        return Stream.<Supplier<@Nullable Reason>>of(
                        () -> policies.blocker(members, routes.all()),
                        () -> policies.callerShutOut(members, routes.all()),
                        () -> awake ? new DirectCallers(rule, situation).blocker(members) : null,
                        () -> awake && !routes.all().isEmpty()
                                ? new WakerSize(
                                                situation.holdings(),
                                                situation.facts().wakerReplicas())
                                        .blocker()
                                : null)
                .flatMap(check -> Stream.ofNullable(check.get()))
                .findFirst()
                .orElse(null);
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
            if (service.externalLocal()) {
                return Reason.of(
                        "NodeLocalService",
                        "the Service %s has externalTrafficPolicy: Local, so a caller from outside would miss the waker on any node but its own: make that Cluster, or exclude %s",
                        service.name(),
                        title);
            }
            if (service.isHeadless()
                    && workload.replicas() > 1
                    && service.name().equals(workload.governingService())) {
                for (Traffic call : situation
                        .usage()
                        .into(Membership.peers(situation.membership().workloads()))
                        .toList()) {
                    if (call.server().equals(workload.peer())
                            && Peers.isWorkload(call.client())
                            && !situation.use().roles().followsEndpoints(call.client())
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
