package dev.ebb.controller.apps;

import dev.ebb.v1.Caller.Clockwork;
import dev.ebb.v1.Peer;
import dev.ebb.wire.Counts;
import dev.ebb.wire.Times;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How regularly one client calls one port. A call is a burst of postings, and is judged when the next one starts: it
 * keeps to the rhythm if its size, and the time to the next, are near those of the calls before. Times are milliseconds.
 */
final class Rhythm {
    private static final int ONE_BURST = 700;
    private static final int SLOWEST_REPLY = 10_000;
    private static final int LONGEST_PERIOD = 86_400_000;
    private static final int MIN_CALLS = 5;
    private static final int MIN_RUN = 20_000;

    /** Agents report once a second, so any busy edge has this period, and a steadier size than a check's is asked. */
    private static final int REPORT_PERIOD = 1_500;

    private static final int MAX_BYTES_AT_REPORT_PERIOD = 64 << 10;
    private static final int MIXED_AFTER = 3;

    final Peer client;
    final int port;
    private long began = Long.MIN_VALUE;
    private int lasted;
    private int bytes;
    private int period;
    private int size;
    private int calls;

    /** How often a call's size has broken the rhythm. */
    private int strays;

    Rhythm(Peer client, int port) {
        this.client = client;
        this.port = port;
    }

    void post(Counts change, long time) {
        long payload = change.bytesToServer() + change.bytesToClient();
        if (began == Long.MIN_VALUE || time - began > LONGEST_PERIOD) {
            calls = 0;
            begin(time);
        } else if (time - heardAt() > patience(change)) {
            judge((int) (time - began));
            begin(time);
        }
        lasted = Math.clamp(time - began, lasted, LONGEST_PERIOD);
        bytes = Math.clamp(bytes + payload, 0, Integer.MAX_VALUE);
    }

    private int patience(Counts change) {
        boolean onlyReply = change.bytesToServer() == 0 && change.connections() == 0;
        return onlyReply ? SLOWEST_REPLY : calls > 1 ? Math.clamp(period / 4, ONE_BURST, SLOWEST_REPLY) : ONE_BURST;
    }

    private void begin(long time) {
        began = time;
        lasted = 0;
        bytes = 0;
    }

    private void judge(int interval) {
        boolean fast = interval < REPORT_PERIOD;
        boolean sameSize = Math.abs((long) bytes - size) <= 16 + size / (fast ? 100 : 10)
                && (!fast || bytes <= MAX_BYTES_AT_REPORT_PERIOD);
        if (calls > 0 && sameSize && Math.abs(interval - period) <= 250 + period / 10) {
            calls++;
            int weight = Math.min(calls, 16);
            period += (interval - period) / weight;
            size += (bytes - size) / weight;
        } else {
            strays = calls > 0 && !sameSize ? Math.min(strays + 1, MIXED_AFTER) : strays;
            calls = 1;
            period = interval;
            size = bytes;
        }
    }

    long heardAt() {
        return began + lasted;
    }

    /** Whether it has carried other things than calls of one size. */
    boolean isMixed() {
        return strays >= MIXED_AFTER;
    }

    /** Whether its place is better given to another client. */
    boolean isSpent(long now) {
        return calls < 2 ? isMixed() || now - heardAt() > Duration.ofMinutes(65).toMillis() : hasStopped(now);
    }

    private boolean hasStopped(long now) {
        return now - began > 2L * period + SLOWEST_REPLY;
    }

    /** Null unless it is keeping to a rhythm now. */
    @Nullable
    Clockwork clockwork(long now) {
        if (calls < MIN_CALLS || (long) calls * period < MIN_RUN || hasStopped(now) || bytes > 16 + size * 1.1) {
            return null;
        }
        long unit = period < 10_000 ? 100 : 1_000;
        return Clockwork.newBuilder()
                .setPeriod(Times.proto(Duration.ofMillis((period + unit / 2) / unit * unit)))
                .setBytes(size)
                .setCalls(calls)
                .build();
    }
}
