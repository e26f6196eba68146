package dev.ebb.agent.capture.track;

import dev.ebb.agent.capture.file.CaptureStats;
import dev.ebb.agent.capture.file.Frame;
import dev.ebb.agent.capture.file.ReplayLimits;
import dev.ebb.agent.capture.packet.Packet;
import dev.ebb.agent.capture.track.RecentPackets.Seen;
import java.util.Objects;

/** Assigns each packet to a conversation, and joins conversations that turn out to be one before and after NAT. */
public final class ConversationTracker {
    private static final int MAX_LEGS = 8;

    /** A step back of more than this is a new stretch of time, as in captures that were joined end to end. */
    private static final long MAX_DISORDER = 10 * Frame.SECOND;

    private final Conversations conversations;
    private final DuplicatePackets copies;
    private final FlowTotals reporter;
    private long serial;

    /** How much of the capture's time has passed. Unlike the packets' own times, it never goes back. */
    private long clock;

    private long latestTime = Frame.NO_TIME;
    private long sweptAt;

    public ConversationTracker(FlowTotals reporter, CaptureStats stats, ReplayLimits limits) {
        this.reporter = reporter;
        conversations = new Conversations(limits.legs(), reporter::end, stats);
        copies = new DuplicatePackets(limits.recent(), stats);
    }

    public void accept(Packet packet) {
        tick(packet.time);
        NatLeg leg = legOf(packet);
        leg.noteTtl(packet);
        if (leg.conversation instanceof TcpConversation known && copies.canIgnore(packet, known, clock)) {
            known.count(packet, leg.sender(packet));
        } else {
            countOnce(packet, leg);
        }
        Conversation conversation = conversation(leg);
        conversations.file(conversation, clock);
        reporter.note(conversation, clock);
    }

    public void finish() {
        conversations.endAll();
        reporter.flush();
    }

    private void countOnce(Packet packet, NatLeg leg) {
        boolean counted = !packet.ends.tcp && copies.isCounted(packet, leg, clock);
        boolean translated = copies.translated(packet, leg, clock) instanceof Seen seen && join(seen, packet, leg);
        if (leg.conversation instanceof TcpConversation connection) {
            connection.count(packet, leg.sender(packet));
            copies.remember(packet, leg, clock);
        } else if (leg.conversation instanceof UdpConversation exchange && counted && translated) {
            exchange.uncount(packet, leg.sender(packet));
        } else if (leg.conversation instanceof UdpConversation exchange && !counted && !translated) {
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

    private NatLeg legOf(Packet packet) {
        if (conversations.find(packet.ends) instanceof NatLeg leg) {
            if (!(leg.conversation instanceof TcpConversation connection)
                    || connection.owns(packet, leg.sender(packet))) {
                return leg;
            }
            connection.abandon();
            conversations.end(connection);
        }
        serial++;
        return conversations.add(
                packet.ends.tcp ? new TcpConversation(serial, packet) : new UdpConversation(serial), packet, clock);
    }

    /** Makes one conversation of two, unless both have been reported. */
    private boolean join(Seen seen, Packet packet, NatLeg leg) {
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
        NatLeg anchor = keepEarlier ? seen.leg : leg;
        for (NatLeg moved : inOrder ? dropped.legs : dropped.legs.reversed()) {
            moved.sourceSide ^= swapped ? 1 : 0;
            kept.insert(moved, sender, anchor, keepEarlier);
            anchor = moved;
        }
        dropped.legs.clear();
        conversations.unfile(dropped);
        if (kept instanceof UdpConversation exchange && dropped instanceof UdpConversation other) {
            exchange.add(other, swapped);
        }
        return true;
    }

    private static boolean knowsMore(Conversation a, Conversation b) {
        if (a.reported != b.reported) {
            return a.reported;
        }
        if (a instanceof TcpConversation first
                && b instanceof TcpConversation second
                && first.isAdopted() != second.isAdopted()) {
            return second.isAdopted();
        }
        return a.serial < b.serial;
    }

    private static Conversation conversation(NatLeg leg) {
        return Objects.requireNonNull(leg.conversation);
    }
}
