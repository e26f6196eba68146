package dev.ebb.agent.capture.track;

import dev.ebb.agent.capture.file.CaptureStats;
import dev.ebb.agent.capture.file.Frame;
import dev.ebb.agent.flow.Flow;
import dev.ebb.agent.flow.Sighting;
import dev.ebb.common.Counts;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Queue;
import java.util.function.Consumer;

/** Sums what conversations have counted by flow. News is held back until all its packets' copies can have come. */
public final class FlowTotals {
    private static final int MAX_WAITING = 1 << 16;
    private static final int MAX_SUMS = 1 << 12;

    /** An address may pass to another pod, which Kubernetes dates to the second, so no sum spans two. */
    private record Key(Flow flow, String hostname, long second) {}

    private record Sum(Counts counts, long first, long last) {
        Sum plus(Sum other) {
            return new Sum(counts.plus(other.counts), Math.min(first, other.first), Math.max(last, other.last));
        }
    }

    private final ClientServerRoles roles;
    private final CapturedHostnames hostnames;

    private final Consumer<Sighting> sightings;
    private final CaptureStats stats;
    private final Queue<Conversation> waiting = new ArrayDeque<>();
    private final Map<Key, Sum> sums = new LinkedHashMap<>();

    public FlowTotals(
            ClientServerRoles roles, CapturedHostnames hostnames, Consumer<Sighting> sightings, CaptureStats stats) {
        this.roles = roles;
        this.hostnames = hostnames;

        this.sightings = sightings;
        this.stats = stats;
    }

    /** Notes that a conversation has had a packet. */
    void note(Conversation conversation, long clock) {
        if (conversation.dueAt == Conversation.NEVER && conversation.hasNews()) {
            conversation.dueAt = clock + RecentPackets.WINDOW;
            waiting.add(conversation);
            if (waiting.size() > MAX_WAITING) {
                takeNext();
            }
        }
    }

    /** Reports the news that is due. */
    void report(long clock) {
        while (!waiting.isEmpty() && waiting.element().dueAt <= clock) {
            takeNext();
        }
        flush();
    }

    void end(Conversation conversation) {
        if (conversation.hasNews()
                || (conversation instanceof TcpConversation connection && connection.endsWithNews())) {
            take(conversation, true);
        }
    }

    void flush() {
        sums.forEach((key, sum) -> sightings.accept(new Sighting(
                key.flow,
                sum.counts,
                CaptureStats.instant(sum.first),
                sum.last == Conversation.NEVER ? null : CaptureStats.instant(sum.last),
                key.hostname,
                Sighting.Fingerprints.NONE)));
        sums.clear();
    }

    private void takeNext() {
        Conversation conversation = waiting.remove();
        conversation.dueAt = Conversation.NEVER;
        if (!conversation.legs.isEmpty() && conversation.hasNews()) { // with no legs, it has joined another
            take(conversation, false);
        }
    }

    private void take(Conversation conversation, boolean last) {
        // One that was only kept alive is older than the capture, so its addresses are named as of the start.
        boolean active = conversation.lastActive != Conversation.NEVER;
        long from = active ? conversation.firstActive : stats.first();
        long to = active ? conversation.lastActive : stats.first();
        Flow flow = conversation.flow == null ? roles.flow(conversation, CaptureStats.instant(to)) : conversation.flow;
        conversation.flow = flow;
        conversation.reported = true;
        if (conversation.hostname.isEmpty()) {
            conversation.hostname = hostnames.nameOf(flow, CaptureStats.instant(from));
        }
        sums.merge(
                new Key(flow, conversation.hostname, to / Frame.SECOND),
                new Sum(conversation.take(last), from, conversation.lastActive),
                Sum::plus);
        if (sums.size() >= MAX_SUMS) {
            flush();
        }
    }
}
