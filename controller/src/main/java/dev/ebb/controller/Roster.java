package dev.ebb.controller;

import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Pod;
import dev.ebb.v1.Peer;
import dev.ebb.v1.PodReport;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The running pods of each workload, from the inventory and from the agents together. */
final class Roster {
    /**
     * @param vouched whether the agent of its node lists it
     * @param readySince null while it is not ready
     */
    record Member(
            String name,
            String node,
            Instant started,
            @Nullable Instant readySince,
            boolean vouched,
            String unseenBecause) {}

    private record Vouch(String node, Reporter.VouchedPod pod, boolean fresh) {}

    private Roster() {}

    static Map<Peer, List<Member>> of(Inventory inventory, Reporters reporters, Instant now) {
        boolean live = inventory.isLive();
        Map<String, Vouch> vouches = new HashMap<>();
        for (Reporter reporter : reporters.all()) {
            for (Reporter.VouchedPod pod : reporter.pods()) {
                // In a cluster an agent speaks for its own node's pods only.
                String key = live
                        ? reporter.node + " " + pod.report().getUid()
                        : pod.report().getUid();
                vouches.merge(key, new Vouch(reporter.node, pod, reporter.isFresh(now)), (a, b) -> a.fresh ? a : b);
            }
        }

        Map<Peer, List<Member>> roster = new HashMap<>();
        inventory.workloads().forEach(workload -> roster.put(workload, new ArrayList<>(1)));
        for (Pod pod : inventory.runningPods()) {
            Vouch vouch = vouches.remove(live ? pod.node() + " " + pod.uid() : pod.uid());
            String unseen = vouch == null || !pod.unseenBecause().isEmpty()
                    ? pod.unseenBecause()
                    : vouch.pod.report().getUnseenBecause();
            roster.computeIfAbsent(pod.workload(), _ -> new ArrayList<>(1))
                    .add(new Member(
                            pod.name(),
                            vouch == null ? pod.node() : vouch.node,
                            pod.life().from(),
                            pod.readySince(),
                            vouch != null,
                            unseen));
        }
        if (!live) {
            for (Vouch vouch : vouches.values()) {
                PodReport pod = vouch.pod.report();
                roster.computeIfAbsent(pod.getWorkload(), _ -> new ArrayList<>(1))
                        .add(new Member(
                                pod.getName(),
                                vouch.node,
                                Instant.MIN,
                                vouch.pod.readySince(),
                                true,
                                pod.getUnseenBecause()));
            }
        }
        return roster;
    }
}
