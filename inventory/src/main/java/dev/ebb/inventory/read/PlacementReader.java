package dev.ebb.inventory.read;

import com.google.common.base.Splitter;
import dev.ebb.common.Shared;
import dev.ebb.inventory.NodeSpec;
import dev.ebb.inventory.PodPlacement;
import dev.ebb.kube.json.Tree;
import dev.ebb.kube.resources.PodRequests;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads what the scheduler and the autoscalers go by, of pods and of nodes. */
final class PlacementReader {
    private static final String AUTOSCALER = "cluster-autoscaler.kubernetes.io/";
    private static final String DO_NOT_DISRUPT = "karpenter.sh/do-not-disrupt";
    private static final Pattern PRICE = Pattern.compile("ebb\\.dev/(\\w+)-price");

    private PlacementReader() {}

    static PodPlacement pod(Tree pod, boolean isStatic) {
        Map<String, Object> constraints = new HashMap<>();
        for (String field : List.of("nodeSelector", "affinity", "tolerations", "topologySpreadConstraints")) {
            if (pod.at("spec", field).value() instanceof Object value) {
                constraints.put(field, value);
            }
        }
        List<String> claims = pod.each("spec", "volumes")
                .map(volume -> volume.at("ephemeral").exists()
                        ? pod.text("metadata", "name") + "-" + volume.text("name")
                        : volume.text("persistentVolumeClaim", "claimName"))
                .filter(claim -> !claim.isEmpty())
                .toList();
        return Shared.of(
                new PodPlacement(new Tree(constraints), PodRequests.others(pod), claims, isStatic, whyPodStays(pod)));
    }

    private static String whyPodStays(Tree pod) {
        Tree annotations = pod.at("metadata", "annotations");
        String safe = annotations.text(AUTOSCALER + "safe-to-evict");
        if (safe.equals("false") || annotations.is(DO_NOT_DISRUPT)) {
            return "has the annotation "
                    + (safe.equals("false") ? AUTOSCALER + "safe-to-evict: false" : DO_NOT_DISRUPT);
        }
        if (safe.equals("true")) {
            return "";
        }
        if (pod.each("metadata", "ownerReferences").noneMatch(owner -> owner.is("controller"))) {
            return "has no controller that would make it again";
        }
        List<String> spared = Splitter.on(',')
                .trimResults()
                .splitToList(annotations.text(AUTOSCALER + "safe-to-evict-local-volumes"));
        return pod.each("spec", "volumes")
                .filter(volume -> volume.at("hostPath").exists()
                        || (volume.at("emptyDir").exists()
                                && !volume.text("emptyDir", "medium").equals("Memory")))
                .map(volume -> volume.text("name"))
                .filter(name -> !spared.contains(name))
                .map(name -> "has the local volume " + name)
                .findFirst()
                .orElse("");
    }

    static NodeSpec node(Tree node) {
        Tree metadata = node.at("metadata");
        Map<String, String> prices = new HashMap<>();
        for (String field : List.of("labels", "annotations")) {
            metadata.children(field).forEach((key, value) -> {
                Matcher price = PRICE.matcher(key);
                if (price.matches()) {
                    prices.put(price.group(1), value.text());
                }
            });
        }
        boolean ready = node.each("status", "conditions")
                .noneMatch(each -> each.text("type").equals("Ready") && !each.is("status"));
        return new NodeSpec(
                metadata.labels("labels"),
                node.each("spec", "taints")
                        .map(each -> new NodeSpec.Taint(each.text("key"), each.text("value"), each.text("effect")))
                        .filter(taint -> !taint.effect().equals("PreferNoSchedule"))
                        .toList(),
                PodRequests.capacity(node),
                PodRequests.othersIn(node.at("status", "allocatable")),
                ready && !node.is("spec", "unschedulable"),
                Map.copyOf(prices),
                Stream.of(AUTOSCALER + "scale-down-disabled", DO_NOT_DISRUPT)
                        .filter(name -> metadata.is("annotations", name))
                        .map(name -> "it has the annotation " + name)
                        .findFirst()
                        .orElse(""));
    }
}
