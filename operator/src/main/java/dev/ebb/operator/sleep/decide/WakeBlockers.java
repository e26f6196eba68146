package dev.ebb.operator.sleep.decide;

import com.google.common.collect.Streams;
import dev.ebb.api.rule.Phase;
import dev.ebb.api.rule.Rule;
import dev.ebb.api.rule.RuleStatus;
import dev.ebb.api.rule.Schedule;
import dev.ebb.common.Peers;
import dev.ebb.controller.use.Traffic;
import dev.ebb.kube.meta.Reason;
import dev.ebb.operator.snapshot.NamespaceSnapshot;
import dev.ebb.operator.snapshot.PodView;
import dev.ebb.operator.snapshot.ServiceRouter;
import dev.ebb.operator.snapshot.ServiceView;
import dev.ebb.operator.snapshot.WorkloadView;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds why workloads, once stopped, could not be woken whole. */
final class WakeBlockers {
    private static final int MAX = 20;

    private WakeBlockers() {}

    static List<Reason> find(Rule rule, List<WorkloadView> members, RuleContext context) {
        return Stream.concat(
                        members.stream().flatMap(each -> Stream.ofNullable(of(each, context))),
                        ofRoutes(rule, members, context))
                .distinct()
                .limit(MAX)
                .toList();
    }

    private static Stream<Reason> ofRoutes(Rule rule, List<WorkloadView> members, RuleContext context) {
        WakerRoutes routes = WakerRoutes.of(rule, members, context);
        if (routes.blocker() != null) {
            return Stream.of(routes.blocker());
        }
        if (routes.all().isEmpty()
                && !context.dependencies().hasDependants()
                && rule.settings().wakeEvery() == null
                && context.schedule().state() == Schedule.State.AWAKE) {
            return Stream.of(
                    new Reason(
                            "NoService",
                            "no Service with a port leads to its workloads, and no rule depends on it, so no call could wake it"));
        }
        NetworkPolicies policies = new NetworkPolicies(rule, context);
        // These two rest on the pods that run, and so hold only before a stop.
        boolean awake = rule.status().phase() == Phase.AWAKE;
        return Streams.concat(
                Stream.ofNullable(policies.blocker(members, routes.all())),
                Stream.ofNullable(policies.callerShutOut(members, routes.all())),
                awake ? new DirectCallers(rule, context).blockers(members) : Stream.empty(),
                Stream.ofNullable(
                        awake && !routes.all().isEmpty()
                                ? new WakerSize(
                                                context.snapshot(),
                                                context.facts().wakerReplicas(),
                                                routes.all().stream()
                                                        .map(RuleStatus.Route::waker)
                                                        .toList())
                                        .blocker()
                                : null));
    }

    private static @Nullable Reason passesWakerBy(ServiceView service, Set<ServiceRouter> routers) {
        if (routers.contains(ServiceRouter.ISTIO_SUBSETS)) {
            return Reason.of(
                    "Subsets",
                    "a DestinationRule chooses among the pods of the Service %s by labels that the waker lacks: give each subset a Service of its own, or exclude its workloads",
                    service.name());
        }
        if (routers.contains(ServiceRouter.F5_NGINX)
                && service.ports().stream().anyMatch(ServiceView.Port::hasNamedTarget)) {
            return Reason.of(
                    "NamedTargetPort",
                    "F5's NGINX looks the targetPort of the Service %s up in one of its pods, and would find none: make it a number",
                    service.name());
        }
        return null;
    }

    private static @Nullable Reason of(WorkloadView workload, RuleContext context) {
        NamespaceSnapshot snapshot = context.snapshot();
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
        if (snapshot.pods(workload.peer()).stream().anyMatch(PodView::onHost)) {
            return Reason.of(
                    "HostPort",
                    "%s is called at its node's address, where the waker can't stand in: exclude it",
                    title);
        }
        for (ServiceView service : snapshot.services(workload)) {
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
            if (passesWakerBy(service, snapshot.routers(service)) instanceof Reason reason) {
                return reason;
            }
            if (service.isHeadless()
                    && workload.replicas() > 1
                    && service.name().equals(workload.governingService())) {
                for (Traffic call : context.usage()
                        .into(Membership.peers(context.membership().workloads()))
                        .toList()) {
                    if (call.server().equals(workload.peer())
                            && Peers.isWorkload(call.client())
                            && !context.use().roles().followsEndpoints(call.client())
                            && snapshot.service(call.service()) instanceof ServiceView called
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
