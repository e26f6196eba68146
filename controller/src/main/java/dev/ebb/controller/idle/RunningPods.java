package dev.ebb.controller.idle;

import dev.ebb.controller.ingest.AgentSession;
import dev.ebb.controller.ingest.AgentSessions;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Pod;
import dev.ebb.v1.Peer;
import dev.ebb.v1.PodReport;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The running pods of each workload, from the inventory and from the agents together. */
final class RunningPods {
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

    private record Vouch(String node, AgentSession.VouchedPod pod, boolean fresh) {}

    private final Inventory inventory;
    private final AgentSessions sessions;

    /** With no cluster to ask, any agent speaks for any pod, also for one that no file lists. */
    private final Map<Peer, List<Member>> outsideCluster = new HashMap<>();

    RunningPods(Inventory inventory, AgentSessions sessions, Instant now) {
        this.inventory = inventory;
        this.sessions = sessions;
        if (!inventory.isLive()) {
            askAllAgents(now);
        }
    }

    Set<Peer> workloads() {
        Set<Peer> all = inventory.workloads();
        all.addAll(outsideCluster.keySet());
        return all;
    }

    List<Member> of(Peer workload) {
        if (!inventory.isLive()) {
            return outsideCluster.getOrDefault(workload, List.of());
        }
        List<Member> members = new ArrayList<>();
        for (Pod pod : inventory.runningPods(workload)) {
            // In a cluster an agent speaks for its own node's pods only.
            AgentSession agent = sessions.find(pod.node());
            members.add(
                    member(pod, pod.node(), agent == null ? null : agent.pods().get(pod.uid())));
        }
        return members;
    }

    private static Member member(Pod pod, String node, AgentSession.@Nullable VouchedPod vouched) {
        String unseen = vouched == null || !pod.unseenBecause().isEmpty()
                ? pod.unseenBecause()
                : vouched.report().getUnseenBecause();
        return new Member(pod.name(), node, pod.life().from(), pod.readySince(), vouched != null, unseen);
    }

    private void askAllAgents(Instant now) {
        Map<String, Vouch> vouches = new HashMap<>();
        for (AgentSession session : sessions.all()) {
            session.pods()
                    .forEach((uid, pod) -> vouches.merge(
                            uid, new Vouch(session.node, pod, session.isFresh(now)), (a, b) -> a.fresh ? a : b));
        }
        for (Pod pod : inventory.runningPods()) {
            Vouch vouch = vouches.remove(pod.uid());
            add(pod.workload(), vouch == null ? member(pod, pod.node(), null) : member(pod, vouch.node, vouch.pod));
        }
        for (Vouch vouch : vouches.values()) {
            PodReport pod = vouch.pod.report();
            add(
                    pod.getWorkload(),
                    new Member(
                            pod.getName(),
                            vouch.node,
                            Instant.MIN,
                            vouch.pod.readySince(),
                            true,
                            pod.getUnseenBecause()));
        }
    }

    private void add(Peer workload, Member member) {
        outsideCluster.computeIfAbsent(workload, _ -> new ArrayList<>(1)).add(member);
    }
}
