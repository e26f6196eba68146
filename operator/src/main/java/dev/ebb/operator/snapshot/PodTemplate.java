package dev.ebb.operator.snapshot;

import dev.ebb.kube.json.Tree;
import dev.ebb.kube.resources.ContainerResources;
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
public record PodTemplate(
        Map<String, String> labels, Map<String, Integer> ports, Set<String> httpPorts, boolean probed, PodSpec spec) {
    static PodTemplate read(Tree template) {
        List<Tree> containers = template.each("spec", "containers").toList();
        return new PodTemplate(
                template.labels("metadata", "labels"),
                PodView.namedPorts(template),
                PodView.probes(template)
                        .map(probe -> probe.text("httpGet", "port"))
                        .collect(Collectors.toSet()),
                !containers.isEmpty()
                        && containers.stream()
                                .allMatch(each -> each.at("readinessProbe").exists()
                                        || each.at("startupProbe").exists()),
                PodSpec.read(template.at("spec")));
    }

    /** The sizes of its containers, without its sidecars. */
    public List<ContainerResources> containers() {
        return spec.containers().stream()
                .filter(each -> !each.isSidecar())
                .map(PodSpec.Container::sizes)
                .toList();
    }
}
