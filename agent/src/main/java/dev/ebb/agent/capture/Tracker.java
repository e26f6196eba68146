package dev.ebb.agent.capture;

import dev.ebb.agent.capture.Recent.Seen;
import java.util.Objects;

/** Assigns each packet to a conversation, and joins conversations that turn out to be one before and after NAT. */
final class Tracker {
    private static final int MAX_LEGS = 8;

    /** A step back of more than this is a new stretch of time, as in captures that were joined end to end. */
    private static final long MAX_DISORDER = 10 * Frame.SECOND;

    private final Conversations conversations;
    private final Copies copies;
    private final Reporter reporter;
    private long serial;

    /** How much of the capture's time has passed. Unlike the packets' own times, it never goes back. */
    private long clock;

    private long latestTime = Frame.NO_TIME;
    private long sweptAt;

    Tracker(Reporter reporter, Ledger ledger, Limits limits) {
        this.reporter = reporter;
        conversations = new Conversations(limits.legs(), reporter::end, ledger);
        copies = new Copies(limits.recent(), ledger);
    }

    void accept(Packet packet) {
        tick(packet.time);
        Leg leg = legOf(packet);
        leg.noteTtl(packet);
        if (leg.conversation instanceof Connection known && copies.canIgnore(packet, known, clock)) {
            known.count(packet, leg.sender(packet));
        } else {
            countOnce(packet, leg);
        }
        Conversation conversation = conversation(leg);
        conversations.file(conversation, clock);
        reporter.note(conversation, clock);
    }

    void finish() {
        conversations.endAll();
        reporter.flush();
    }

    private void countOnce(Packet packet, Leg leg) {
        boolean counted = !packet.ends.tcp && copies.isCounted(packet, leg, clock);
        boolean translated = copies.translated(packet, leg, clock) instanceof Seen seen && join(seen, packet, leg);
        if (leg.conversation instanceof Connection connection) {
            connection.count(packet, leg.sender(packet));
            copies.remember(packet, leg, clock);
        } else if (leg.conversation instanceof Exchange exchange && counted && translated) {
            exchange.uncount(packet, leg.sender(packet));
        } else if (leg.conversation instanceof Exchange exchange && !counted && !translated) {
            exchange.count(packet, leg.sender(packet));
            copies.remember(packet, leg, clock);
        }
    }

    private void tick(long time) {
        if (latestTime == Frame.NO_TIME || time < latestTime - MAX_DISORDER) {
            latestTime = time;
        } else if (time > latestTime) {
            clock += Math.min(time - latestTime, 1000 * Frame.SECOND); // longer than any wait, and safe to sum
            latestTime = time;
        }
        if (clock - sweptAt >= Frame.SECOND) {
            sweptAt = clock;
            conversations.expire(clock);
            reporter.report(clock);
        }
    }

    private Leg legOf(Packet packet) {
        if (conversations.find(packet.ends) instanceof Leg leg) {
            if (!(leg.conversation instanceof Connection connection) || connection.owns(packet, leg.sender(packet))) {
                return leg;
            }
            connection.abandon();
            conversations.end(connection);
        }
        serial++;
        return conversations.add(
                packet.ends.tcp ? new Connection(serial, packet) : new Exchange(serial), packet, clock);
    }

    /** Makes one conversation of two, unless both have been reported. */
    private boolean join(Seen seen, Packet packet, Leg leg) {
        Conversation earlier = conversation(seen.leg);
        Conversation later = conversation(leg);
        if ((earlier.reported && later.reported) || earlier.legs.size() + later.legs.size() > MAX_LEGS) {
            return false;
        }
        // What was seen may be the SYN that this packet answers, rather than this packet.
        boolean answer = packet.has(Packet.SYN) && !packet.opens() && earlier.clientSide == seen.sender();
        int earlierSender = answer ? 1 - seen.sender() : seen.sender();
        int laterSender = leg.sender(packet);
        boolean swapped = earlierSender != laterSender;

        boolean keepEarlier = knowsMore(earlier, later);
        Conversation kept = keepEarlier ? earlier : later;
        Conversation dropped = keepEarlier ? later : earlier;
        int sender = keepEarlier ? earlierSender : laterSender;
        // Those that go behind the kept legs are added nearest first, and those that go before them furthest first.
        boolean inOrder = keepEarlier ? laterSender == 0 : earlierSender == 1;
        Leg anchor = keepEarlier ? seen.leg : leg;
        for (Leg moved : inOrder ? dropped.legs : dropped.legs.reversed()) {
            moved.sourceSide ^= swapped ? 1 : 0;
            kept.insert(moved, sender, anchor, keepEarlier);
            anchor = moved;
        }
        dropped.legs.clear();
        conversations.unfile(dropped);
        if (kept instanceof Exchange exchange && dropped instanceof Exchange other) {
            exchange.add(other, swapped);
        }
        return true;
    }

    private static boolean knowsMore(Conversation a, Conversation b) {
        if (a.reported != b.reported) {
            return a.reported;
        }
        if (a instanceof Connection first
                && b instanceof Connection second
                && first.isAdopted() != second.isAdopted()) {
            return second.isAdopted();
        }
        return a.serial < b.serial;
    }

    private static Conversation conversation(Leg leg) {
        return Objects.requireNonNull(leg.conversation);
    }
}
