package dev.ebb.controller.clockwork;

import com.google.common.collect.Iterables;
import com.google.common.io.ByteArrayDataInput;
import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import dev.ebb.common.Counts;
import dev.ebb.controller.use.Clockwork;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rhythms of an edge, as one of its sides sees it. */
public final class EdgeRhythms {
    private static final long NEVER = RhythmMatcher.NEVER;

    /** How long after its connection was opened a request may be counted. */
    private static final int HANDSHAKE = 2_000;

    /** No HTTP request is as short. */
    private static final int PING_BYTES = 40;

    /** With this many calls beside its rhythms, an edge has users too. */
    private static final int MIXED = 3;

    private final RhythmMatcher toServer = new RhythmMatcher(Measure.TO_SERVER);
    private final RhythmMatcher toClient = new RhythmMatcher(Measure.TO_CLIENT);
    private final RhythmMatcher connections = new RhythmMatcher(Measure.CONNECTIONS);
    private final List<RhythmMatcher> all = List.of(toServer, toClient, connections);

    private long judgedTo = NEVER;
    private long connectedAt = NEVER;

    /** The latest traffic that it has not judged, or whose pulse it no longer has. */
    private long unjudged = NEVER;

    /** Returns the time of the latest use that this shows, or {@link Long#MIN_VALUE}. */
    public long accept(Counts change, long time) {
        long expired = expire(time);
        judgedTo = Math.max(judgedTo, time);
        long attempts = change.connections() + change.failed();
        connectedAt = attempts > 0 ? time : connectedAt;
        boolean keptAlive = connectedAt < time - HANDSHAKE;
        // A check may open a connection at any beat. What else comes on a new one shows by its bytes.
        long bare = change.bytesToServer() > 0 ? 0 : Math.max(0, attempts - toServer.due(time));
        boolean requests = toServer.accept(change.bytesToServer(), time, keptAlive);
        boolean replies = toClient.accept(change.bytesToClient(), time, keptAlive);
        boolean opened = connections.accept(bare, time, false);
        return requests && replies && opened ? expired : time;
    }

    /** The same, as time passes. */
    public long expire(long now) {
        return Math.max(toServer.expire(now), Math.max(toClient.expire(now), connections.expire(now)));
    }

    /** Whether only {@link #expire} can settle its last report. */
    boolean isIncomplete() {
        return all.stream().anyMatch(RhythmMatcher::isIncomplete);
    }

    /** Takes the edge's last traffic by the map. What was never judged, as before a crash, is use. */
    void catchUp(long last) {
        if (last > judgedTo) {
            unjudged = judgedTo = last;
        }
    }

    boolean hasRhythm() {
        return Iterables.any(all, each -> !each.rhythms.isEmpty());
    }

    /** Whether it has had its chance, and shown no rhythm. */
    boolean isSpent(long silentSince) {
        return !hasRhythm()
                && (judgedTo < silentSince
                        || all.stream().anyMatch(each -> each.unexplained() == RhythmMatcher.MAX_UNEXPLAINED));
    }

    private long lastOther() {
        return all.stream().mapToLong(RhythmMatcher::lastUnexplained).reduce(unjudged, Math::max);
    }

    /** Null if it has no rhythm. */
    public @Nullable Clockwork clockwork(long now) {
        if (!hasRhythm()) {
            return null;
        }
        long open = Math.max(connectionsHeld(toServer, now), connectionsHeld(toClient, now))
                + connectionsHeld(connections, now);
        return new Clockwork(
                beats(),
                Instant.ofEpochMilli(Math.max(0, lastOther())),
                open,
                toServer.otherCalls() >= MIXED,
                toServer.rhythms.stream().anyMatch(each -> each.keptAlive && each.size <= PING_BYTES));
    }

    private static long connectionsHeld(RhythmMatcher matcher, long now) {
        return matcher.rhythms.stream()
                .filter(each ->
                        each.keptAlive ? each.isRunning(now) : now - each.heardAt() <= HANDSHAKE + Rhythm.REPORT)
                .count();
    }

    /** Each request with the reply of the same period, and then the rest. The most frequent come first. */
    private List<Clockwork.Beat> beats() {
        List<Rhythm> replies = new ArrayList<>(toClient.rhythms);
        List<Clockwork.Beat> beats = new ArrayList<>();
        for (Rhythm request : toServer.rhythms) {
            Rhythm reply = replies.stream()
                    .filter(each -> Math.abs(each.period - request.period) < request.period / 10)
                    .findFirst()
                    .orElse(null);
            replies.remove(reply);
            beats.add(beat(request, request.size + (reply == null ? 0 : reply.size)));
        }
        replies.forEach(each -> beats.add(beat(each, each.size)));
        connections.rhythms.forEach(each -> beats.add(beat(each, 0)));
        beats.sort(Comparator.comparingLong(Clockwork.Beat::calls).reversed());
        return beats;
    }

    private static Clockwork.Beat beat(Rhythm rhythm, double bytes) {
        long unit = rhythm.period < 10_000 ? 100 : 1_000;
        return new Clockwork.Beat(
                Duration.ofMillis(Math.round(rhythm.period / unit) * unit), Math.round(bytes), rhythm.beats);
    }

    /** As schema-5.sql describes it. */
    byte[] toBytes() {
        ByteArrayDataOutput out = ByteStreams.newDataOutput();
        out.writeLong(judgedTo);
        out.writeLong(isIncomplete() ? judgedTo : lastOther());
        for (RhythmMatcher matcher : all) {
            out.writeByte(matcher.rhythms.size());
            matcher.rhythms.forEach(each -> each.write(out));
        }
        return out.toByteArray();
    }

    /** Throws an {@link IllegalArgumentException} if they are too few. */
    static EdgeRhythms fromBytes(byte[] bytes) {
        try {
            return read(ByteStreams.newDataInput(bytes));
        } catch (IllegalStateException e) {
            throw new IllegalArgumentException("stored rhythms are cut short", e);
        }
    }

    private static EdgeRhythms read(ByteArrayDataInput in) {
        EdgeRhythms edge = new EdgeRhythms();
        edge.judgedTo = in.readLong();
        edge.unjudged = in.readLong();
        for (RhythmMatcher matcher : edge.all) {
            for (int left = in.readByte(); left > 0; left--) {
                matcher.rhythms.add(Rhythm.read(in));
            }
        }
        return edge;
    }
}
