package dev.ebb.operator.sleep.decide;

import com.google.common.graph.GraphBuilder;
import com.google.common.graph.Graphs;
import com.google.common.graph.MutableGraph;
import dev.ebb.controller.use.Traffic;
import dev.ebb.operator.snapshot.WorkloadView;
import dev.ebb.v1.Peer;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The order in which workloads start: what is called comes before its callers. They stop in reverse. */
final class StartOrder {
    private StartOrder() {}

    /** Workloads that call each other share a stage. CronJobs come last. */
    static Map<Peer, Integer> of(List<WorkloadView> members, List<String> stated, List<Traffic> calls) {
        MutableGraph<Peer> graph = GraphBuilder.directed().allowsSelfLoops(true).build();
        members.forEach(member -> graph.addNode(member.peer()));
        for (Traffic call : calls) {
            if (isOpen(call.client(), graph, stated) && isOpen(call.server(), graph, stated)) {
                graph.putEdge(call.client(), call.server());
            }
        }
        Map<Peer, Set<Peer>> below = new HashMap<>();
        graph.nodes().forEach(node -> below.put(node, Graphs.reachableNodes(graph, node)));
        Map<Peer, Integer> depths = new HashMap<>();
        // What a workload reaches without being reached back, reaches less.
        below.entrySet().stream()
                .sorted(Comparator.comparingInt(entry -> entry.getValue().size()))
                .forEach(entry -> depths.put(
                        entry.getKey(),
                        entry.getValue().stream()
                                .filter(callee ->
                                        !below.getOrDefault(callee, Set.of()).contains(entry.getKey()))
                                .mapToInt(callee -> depths.getOrDefault(callee, 0) + 1)
                                .max()
                                .orElse(0)));
        Map<Peer, Integer> ranks = new HashMap<>();
        for (WorkloadView member : members) {
            int index = stated.indexOf(member.name());
            int rank = index >= 0 ? index : stated.size() + depths.getOrDefault(member.peer(), 0);
            ranks.put(member.peer(), member.id().isCronJob() ? Integer.MAX_VALUE : rank);
        }
        List<Integer> distinct = ranks.values().stream().distinct().sorted().toList();
        ranks.replaceAll((_, rank) -> distinct.indexOf(rank));
        return ranks;
    }

    private static boolean isOpen(Peer peer, MutableGraph<Peer> graph, List<String> stated) {
        return graph.nodes().contains(peer) && !stated.contains(peer.getName());
    }
}
