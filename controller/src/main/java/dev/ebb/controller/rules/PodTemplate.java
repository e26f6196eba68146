package dev.ebb.controller.rules;

import dev.ebb.controller.resources.Sizes;
import dev.ebb.inventory.kube.Tree;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What a workload's pods will be like. A custom kind may not say.
 *
 * @param ports the numbers of the named ones
 * @param httpPorts those that a probe calls with HTTP, by name or by number
 * @param probed whether each container has a probe that its readiness waits for
 */
record PodTemplate(
        Map<String, String> labels,
        Map<String, Integer> ports,
        Set<String> httpPorts,
        boolean probed,
        List<Sizes> containers) {
    static PodTemplate read(Tree template) {
        List<Tree> containers = template.each("spec", "containers").toList();
        return new PodTemplate(
                template.labels("metadata", "labels"),
                Replica.namedPorts(template),
                Replica.probes(template)
                        .map(probe -> probe.text("httpGet", "port"))
                        .collect(Collectors.toSet()),
                !containers.isEmpty()
                        && containers.stream()
                                .allMatch(each -> each.at("readinessProbe").exists()
                                        || each.at("startupProbe").exists()),
                containers.stream().map(Sizes::read).toList());
    }
}
