package dev.ebb.controller.apps;

import dev.ebb.common.Peers;
import dev.ebb.controller.map.EdgeSide;
import dev.ebb.controller.use.UseDefinition;
import dev.ebb.v1.Peer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** A week of activity for each workload. Any thread may call it, and it calls nothing that takes a lock. */
public final class ActivityHistory {
    /** How long a workload's history outlasts it, so that one that is deleted and made again keeps it. */
    static final Duration OUTLASTS = Duration.ofMinutes(10);

    /** What the store keeps: some 17 hours of one workload. */
    public record Block(Peer workload, int number) {}

    /** A workload's coverage, as its timer has it. */
    public record Coverage(Peer workload, Instant from, Instant to, boolean asleep) {
        public Coverage(Peer workload, Instant from, Instant to) {
            this(workload, from, to, false);
        }

        /** No call to a sleeping workload is missed: the waker gets it. */
        public static Coverage ofSleeper(Peer workload, Instant now) {
            return new Coverage(workload, Instant.EPOCH, now, true);
        }
    }

    private final Map<Peer, WorkloadHistory> tracks = new HashMap<>();
    private final List<Peer> forgotten = new ArrayList<>();
    private Instant sampledAt;

    ActivityHistory(Instant now) {
        sampledAt = now;
    }

    private WorkloadHistory track(Peer workload) {
        WorkloadHistory track = tracks.get(workload);
        if (track == null) {
            track = new WorkloadHistory(sampledAt);
            tracks.put(workload, track);
        }
        return track;
    }

    /** Counts as use what the timers do: a failed call to a Service with several backends was meant for any. */
    public void use(EdgeSide side, boolean failed, Instant last, boolean clockwork) {
        use(side.client(), side.server(), side.port(), side.serverSide(), clockwork, last);
        if (failed) {
            side.candidates().forEach(each -> use(side.client(), each.workload(), each.port(), false, clockwork, last));
        }
    }

    /** Notes a delta of class {@code USE}. Both sides of an edge may post. Clockwork is chatter, as a recommended rule leaves it out. */
    public synchronized void use(
            Peer client, Peer server, int port, boolean serverSide, boolean clockwork, Instant last) {
        WorkloadHistory from = tracks.get(client);
        WorkloadHistory to = Peers.isWorkload(server) ? track(server) : null;
        if (to != null && to.equals(from)) {
            return;
        }
        int minute = MinuteHistory.of(last);
        boolean inside = from != null && to != null && !to.circle.isEmpty() && to.circle.equals(from.circle);
        if (from != null
                && from.stoppable
                && from.worker
                && !inside
                && !serverSide
                && !clockwork
                && UseDefinition.isWork(port, to != null && to.infrastructure)) {
            from.minutes.use(minute);
        }
        if (to == null) {
            return;
        }
        if (clockwork || (inside && from != null && from.stoppable)) {
            to.chatter(minute);
        } else {
            to.minutes.use(minute);
        }
    }

    /** Notes use that no delta shows. */
    public synchronized void use(Peer workload, Instant from, Instant to) {
        WorkloadHistory track = track(workload);
        IntStream.rangeClosed(MinuteHistory.of(from), MinuteHistory.of(to)).forEach(track.minutes::use);
    }

    synchronized void setWorker(Peer workload, boolean worker) {
        track(workload).worker = worker;
    }

    /** Takes the workloads that are covered now, and those that exist but are not. */
    synchronized void sample(List<Coverage> covered, List<Peer> doubted, Instant now) {
        sampledAt = now;
        for (Coverage coverage : covered) {
            WorkloadHistory track = track(coverage.workload);
            track.listedAt = now;
            track.cover(coverage.from, coverage.to);
        }
        for (Peer workload : doubted) {
            WorkloadHistory track = track(workload);
            track.listedAt = now;
            track.doubt();
        }
        Instant cutoff = now.minus(OUTLASTS);
        tracks.entrySet().removeIf(entry -> {
            boolean gone = entry.getValue().listedAt.isBefore(cutoff);
            if (gone && entry.getValue().stored) {
                forgotten.add(entry.getKey());
            }
            return gone;
        });
    }

    /**
     * Takes on a grouping, by which later calls are told to be chatter or use. The map has forgotten who called whom
     * before {@code retained}, so after a split no chatter from then can be trusted.
     */
    void follow(Groups groups, Instant retained, Instant now) {
        Map<String, String> circles = new HashMap<>();
        groups.traits().forEach((workload, traits) -> {
            String circle = groups.names().containsKey(workload)
                    ? circles.computeIfAbsent(workload.getNamespace() + "/" + traits.label(), same -> same)
                    : "";
            boolean stoppable = !circle.isEmpty() && RecommendedRule.covers(workload, traits);
            synchronized (this) {
                WorkloadHistory track = track(workload);
                track.circle = circle;
                track.stoppable = stoppable;
                track.infrastructure = traits.background();
                if (groups.estranged().contains(workload)) {
                    track.doubtChatter(MinuteHistory.of(now) + 1);
                } else if (groups.divided().contains(workload)) {
                    track.doubtChatter(MinuteHistory.of(retained) + 1);
                }
            }
        });
    }

    synchronized ActivitySeries read(Peer workload, int from, int until) {
        return tracks.get(workload) instanceof WorkloadHistory track
                ? track.read(from, until)
                : new MinuteHistory().read(from, until);
    }

    synchronized boolean isCovered(Peer workload) {
        return tracks.get(workload) instanceof WorkloadHistory track && track.isCovered();
    }

    /** The numbers of the blocks that the week before a time touches, the oldest first. */
    public static List<Integer> blocksAt(Instant now) {
        int last = MinuteHistory.of(now) / MinuteHistory.PER_BLOCK;
        return IntStream.rangeClosed(Math.max(0, last - MinuteHistory.BLOCKS + 1), last)
                .boxed()
                .toList();
    }

    public synchronized void restore(Block block, byte[] bytes) {
        WorkloadHistory track = track(block.workload);
        track.stored = true;
        track.minutes.restore(block.number, bytes);
    }

    /** Goes on with what an earlier controller was covering at this time, if the break is short. */
    public synchronized void resume(Instant at) {
        tracks.values().forEach(track -> track.resume(at));
    }

    /** Counts every block as unsaved. */
    public synchronized void storeAllAgain() {
        tracks.values().forEach(track -> track.minutes.storeAllAgain());
    }

    /** Moves over the workloads whose blocks are to be deleted, and the blocks that are to be written after that. */
    public synchronized void takeUnsaved(Set<Peer> deleted, Map<Block, byte[]> written) {
        deleted.addAll(forgotten);
        written.keySet().removeIf(block -> !tracks.containsKey(block.workload));
        forgotten.clear();
        tracks.forEach((workload, track) -> {
            // Most of those that are gone were short-lived pods, and would only be deleted again.
            if (!track.listedAt.isBefore(sampledAt)) {
                track.minutes.takeUnsaved((bytes, number) -> {
                    track.stored = true;
                    written.put(new Block(workload, number), bytes);
                });
            }
        });
    }
}
