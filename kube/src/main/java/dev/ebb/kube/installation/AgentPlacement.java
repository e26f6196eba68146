package dev.ebb.kube.installation;

import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Streams;
import dev.ebb.kube.Installation;
import dev.ebb.kube.json.Tree;
import dev.ebb.kube.meta.Condition;
import dev.ebb.kube.meta.LabelSelector;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which nodes have no working agent, and why.
 *
 * @param pods the DaemonSet's
 * @param refusal why the API server last refused to make one, or empty
 */
record AgentPlacement(Tree daemonSet, List<Tree> pods, String refusal) {
    private static final String CHECK = "agents";

    /** Kubernetes has each pod of a DaemonSet tolerate the taints by which it marks a node's health. */
    private static final String HEALTH_TAINTS = "node.kubernetes.io/";

    List<Finding> on(List<Tree> nodes) {
        Map<String, Tree> byNode = pods.stream()
                .collect(Collectors.toMap(AgentPlacement::node, pod -> pod, (a, b) -> PodHealth.isReady(a) ? a : b));
        ListMultimap<String, String> leftOut = LinkedListMultimap.create();
        ListMultimap<String, String> failed = LinkedListMultimap.create();
        for (Tree node : nodes) {
            String name = node.text("metadata", "name");
            Tree pod = byNode.getOrDefault(name, Tree.ABSENT);
            if (!pod.exists() && exclusion(node) instanceof String why) {
                leftOut.put(why + ", so its workloads are UNKNOWN", name);
            } else if (Condition.holding(node, "Ready").isEmpty()) {
                failed.put("the node is not ready", name);
            } else if (!pod.exists()) {
                failed.put(absence(), name);
            } else if (!PodHealth.isReady(pod)) {
                failed.put(PodHealth.trouble(pod, "listed its node's pods and been let in by a controller"), name);
            }
        }
        String count = "%d of %d nodes have one that is ready"
                .formatted(nodes.size() - leftOut.size() - failed.size(), nodes.size());
        return Streams.concat(
                        Stream.of(new Finding(
                                CHECK, failed.isEmpty() ? Finding.Result.OK : Finding.Result.FAILED, count)),
                        Finding.grouped(CHECK, Finding.Result.FAILED, failed),
                        Finding.grouped(CHECK, Finding.Result.NOTE, leftOut))
                .toList();
    }

    /** Until it is scheduled, only its affinity names its node. */
    private static String node(Tree pod) {
        return pod.at("spec", "nodeName")
                .or(requiredTerms(pod.at("spec"))
                        .flatMap(term -> term.each("matchFields"))
                        .flatMap(field -> field.texts("values").stream())
                        .findFirst()
                        .orElse(""));
    }

    private static Stream<Tree> requiredTerms(Tree spec) {
        return spec.each(
                "affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution", "nodeSelectorTerms");
    }

    private @Nullable String exclusion(Tree node) {
        Tree spec = daemonSet.at("spec", "template", "spec");
        Map<String, String> labels = node.labels("metadata", "labels");
        if (!labels.entrySet().containsAll(spec.labels("nodeSelector").entrySet())) {
            return "agent.nodeSelector leaves it out";
        }
        if (requiredTerms(spec).findAny().isPresent()
                && requiredTerms(spec)
                        .noneMatch(term -> LabelSelector.read(term).matches(labels))) {
            return "it is a Fargate or virtual node, which runs no DaemonSet";
        }
        return node.each("spec", "taints")
                .filter(taint -> !taint.text("effect").equals("PreferNoSchedule")
                        && !taint.text("key").startsWith(HEALTH_TAINTS))
                .filter(taint -> spec.each("tolerations").noneMatch(toleration -> tolerates(toleration, taint)))
                .map(taint -> "agent.tolerations lacks its taint " + taint.text("key"))
                .findFirst()
                .orElse(null);
    }

    private static boolean tolerates(Tree toleration, Tree taint) {
        return Stream.of("key", "effect")
                        .allMatch(field -> toleration.text(field).isEmpty()
                                || toleration.text(field).equals(taint.text(field)))
                && (toleration.text("operator").equals("Exists")
                        || toleration.text("value").equals(taint.text("value")));
    }

    private String absence() {
        if (refusal.contains("violates PodSecurity")) {
            return "Pod Security refuses the agent; run: kubectl label --overwrite namespace %s %s=privileged"
                    .formatted(daemonSet.text("metadata", "namespace"), Installation.POD_SECURITY);
        }
        return refusal.isEmpty() ? "Kubernetes has not made its pod yet" : "the API server refuses its pod: " + refusal;
    }
}
