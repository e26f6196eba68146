package dev.ebb.controller.idle;

import dev.ebb.controller.ingest.AgentSession;
import dev.ebb.controller.ingest.AgentSessions;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Pod;
import dev.ebb.v1.Peer;
import dev.ebb.v1.PodReport;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The pods that agents have told of, and the controller's watch has not. The watch is then behind, so both ends of a call to such a pod
 * may be taken for the last holders of their addresses, and use may look like the workload's own traffic.
 */
final class UnmetPods {
    private record Listed(AgentSession agent, PodReport pod) {}

    private final Inventory inventory;
    private final AgentSessions sessions;
    private final Map<String, Listed> byUid = new HashMap<>();
    private final Map<Peer, String> doubts = new HashMap<>();

    UnmetPods(Inventory inventory, AgentSessions sessions) {
        this.inventory = inventory;
        this.sessions = sessions;
    }

    /** Returns the workloads with a pod that nobody tells of any more, and that the watch has never met. */
    Set<Peer> review(Instant now) {
        if (!inventory.isLive()) {
            return Set.of();
        }
        addNew(now);
        Set<Peer> missed = new HashSet<>();
        doubts.clear();
        byUid.keySet().removeIf(this::isMet);
        for (var each = byUid.values().iterator(); each.hasNext(); ) {
            Listed listed = each.next();
            if (listed.agent.isFresh(now) && listed.agent.pods().containsKey(listed.pod.getUid())) {
                doubts.put(
                        listed.pod.getWorkload(),
                        "the controller's watch is behind: it has not told of pod " + listed.pod.getName());
            } else {
                missed.add(listed.pod.getWorkload());
                each.remove();
            }
        }
        return missed;
    }

    private void addNew(Instant now) {
        for (AgentSession agent : sessions.takeVouchedAnew(now)) {
            agent.pods().values().stream()
                    .map(AgentSession.VouchedPod::report)
                    .filter(pod -> !isMet(pod.getUid()))
                    .forEach(pod -> byUid.put(pod.getUid(), new Listed(agent, pod)));
        }
    }

    private boolean isMet(String uid) {
        return inventory.pod(uid) instanceof Pod pod
                && (pod.running() || pod.life().ended());
    }

    /** As of the last review. Null if the watch has met all its pods. */
    @Nullable
    String doubt(Peer workload) {
        return doubts.get(workload);
    }
}
