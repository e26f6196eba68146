package dev.ebb.agent.capture;

import dev.ebb.agent.Flow;
import dev.ebb.agent.Sighting;
import dev.ebb.wire.Counts;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Queue;
import java.util.function.Consumer;

/** Sums what conversations have counted by flow. News is held back until all its packets' copies can have come. */
final class Reporter {
    private static final int MAX_WAITING = 1 << 16;
    private static final int MAX_SUMS = 1 << 12;

    /** An address may pass to another pod, which Kubernetes dates to the second, so no sum spans two. */
    private record Key(Flow flow, long second) {}

    private record Sum(Counts counts, long first, long last) {
        Sum plus(Sum other) {
            return new Sum(counts.plus(other.counts), Math.min(first, other.first), Math.max(last, other.last));
        }
    }

    private final Roles roles;
    private final Folding folding;
    private final Consumer<Sighting> sightings;
    private final Ledger ledger;
    private final Queue<Conversation> waiting = new ArrayDeque<>();
    private final Map<Key, Sum> sums = new LinkedHashMap<>();

    Reporter(Roles roles, Folding folding, Consumer<Sighting> sightings, Ledger ledger) {
        this.roles = roles;
        this.folding = folding;
        this.sightings = sightings;
        this.ledger = ledger;
    }

    /** Notes that a conversation has had a packet. */
    void note(Conversation conversation, long clock) {
        if (conversation.dueAt == Conversation.NEVER && conversation.hasNews()) {
            conversation.dueAt = clock + Recent.WINDOW;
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
        if (conversation.hasNews() || (conversation instanceof Connection connection && connection.endsWithNews())) {
            take(conversation, true);
        }
    }

    void flush() {
        sums.forEach((key, sum) -> sightings.accept(new Sighting(
                key.flow,
                sum.counts,
                Ledger.instant(sum.first),
                sum.last == Conversation.NEVER ? null : Ledger.instant(sum.last))));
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
        long from = active ? conversation.firstActive : ledger.first();
        long to = active ? conversation.lastActive : ledger.first();
        Flow flow = conversation.flow == null
                ? folding.admit(roles.flow(conversation, Ledger.instant(to)), to)
                : conversation.flow;
        conversation.flow = flow;
        conversation.reported = true;
        sums.merge(
                new Key(flow, to / Frame.SECOND),
                new Sum(conversation.take(last), from, conversation.lastActive),
                Sum::plus);
        if (sums.size() >= MAX_SUMS) {
            flush();
        }
    }
}
