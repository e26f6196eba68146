package dev.ebb.controller.use;

import dev.ebb.common.Times;
import dev.ebb.inventory.Container;
import dev.ebb.inventory.Pod;
import dev.ebb.v1.ContainerSample;
import dev.ebb.v1.Peer;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The use that only containers' samples show: CPU well above the quiet level, and exec sessions. Not thread-safe. */
public final class ContainerActivity {
    /** CPU is work above this many times the quiet level, plus {@link #MARGIN_MILLICORES}. */
    private static final int FACTOR = 3;

    private static final int MARGIN_MILLICORES = 50;

    /** Until a container has been observed for this long, all of its samples may have been of one piece of work. */
    private static final Duration LEARNS_FOR = Duration.ofHours(1);

    /** The highest quiet level that is believed until then: if it was sampled before any traffic, and if not. */
    private static final int MAX_QUIET_BEFORE_TRAFFIC = 100;

    private static final int MAX_QUIET_AFTER_TRAFFIC = 10;

    /** An agent samples every 15 s. */
    private static final Duration FRESH = Duration.ofMinutes(1);

    /** A container's samples so far: the least CPU among them, start-up aside, or 0; and the time that they span. */
    public record Baseline(long millicores, Duration observed) {
        public static final Baseline NONE = new Baseline(0, Duration.ZERO);
    }

    private record Seen(Use use, String node) {}

    private final Map<Peer, Map<Use.Kind, Seen>> latest = new HashMap<>();
    private final Set<Peer> sampledBeforeTraffic = new HashSet<>();
    private final Map<String, Instant> sampledAt = new HashMap<>();

    /** Says whether the sample shows use. {@code lastTraffic} is the workload's, or {@link Instant#MIN}. */
    public boolean add(
            Pod pod, Container container, ContainerSample sample, Baseline baseline, Instant lastTraffic, Instant now) {
        Peer workload = pod.workload();
        sampledAt.put(pod.node(), now);
        if (!sample.getStarting() && lastTraffic.equals(Instant.MIN)) {
            sampledBeforeTraffic.add(workload);
        }
        boolean busy = sample.getCpuMillicores() > threshold(workload, container, baseline);
        if (busy) {
            Instant from = now.minusMillis(sample.getSpanMillis());
            // The CPU of a start, or of serving a call, may be over by now.
            boolean unexplained = !sample.getStarting() && lastTraffic.isBefore(from);
            String what =
                    "the container %s of %s uses %dm of CPU, well above its quiet level; keepAwake.cpu turns this off"
                            .formatted(container.name(), workload.getName(), sample.getCpuMillicores());
            note(pod, new Use(Use.Kind.CPU, workload, from, now, now, unexplained, what));
        }
        if (sample.getExec()) {
            note(
                    pod,
                    Use.ongoing(
                            Use.Kind.EXEC, workload, now, "a command runs in " + pod.name() + ", as by kubectl exec"));
        }
        return busy || sample.getExec();
    }

    private long threshold(Peer workload, Container container, Baseline baseline) {
        boolean learnt = baseline.observed.compareTo(LEARNS_FOR) >= 0;
        long believed = learnt
                ? Long.MAX_VALUE
                : sampledBeforeTraffic.contains(workload) ? MAX_QUIET_BEFORE_TRAFFIC : MAX_QUIET_AFTER_TRAFFIC;
        long quiet = Math.min(believed, baseline.millicores);
        long limit = container.cpu().limit();
        long threshold = FACTOR * quiet + MARGIN_MILLICORES;
        // A container that its limit holds back can rise no further.
        return limit == 0 ? threshold : Math.min(threshold, Math.max(learnt ? 2 * quiet : 0, limit * 3 / 4));
    }

    private void note(Pod pod, Use use) {
        latest.computeIfAbsent(use.workload(), _ -> new EnumMap<>(Use.Kind.class))
                .put(use.kind(), new Seen(use, pod.node()));
    }

    /** The latest of each kind. It is under way only if its node has sent no later sample. */
    public Stream<Use> uses(Peer workload, Instant now) {
        return latest.getOrDefault(workload, Map.of()).values().stream().map(seen -> {
            Use use = seen.use;
            boolean newest = use.at().equals(sampledAt.get(seen.node))
                    && use.at().plus(FRESH).isAfter(now);
            return new Use(
                    use.kind(), workload, use.from(), use.at(), use.holdsUntil(), use.underWay() && newest, use.what());
        });
    }

    /** When all of these pods had last been sampled, leaving out nodes that send no samples. */
    public Instant sampledTo(List<Pod> pods, Instant now) {
        return pods.stream()
                .flatMap(pod -> Stream.ofNullable(sampledAt.get(pod.node())))
                .filter(time -> time.plus(FRESH).isAfter(now))
                .reduce(Instant.MAX, Times::earlier);
    }

    /** Forgets all other workloads, and the nodes that have gone silent. */
    public void retain(Set<Peer> workloads, Instant now) {
        latest.keySet().retainAll(workloads);
        sampledBeforeTraffic.retainAll(workloads);
        sampledAt.values().removeIf(time -> time.plus(FRESH).isBefore(now));
    }
}
