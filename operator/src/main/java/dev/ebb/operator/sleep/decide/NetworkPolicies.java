package dev.ebb.operator.sleep.decide;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.ebb.api.rule.Rule;
import dev.ebb.api.rule.RuleStatus;
import dev.ebb.common.Peers;
import dev.ebb.kube.json.Tree;
import dev.ebb.kube.meta.Reason;
import dev.ebb.operator.sleep.decide.RuleContext.CallerEgress;
import dev.ebb.operator.snapshot.NamespaceSnapshot;
import dev.ebb.operator.snapshot.NetworkPolicyView;
import dev.ebb.operator.snapshot.ServiceView;
import dev.ebb.operator.snapshot.WakerObjects;
import dev.ebb.operator.snapshot.WorkloadView;
import dev.ebb.v1.Peer;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What NetworkPolicies mean for a rule's waker: whom each of its ports may admit, and whether it would be cut off. */
public record NetworkPolicies(Rule rule, RuleContext context) {
    /** A kind of pod behind a route, and its own port. */
    private record Backend(Map<String, String> labels, Map<String, Integer> ports, int port) {}

    /** Whom the pods behind a route all admit. Null for anyone. */
    public @Nullable Set<Tree> admitted(RuleStatus.Route route, List<WorkloadView> members) {
        return callers(route, members).stream()
                .reduce((a, b) -> Sets.intersection(a, b).immutableCopy())
                .orElse(null);
    }

    /** One set for each way in which those pods are isolated. */
    private Set<Set<Tree>> callers(RuleStatus.Route route, List<WorkloadView> members) {
        Set<Set<Tree>> all = new LinkedHashSet<>();
        for (Backend backend : backends(route, members)) {
            if (ingress(backend.labels) instanceof List<NetworkPolicyView.Permit> permits) {
                List<NetworkPolicyView.Permit> open = permits.stream()
                        .filter(each -> each.opens(route.protocol(), backend.port, backend.ports))
                        .toList();
                if (open.stream().noneMatch(each -> each.peers().isEmpty())) {
                    all.add(open.stream()
                            .flatMap(each -> each.peers().stream())
                            .filter(peer -> !isWaker(peer))
                            .collect(Collectors.toSet()));
                }
            }
        }
        return all;
    }

    private static boolean isWaker(Tree peer) {
        return !peer.at("namespaceSelector").exists()
                && peer.labels("podSelector", "matchLabels").equals(WakerObjects.LABELS);
    }

    private List<WorkloadView> withNoPods(List<WorkloadView> members) {
        return members.stream()
                .filter(each -> !each.id().isCronJob()
                        && context.snapshot().pods(each.peer()).isEmpty())
                .toList();
    }

    /** As the pods are, or were, and as they will be. */
    private Set<Backend> backends(RuleStatus.Route route, List<WorkloadView> members) {
        NamespaceSnapshot snapshot = context.snapshot();
        Set<Backend> all = new LinkedHashSet<>();
        if (snapshot.service(route.service()) instanceof ServiceView service
                && service.port(route) instanceof ServiceView.Port port) {
            snapshot.pods(service).forEach(pod -> all.add(new Backend(pod.labels(), pod.ports(), port.on(pod))));
            for (WorkloadView workload : withNoPods(members)) {
                Map<String, String> labels = new HashMap<>();
                rule.status().workloads().stream()
                        .filter(each -> each.peer(rule.namespace()).equals(workload.peer()))
                        .forEach(each -> labels.putAll(each.podLabels()));
                labels.putAll(workload.template().labels());
                if (service.selects(labels)) {
                    int number = port.among(workload.template().ports());
                    // With no template its port may not be known, and then only a permit for all ports counts.
                    all.add(new Backend(
                            labels,
                            workload.template().ports(),
                            number == 0 && workload.template().containers().isEmpty() ? -1 : number));
                }
            }
        }
        all.removeIf(each -> each.port == 0);
        return all;
    }

    private @Nullable List<NetworkPolicyView.Permit> ingress(Map<String, String> pod) {
        return NetworkPolicyView.permits(context.snapshot().policies(), pod, NetworkPolicyView::ingress);
    }

    /** Why the waker could not do its work, or would admit a caller that the pods don't. Null if neither. */
    @Nullable
    Reason blocker(List<WorkloadView> members, List<RuleStatus.Route> routes) {
        Map<String, String> namespace = context.snapshot().labels();
        List<NetworkPolicyView.Permit> egress = NetworkPolicyView.permits(
                context.snapshot().policies(), WakerObjects.POD_LABELS, NetworkPolicyView::egress);
        Set<String> needed = new LinkedHashSet<>();
        for (RuleStatus.Route route : routes) {
            if (opening(route, members) instanceof Reason opening) {
                return opening;
            }
            for (Backend backend : backends(route, members)) {
                Predicate<NetworkPolicyView.Permit> opens =
                        each -> backend.port < 0 || each.opens(route.protocol(), backend.port, backend.ports);
                if (egress != null
                        && egress.stream()
                                .filter(opens)
                                .noneMatch(each -> each.selects(backend.labels, namespace, true))) {
                    needed.add(NetworkPolicyYaml.fromWaker(rule.namespace()));
                }
                if (ingress(backend.labels) instanceof List<NetworkPolicyView.Permit> permits
                        && permits.stream()
                                .filter(opens)
                                .noneMatch(each -> each.selects(WakerObjects.POD_LABELS, namespace, true))
                        && context.snapshot().service(route.service()) instanceof ServiceView service) {
                    needed.add(NetworkPolicyYaml.toPods(rule.namespace(), service, selected(service, backend)));
                }
            }
        }
        return needed.isEmpty()
                ? null
                : Reason.of(
                        "NetworkPolicy",
                        "a NetworkPolicy would cut the waker off; add:\n%s",
                        String.join("---\n", needed));
    }

