package dev.ebb.agent.resolve;

import dev.ebb.common.Address;
import dev.ebb.common.Times;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Pod;
import dev.ebb.v1.Peer;
import dev.ebb.v1.PodReport;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The pods that an agent answers for. */
public final class LocalPods {
    /** The name of a node that was given none. */
    public static final String UNNAMED_NODE = "localhost";

    public record LocalPod(
            String uid,
            String name,
            Peer workload,
            @Nullable Instant readySince,
            String unseenBecause) {
        public PodReport report(Instant coveredFrom, Instant now) {
            PodReport.Builder report = PodReport.newBuilder()
                    .setUid(uid)
                    .setName(name)
                    .setWorkload(workload)
                    .setUnseenBecause(unseenBecause);
            if (readySince != null) {
                report.setReadyAge(Times.age(Times.later(readySince, coveredFrom), now));
            }
            return report.build();
        }
    }

    private LocalPods() {}

    /**
     * In a cluster, a pod is seen only if its cgroup lies below the probe: an agent on the wrong directory sees no
     * traffic, and must not call that idle. A file is taken at its word.
     *
     * @param ownerless the address of a socket with recent traffic that is neither a pod's nor the node's, if there is one
     */
    public static List<LocalPod> of(Inventory inventory, PodCgroups cgroups, String node, @Nullable Address ownerless) {
        List<Pod> pods = inventory.runningPods();
        boolean oneNode = !inventory.isLive()
                && pods.stream().map(Pod::node).distinct().count() == 1
                && node.equals(UNNAMED_NODE);
        return pods.stream()
                .filter(pod -> oneNode || pod.node().equals(node) || pod.node().isEmpty() || cgroups.hasPod(pod.uid()))
                .map(pod -> new LocalPod(
                        pod.uid(),
                        pod.name(),
                        pod.workload(),
                        pod.readySince(),
                        unseenBecause(pod, inventory.isLive() && !cgroups.hasPod(pod.uid()), ownerless)))
                .sorted(Comparator.comparing(LocalPod::uid))
                .toList();
    }

    private static String unseenBecause(Pod pod, boolean outsideProbe, @Nullable Address ownerless) {
        if (!pod.unseenBecause().isEmpty()) {
            return pod.unseenBecause();
        }
        if (outsideProbe) {
            return "its cgroup is not below the one that the agent observes";
        }
        return ownerless != null && pod.mayRunContainers()
                ? "it may run containers of its own, and its node has traffic at " + ownerless
                        + " that is no known pod's"
                : "";
    }
}
