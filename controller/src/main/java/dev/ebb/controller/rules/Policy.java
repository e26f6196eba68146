package dev.ebb.controller.rules;

import dev.ebb.controller.kube.Selector;
import dev.ebb.inventory.kube.Tree;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A NetworkPolicy.
 *
 * @param ingress null if it does not isolate its pods in that direction; so too {@code egress}
 */
record Policy(
        String name,
        Selector pods,
        @Nullable List<Permit> ingress,
        @Nullable List<Permit> egress) {
    /** With no {@code peers} it permits all of them, and with no {@code ports} all of those. */
    record Permit(List<Tree> peers, List<Tree> ports) {}

    static Policy read(Tree object) {
        Tree spec = object.at("spec");
        List<String> types = spec.texts("policyTypes");
        return new Policy(
                object.text("metadata", "name"),
                Selector.read(spec.at("podSelector")),
                types.contains("Ingress") ? permits(spec, "ingress", "from") : null,
                types.contains("Egress") ? permits(spec, "egress", "to") : null);
    }

    private static List<Permit> permits(Tree spec, String direction, String peers) {
        return spec.each(direction)
                .map(each ->
                        new Permit(each.each(peers).toList(), each.each("ports").toList()))
                .toList();
    }
}