    /** A policy that admits the waker must not isolate other pods of the Service, which no policy selects so far. */
    private Map<String, String> selected(ServiceView service, Backend backend) {
        boolean allIsolated = context.snapshot().pods(service).stream().allMatch(pod -> ingress(pod.labels()) != null);
        return allIsolated ? service.selector() : Maps.filterKeys(backend.labels, key -> !key.endsWith("-hash"));
    }

    /** Policies only add up, so Ebb's own can't take away what another grants to the waker's pod. */
    private @Nullable Reason opening(RuleStatus.Route route, List<WorkloadView> members) {
        Set<Set<Tree>> callers = callers(route, members);
        if (callers.size() > 1) {
            return Reason.of(
                    "NetworkPolicy",
                    "the pods behind the Service %s admit different callers, and the waker has one port for them all: admit the same to each",
                    route.service());
        }
        for (Set<Tree> admitted : callers) {
            for (NetworkPolicyView policy : context.snapshot().policies()) {
                if (NetworkPolicyView.permits(List.of(policy), WakerObjects.POD_LABELS, NetworkPolicyView::ingress)
                                instanceof List<NetworkPolicyView.Permit> permits
                        && permits.stream()
                                .filter(each -> each.opens(route.protocol(), route.port(), route.namedPorts()))
                                .anyMatch(each -> each.peers().isEmpty()
                                        || !each.peers().stream()
                                                .allMatch(peer -> isWaker(peer) || admitted.contains(peer)))) {
                    return Reason.of(
                            "NetworkPolicy",
                            "the NetworkPolicy %s admits callers to the waker that the pods of the Service %s don't admit: delete it, or have it leave out pods with the label app.kubernetes.io/name=%s. Ebb writes the waker's ingress rules itself",
                            policy.name(),
                            route.service(),
                            WakerObjects.NAME);
                }
            }
        }
        return null;
    }

    /** A known caller whose own egress policy would keep it from the waker, or null. */
    @Nullable
    Reason callerShutOut(List<WorkloadView> members, List<RuleStatus.Route> routes) {
        for (CallerEgress each : context.callers()) {
            if (NetworkPolicyView.permits(each.policies(), each.labels(), NetworkPolicyView::egress)
                    instanceof List<NetworkPolicyView.Permit> permits) {
                List<RuleStatus.Route> shut = routes.stream()
                        .filter(route -> calls(each.caller(), route, members)
                                && permits.stream().noneMatch(permit -> reachesWaker(permit, each.caller(), route)))
                        .toList();
                if (!shut.isEmpty()) {
                    return Reason.of(
                            "NetworkPolicy",
                            "%s calls the Service %s, and its egress policy would keep it from the waker; add:\n%s",
                            Peers.text(each.caller()),
                            shut.getFirst().service(),
                            NetworkPolicyYaml.toWaker(each, rule, shut));
                }
            }
        }
        return null;
    }

    private boolean calls(Peer caller, RuleStatus.Route route, List<WorkloadView> members) {
        NamespaceSnapshot snapshot = context.snapshot();
        Set<Integer> ports =
                backends(route, members).stream().map(Backend::port).collect(Collectors.toSet());
        return snapshot.service(route.service()) instanceof ServiceView service
                && members.stream()
                        .filter(member -> snapshot.selects(service, member))
                        .anyMatch(member -> context.usage()
                                .calls()
                                .anyMatch(call -> call.client().equals(caller)
                                        && call.server().equals(member.peer())
                                        && ports.contains(call.port())
                                        && call.counts().connections()
                                                        + call.counts().bytesToClient()
                                                > 0));
    }

    private boolean reachesWaker(NetworkPolicyView.Permit permit, Peer caller, RuleStatus.Route route) {
        NamespaceSnapshot snapshot = context.snapshot();
        return permit.opens(route.protocol(), route.port(), route.namedPorts())
                && (permit.selects(
                                WakerObjects.POD_LABELS,
                                snapshot.labels(),
                                caller.getNamespace().equals(rule.namespace()))
                        || snapshot.pods().stream()
                                .filter(pod -> !pod.onHost())
                                .flatMap(pod -> pod.addresses().stream())
                                .anyMatch(permit::spans));
    }
}
