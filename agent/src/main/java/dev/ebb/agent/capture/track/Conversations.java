package dev.ebb.agent.capture.track;

import dev.ebb.agent.capture.file.CaptureStats;
import dev.ebb.agent.capture.file.Frame;
import dev.ebb.agent.capture.packet.FiveTuple;
import dev.ebb.agent.capture.packet.Packet;
import dev.ebb.agent.capture.track.Conversation.Stage;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The bounded table of conversations. One leaves when it has been silent for long enough, or to make room. */
final class Conversations {
    private static final List<Stage> STAGES = List.of(Stage.values());

    private final Map<FiveTuple, NatLeg> legs = new HashMap<>();

    /** The longest silent first, to within a second. */
    private final Map<Stage, SequencedSet<Conversation>> byStage = new EnumMap<>(Stage.class);

    private final int limit;
    private final Consumer<Conversation> ended;
    private final CaptureStats stats;
    private final String overflow;

    /** Packets come in trains. */
    private @Nullable NatLeg latest;

    Conversations(int limit, Consumer<Conversation> ended, CaptureStats stats) {
        this.limit = limit;
        this.ended = ended;
        this.stats = stats;
        overflow = "more than " + limit + " connections were under way at once, so the quietest were forgotten;"
                + " they are not counted as open, and their attempts may count as failed";
    }

    @Nullable
    NatLeg find(FiveTuple ends) {
        if (latest == null || latest.conversation == null || !latest.ends.equals(ends)) {
            latest = legs.get(ends);
        }
        return latest;
    }

    /** Adds a conversation whose only leg is that of its first packet. */
    NatLeg add(Conversation conversation, Packet first, long clock) {
        while (legs.size() >= limit) {
            evict(first.time, clock);
        }
        NatLeg leg = new NatLeg(first);
        conversation.legs.add(leg);
        leg.conversation = conversation;
        legs.put(leg.ends, leg);
        return leg;
    }

    /** Notes that a conversation has had a packet. */
    void file(Conversation conversation, long clock) {
        Stage stage = conversation.stage();
        if (stage != conversation.filedUnder || clock - conversation.filedAt > Frame.SECOND) {
            unfile(conversation);
            in(stage).add(conversation);
            conversation.filedUnder = stage;
            conversation.filedAt = clock;
        }
    }

    /** Drops a conversation without ending it, as another has taken its legs. */
    void unfile(Conversation conversation) {
        if (conversation.filedUnder instanceof Stage stage) {
            in(stage).remove(conversation);
            conversation.filedUnder = null;
        }
    }

    void end(Conversation conversation) {
        unfile(conversation);
        ended.accept(conversation);
        for (NatLeg leg : conversation.legs) {
            legs.remove(leg.ends);
            leg.conversation = null;
        }
    }

    void expire(long clock) {
        for (Stage stage : STAGES) {
            while (quietest(stage) instanceof Conversation first && clock - first.filedAt > stage.timeout) {
                end(first);
            }
        }
    }

    void endAll() {
        for (Stage stage : STAGES) {
            while (quietest(stage) instanceof Conversation first) {
                end(first);
            }
        }
    }

    /** What has ended, or needs no state but to know copies, costs nothing once no more of those can come. */
    private void evict(long time, long clock) {
        Conversation victim = null;
        for (Stage stage : STAGES) {
            if (quietest(stage) instanceof Conversation first) {
                if ((stage == Stage.CLOSED || stage == Stage.DATAGRAMS)
                        && clock - first.filedAt > RecentPackets.WINDOW) {
                    end(first);
                    return;
                }
                if (victim == null || (victim.filedUnder != Stage.CLOSED && first.filedAt < victim.filedAt)) {
                    victim = first;
                }
            }
        }
        if (victim == null) {
            throw new IllegalStateException("a full table holds no conversation");
        }
        if (victim instanceof TcpConversation connection) {
            connection.abandon();
        }
        stats.lose(overflow, 1, time, time);
        end(victim);
    }

    private @Nullable Conversation quietest(Stage stage) {
        SequencedSet<Conversation> all = in(stage);
        return all.isEmpty() ? null : all.getFirst();
    }

    private SequencedSet<Conversation> in(Stage stage) {
        return byStage.computeIfAbsent(stage, _ -> new LinkedHashSet<>());
    }
}
