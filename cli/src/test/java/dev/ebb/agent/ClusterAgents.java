package dev.ebb.agent;

import dev.ebb.agent.resolve.PodCgroups;
import dev.ebb.inventory.Inventory;
import java.time.InstantSource;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes agents that know pods by their cgroups, as in a cluster, for tests that have no kernel. */
public final class ClusterAgents {
    private ClusterAgents() {}

    /** {@code pods} gives the UID for each cgroup id, and may grow. */
    public static Agent of(
            String node, Inventory inventory, InstantSource clock, int maxEdges, Map<Long, String> pods) {
        return new Agent(node, inventory, clock, maxEdges, new PodCgroups() {
            @Override
            public @Nullable String podOf(long cgroup) {
                return pods.get(cgroup);
            }

            @Override
            public boolean hasPod(String uid) {
                return pods.containsValue(uid);
            }

            @Override
            public boolean hasPods() {
                return !pods.isEmpty();
            }

            @Override
            public long version() {
                return pods.size();
            }
        });
    }
}
