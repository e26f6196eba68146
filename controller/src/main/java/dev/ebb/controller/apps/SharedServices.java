package dev.ebb.controller.apps;

import dev.ebb.controller.use.WorkloadRoles;
import dev.ebb.inventory.AppLabels;
import dev.ebb.kube.Installation;
import dev.ebb.v1.Peer;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.regex.Pattern;

/** Finds the infrastructure that serves many applications. */
final class SharedServices {
    private static final String SYSTEM = "kube-system";
    private static final int MANY_CALLERS = 3;
    private static final int MANY_CALLEES = 5;

    private static final Pattern INFRASTRUCTURE = Pattern.compile(WorkloadRoles.PROXY.pattern()
            + "|dns|prometheus|blackbox|uptime|vmagent|alloy|otel|opentelemetry|datadog|collector");

    private SharedServices() {}

    /** Sets {@link GraphNode#shared}. */
    static void find(Collection<GraphNode> members) {
        Queue<GraphNode> backends = new ArrayDeque<>();
        for (GraphNode member : members) {
            if (Installation.isWaker(member.peer)) {
                member.shared = "it is " + WorkloadTraits.EBB;
            } else if (member.traits.labels().shared().equals("true")) {
                member.shared = "it has the label " + AppLabels.SHARED;
            } else if (!isClaimed(member)) {
                member.shared = known(member);
                // Of the namespaces that call what an Ingress leads to, one is the ingress controller's.
                int many = MANY_CALLERS + (member.hasEntryPoint() ? 1 : 0);
                int count = member.isShared() ? 0 : spread(member.foreignCallers, many);
                if (count > 0) {
                    member.shared = "it is used from " + count + " other namespaces";
                    backends.add(member);
                }
            }
        }
        while (backends.poll() instanceof GraphNode backend) {
            for (GraphNode callee : backend.callees) {
                if (!callee.isShared() && !isClaimed(callee) && !callee.hasEntryPoint()) {
                    callee.shared = "a shared workload depends on it";
                    backends.add(callee);
                }
            }
        }
    }

    private static boolean isClaimed(GraphNode member) {
        return !member.label.isEmpty() || member.traits.labels().shared().equals("false");
    }

    private static String known(GraphNode member) {
        if (!member.traits.infrastructure().isEmpty()) {
            return "it is " + member.traits.infrastructure();
        }
        if (member.peer.getNamespace().equals(SYSTEM)) {
            return "it is in " + SYSTEM;
        }
        int reach = member.hasNeighbours() || member.hasEntryPoint() ? 0 : spread(member.foreignCallees, MANY_CALLEES);
        return reach > 0 ? "it calls into " + reach + " other namespaces" : "";
    }

    /**
     * Over how many namespaces the peers are spread, or 0 if those are few. Two are enough if they have a workload of
     * one name, as copies of one application do. Infrastructure does not count, since it has to do with everyone.
     */
    private static int spread(List<Peer> peers, int many) {
        if (peers.size() < 2) {
            return 0;
        }
        Set<String> namespaces = new HashSet<>();
        Map<String, String> namespaceByName = new HashMap<>();
        boolean copies = false;
        for (Peer peer : new HashSet<>(peers)) {
            String namespace = peer.getNamespace();
            if (!namespace.equals(SYSTEM)
                    && !INFRASTRUCTURE.matcher(peer.getName()).find()) {
                namespaces.add(namespace);
                copies |= !namespaceByName
                        .computeIfAbsent(peer.getName(), _ -> namespace)
                        .equals(namespace);
            }
        }
        return copies || namespaces.size() >= many ? namespaces.size() : 0;
    }
}
