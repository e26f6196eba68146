package dev.ebb.controller.clockwork;

import dev.ebb.common.Counts;
import dev.ebb.controller.use.Clockwork;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.TreeSet;
import java.util.function.LongConsumer;

/** Calls on one edge, which reach the real {@link EdgeRhythms} as an agent's reports would: summed, once a second. */
final class SimulatedEdge {
    static final long START = 1_800_000_000_000L;

    private record Packet(long time, Counts counts) {}

    EdgeRhythms rhythms = new EdgeRhythms();
    long now = START;

    /** The end of each report that was taken for use. */
    final TreeSet<Long> uses = new TreeSet<>();

    private final Queue<Packet> packets = new PriorityQueue<>(Comparator.comparingLong(Packet::time));

    void send(long time, int connections, long toServer, long toClient) {
        packets.add(new Packet(time, new Counts(connections, 0, 0, toServer, toClient)));
    }

    /** On a new connection, with 30 ms to the reply. */
    void call(long time, long toServer, long toClient) {
        send(time, 1, 0, 0);
        send(time + 1, 0, toServer, 0);
        send(time + 30, 0, 0, toClient);
    }

    void every(long period, int times, LongConsumer call) {
        for (int i = 1; i <= times; i++) {
            call.accept(now + i * period + 137);
        }
    }

    void runTo(long end) {
        while (now < end) {
            now += 1_000;
            Counts sum = Counts.ZERO;
            long last = 0;
            while (!packets.isEmpty() && packets.peek().time <= now) {
                sum = sum.plus(packets.peek().counts);
                last = packets.remove().time;
            }
            if ((last != 0 && rhythms.accept(sum, last) != RhythmMatcher.NEVER)
                    || rhythms.expire(now - Rhythm.REPORT) != RhythmMatcher.NEVER) {
                uses.add(now);
            }
        }
    }

    void run(long millis) {
        runTo(now + millis);
    }

    Clockwork clockwork() {
        return rhythms.clockwork(now);
    }

    /** As the timer has it. */
    long lastUse() {
        return clockwork() == null ? now : clockwork().lastOther().toEpochMilli();
    }
}
