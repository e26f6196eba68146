package dev.ebb.controller.rules;

import com.google.common.collect.ListMultimap;
import dev.ebb.controller.resources.Limits;
import dev.ebb.inventory.kube.Tree;
import dev.ebb.v1.Peer;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What one namespace has that bears on its rules.
 *
 * @param unreadable why a kind that a rule names can't be stopped, by {@code GROUP/KIND}
 * @param labels the namespace's own
 * @param routed the slices that Kubernetes itself keeps, by Service
 * @param slices the digest of each slice of Ebb's, by name
 */
record Holdings(
        String namespace,
        Map<String, String> labels,
        Limits limits,
        List<Rule> rules,
        List<Workload> workloads,
        Map<String, String> unreadable,
        List<Replica> pods,
        List<Exposure> services,
        ListMultimap<String, Slice> routed,
        Map<String, String> slices,
        List<Policy> policies,
        List<Scaler> scalers) {

    static final String NO_SUCH_KIND = "the cluster has no such kind with a scale subresource";

    /** An EndpointSlice: the names of its ports, and its ready addresses. */
    record Slice(String name, Set<String> ports, Set<String> addresses) {
        static Slice read(Tree slice) {
            return new Slice(
                    slice.text("metadata", "name"),
                    slice.each("ports").map(port -> port.text("name")).collect(Collectors.toSet()),
                    slice.each("endpoints")
                            .filter(endpoint ->
                                    !endpoint.text("conditions", "ready").equals("false"))
                            .flatMap(endpoint -> endpoint.texts("addresses").stream())
                            .collect(Collectors.toSet()));
        }
    }

    /** A KEDA ScaledObject. */
    record Scaler(String name, String kind, String target, boolean paused) {
        static final String PAUSED = "autoscaling.keda.sh/paused";

        static Scaler read(Tree object) {
            Tree annotations = object.at("metadata", "annotations");
            return new Scaler(
                    object.text("metadata", "name"),
                    object.at("spec", "scaleTargetRef", "kind").or("Deployment"),
                    object.text("spec", "scaleTargetRef", "name"),
                    annotations.is(PAUSED)
                            || annotations.at(PAUSED + "-replicas").exists());
        }
    }

    @Nullable
    Workload workload(Member member) {
        return workload(member.peer(namespace));
    }

    @Nullable
    Workload workload(Peer peer) {
        return workloads.stream()
                .filter(each -> each.peer().equals(peer))
                .findFirst()
                .orElse(null);
    }

    /** Whether it may be there, though it could not be read. */
    boolean hides(Member member) {
        return !unreadable
                .getOrDefault(Survey.kindOf(member.peer(namespace)), NO_SUCH_KIND)
                .equals(NO_SUCH_KIND);
    }

    List<Replica> pods(Peer workload) {
        return pods.stream().filter(pod -> workload.equals(pod.workload())).toList();
    }

    @Nullable
    Exposure service(String name) {
        return services.stream()
                .filter(each -> each.name().equals(name))
                .findFirst()
                .orElse(null);
    }

    /** By its pods too, as a Service may select one pod of a StatefulSet, and a custom kind may have no template. */
    boolean selects(Exposure service, Workload workload) {
        return !workload.id().isCronJob()
                && (service.selects(workload.template().labels())
                        || pods(workload.peer()).stream().anyMatch(pod -> service.selects(pod.labels())));
    }

    List<Exposure> services(Workload workload) {
        return services.stream().filter(service -> selects(service, workload)).toList();
    }

    /** Those that it selects, whatever their state. */
    List<Replica> pods(Exposure service) {
        return pods.stream().filter(pod -> service.selects(pod.labels())).toList();
    }

    /** Whether Kubernetes leads this port of the Service to the pod. */
    boolean routes(Exposure service, Exposure.Port port, Replica pod) {
        return routed.get(service.name()).stream()
                .anyMatch(slice ->
                        slice.ports.contains(port.name()) && !Collections.disjoint(slice.addresses, pod.addresses()));
    }
}
