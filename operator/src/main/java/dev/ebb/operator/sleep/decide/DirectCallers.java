package dev.ebb.operator.sleep.decide;

import dev.ebb.api.rule.Rule;
import dev.ebb.common.Peers;
import dev.ebb.controller.use.Traffic;
import dev.ebb.controller.use.WorkloadRoles;
import dev.ebb.kube.meta.Reason;
import dev.ebb.operator.snapshot.ServiceView;
import dev.ebb.operator.snapshot.WorkloadView;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the callers on the map that go past every Service, and so would neither reach the waker nor wake anything. */
record DirectCallers(Rule rule, RuleContext context) {
    /** Nothing says whether what is behind an address still exists. */
    private static final Duration ADDRESS_KNOWN_FOR = Duration.ofDays(1);

    Stream<Reason> blockers(List<WorkloadView> members) {
        return context.usage()
                .into(Membership.peers(context.membership().workloads()))
                .filter(call -> isKnown(call)
                        && !context.dependencies().dependantWorkloads().contains(call.client()))
                .sorted(Comparator.comparing(Traffic::client, Peers.ORDER).thenComparingInt(Traffic::port))
                .flatMap(call -> members.stream()
                        .filter(member -> member.peer().equals(call.server())
                                && !rule.settings().keepAwake().stopsAnyway(member.name()))
                        .flatMap(member -> Stream.ofNullable(blocker(call, member))));
    }

    /** Whether it got through, and may call again. */
    private boolean isKnown(Traffic call) {
        WorkloadRoles roles = context.use().roles();
        if (call.counts().connections() + call.counts().bytesToServer() == 0 && !call.isOpen()) {
            return false;
        }
        if (Peers.isWorkload(call.client())) {
            return roles.mayRun(call.client());
        }
        // A port-forward comes from the node, as does a probe whose origin the agent has missed.
        boolean byKubelet = Peers.is(call.client(), "Node")
                && (rule.forward().at() != null || roles.isProbedOn(call.server(), call.port()));
        return !byKubelet && call.last().plus(ADDRESS_KNOWN_FOR).isAfter(context.now());
    }

    private @Nullable Reason blocker(Traffic call, WorkloadView server) {
        WorkloadRoles roles = context.use().roles();
        List<ServiceView> services = context.snapshot().services(server);
        if (roles.followsEndpoints(call.client()) || roles.isMeshed(server.peer())) {
            return null;
        }
        if (services.stream()
                .flatMap(service -> service.ports().stream())
                .noneMatch(port -> leadsTo(port, server, call.port()))) {
            return reason(call, "on port %d, to which no Service leads".formatted(call.port()), server);
        }
        return call.clientSide()
                        && services.stream().noneMatch(service -> service.name().equals(call.service()))
                ? reason(call, "at a pod's own address", server)
                : null;
    }

    private boolean leadsTo(ServiceView.Port port, WorkloadView server, int number) {
        return port.among(server.template().ports()) == number
                || context.snapshot().pods(server.peer()).stream().anyMatch(pod -> port.on(pod) == number);
    }

    private static Reason reason(Traffic call, String how, WorkloadView server) {
        return Reason.of(
                "DirectCaller",
                "%s has called %s %s, where it would not reach the waker: have it call a Service, put it in this rule or its ignore, or add %s to stopAnyway",
                Peers.text(call.client()),
                server.title(),
                how,
                server.name());
    }
}
