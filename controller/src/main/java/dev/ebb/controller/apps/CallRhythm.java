package dev.ebb.controller.apps;

import dev.ebb.common.Counts;
import dev.ebb.common.Times;
import dev.ebb.v1.Caller.Clockwork;
import dev.ebb.v1.Peer;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How regularly one client calls one port. Times are milliseconds.
 *
 * <p>A call is a burst of deltas, and is judged when the next one starts. It earns a point if its size, and the time
 * to the next, are near those of the calls before, and otherwise costs two. So a rhythm outlasts a late report or a
 * slow call, and is sought anew only when it has no points left.
 */
final class CallRhythm {
    private static final int ONE_BURST = 700;
    private static final int SLOWEST_CALL = 10_000;
    private static final int LONGEST_PERIOD = 86_400_000;
    private static final int MIN_POINTS = 5;
    private static final int MIN_RUN = 20_000;
    private static final int SPARE_POINTS = 6;

    /** Agents report once a second, so any busy edge has this period, and must show a steadier size. */
    private static final int REPORT_PERIOD = 1_500;

    private static final int MAX_BYTES_AT_REPORT_PERIOD = 64 << 10;
    private static final int OFTEN = 3;

    final Peer client;
    final int port;

    // The call under way.
    private long began = Long.MIN_VALUE;
    private int lasted;
    private int bytes;
    private boolean connected;

    private int period;
    private int size;
    private int calls;
    private int points;

    /** How often a larger call has come between the regular ones, and how often no rhythm was found; up to OFTEN. */
    private byte strays;

    private byte failures;

    CallRhythm(Peer client, int port) {
        this.client = client;
        this.port = port;
    }

    void post(Counts change, long time) {
        if (began == Long.MIN_VALUE || time - began > LONGEST_PERIOD) {
            points = 0;
            begin(change, time);
        } else if (!continues(change, time)) {
            judge((int) (time - began));
            begin(change, time);
        }
        lasted = Math.clamp(time - began, lasted, LONGEST_PERIOD);
        bytes = Math.clamp(bytes + change.bytesToServer() + change.bytesToClient(), 0, Integer.MAX_VALUE);
    }

    private boolean continues(Counts change, long time) {
        long pause = time - heardAt();
        if (change.connections() == 0 && pause <= SLOWEST_CALL) {
            if (change.bytesToServer() == 0 || (connected && time - began <= SLOWEST_CALL)) {
                return true;
            }
        }
        return pause <= (points > 1 ? Math.clamp(period / 4, ONE_BURST, SLOWEST_CALL) : ONE_BURST);
    }

    private void begin(Counts change, long time) {
        began = time;
        lasted = 0;
        bytes = 0;
        connected = change.connections() > 0;
    }

    private void judge(int interval) {
        boolean fast = interval < REPORT_PERIOD;
        long slack = 16L + size / (fast ? 100 : 10);
        boolean sameSize = Math.abs((long) bytes - size) <= slack && (!fast || bytes <= MAX_BYTES_AT_REPORT_PERIOD);
        if (points > 0 && sameSize && Math.abs(interval - period) <= Math.min(period / 3, 750 + period / 10)) {
            points = Math.min(points + 1, pointsNeeded() + SPARE_POINTS);
            int weight = Math.min(++calls, 16);
            period += (interval - period) / weight;
            size += (bytes - size) / weight;
            return;
        }
        // A late report holds several of the regular calls.
        if (points > 2 && bytes > size + slack && (size == 0 || (bytes + slack) % size > 2 * slack)) {
            strays = (byte) Math.min(strays + 1, OFTEN);
        }
        points -= 2;
        if (points <= 0) {
            failures = (byte) Math.min(failures + 1, OFTEN + 1);
            points = calls = 1;
            period = interval;
            size = bytes;
        }
    }

    private int pointsNeeded() {
        return Math.max(MIN_POINTS, MIN_RUN / period);
    }

    private long heardAt() {
        return began + lasted;
    }

    /** Whether it has carried other things between its regular calls. */
    boolean isMixed() {
        return strays >= OFTEN;
    }

    /** Whether its place is better given to another client. */
    boolean isSpent(long now) {
        return points < 2
                ? failures > OFTEN || now - heardAt() > Duration.ofMinutes(65).toMillis()
                : hasStopped(now);
    }

    private boolean hasStopped(long now) {
        return now - began > 2L * period + SLOWEST_CALL;
    }

    /** Null unless it is keeping to a rhythm now. */
    @Nullable
    Clockwork clockwork(long now) {
        if (points == 0 || points < pointsNeeded() || hasStopped(now)) {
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
