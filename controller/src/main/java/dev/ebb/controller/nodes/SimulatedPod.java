package dev.ebb.controller.nodes;

import dev.ebb.common.ResourceRequests;
import dev.ebb.controller.totals.Amounts;
import dev.ebb.kube.json.Tree;
import dev.ebb.kube.resources.PodRequests;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A pod to be packed.
 *
 * @param needs of each resource, with 1 of {@code pods} and of each host port
 * @param volumes for each, the terms of which a node must match one
 * @param staysOnNode whether it belongs to its node, as the pod of a DaemonSet does
 */
record SimulatedPod(
        String namespace,
        String name,
        Map<String, String> labels,
        Map<String, Double> needs,
        SchedulingRules rules,
        List<List<Tree>> volumes,
        boolean staysOnNode) {
    static final String CPU = "cpu";
    static final String MEMORY = "memory";
    static final String PODS = "pods";
    static final String PORT = "host port ";

    static Map<String, Double> needs(ResourceRequests requests, Map<String, Double> others) {
        Map<String, Double> all = new TreeMap<>(others);
        all.putAll(Map.of(CPU, requests.cpus(), MEMORY, requests.memoryBytes()));
        all.putIfAbsent(PODS, 1.0);
        return all;
    }

    double need(String resource) {
        return needs.getOrDefault(resource, 0.0);
    }

    double size() {
        return Amounts.of(new ResourceRequests(need(CPU), need(MEMORY)), PodRequests.gpus(needs))
                .weight();
    }

    String title() {
        return namespace + "/" + name;
    }
}
