package dev.ebb.controller.nodes;

import dev.ebb.kube.json.Tree;
import dev.ebb.kube.resources.PodRequests;
import java.util.List;

/**
 * A PersistentVolume.
 *
 * @param claim empty if it has never been bound
 * @param nodeAffinity the terms of which a node must match one to mount it
 */
public record VolumeView(String name, String namespace, String claim, double bytes, List<Tree> nodeAffinity) {
    public static VolumeView read(Tree volume) {
        Tree spec = volume.at("spec");
        return new VolumeView(
                volume.text("metadata", "name"),
                spec.text("claimRef", "namespace"),
                spec.text("claimRef", "name"),
                (double) Math.max(0, PodRequests.amount(spec.text("capacity", "storage"), "storage")),
                spec.each("nodeAffinity", "required", "nodeSelectorTerms").toList());
    }
}
