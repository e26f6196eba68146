package dev.ebb.agent.uplink;

import io.grpc.Status;
import java.time.Duration;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * What became of the reports to all controllers. A report is one request, a stream's hello included; each is in the end
 * either answered or a miss. Any thread may call it.
 */
public final class DeliveryStats {
    /** The upper bounds, in seconds, by which answered reports are counted. */
    public static final List<Double> BOUNDS = List.of(0.005, 0.025, 0.1, 0.25, 1.0, 5.0, Double.POSITIVE_INFINITY);

    public enum Miss {
        /** The link broke, or could not be made. */
        FAILED,
        /** The controller said no. */
        REJECTED,
        TIMED_OUT;

        static Miss of(Status status) {
            return switch (status.getCode()) {
                case DEADLINE_EXCEEDED -> TIMED_OUT;
                case INVALID_ARGUMENT,
                        ALREADY_EXISTS,
                        FAILED_PRECONDITION,
                        RESOURCE_EXHAUSTED,
                        ABORTED,
                        UNAUTHENTICATED,
                        PERMISSION_DENIED -> REJECTED;
                default -> FAILED;
            };
        }
    }

    /**
     * The streams as they are now, and the running totals of their reports.
     *
     * @param answered for each of the {@link #BOUNDS}, the reports whose time was within it but not the one before
     * @param waited the sum of those times
     */
    public record Stats(
            int connected,
            int disconnected,
            long reconnects,
            long sent,
            Map<Miss, Long> missed,
            List<Long> answered,
            Duration waited) {}

    private final Map<Miss, Long> missed = new EnumMap<>(Miss.class);
    private final long[] answered = new long[BOUNDS.size()];
    private Duration waited = Duration.ZERO;
    private int connected;
    private int replicas;
    private long connects;
    private long disconnects;
    private long reconnects;
    private long sent;

    DeliveryStats() {
        for (Miss miss : Miss.values()) {
            missed.put(miss, 0L);
        }
    }

    synchronized void replicas(int count) {
        replicas = count;
    }

    // Not by address: a replica that is replaced comes back under another.
    synchronized void connected() {
        connected++;
        connects++;
        if (reconnects < disconnects) {
            reconnects++;
        }
    }

    synchronized void disconnected() {
        connected--;
        disconnects++;
    }

    synchronized void sent() {
        sent++;
    }

    synchronized void answered(Duration after) {
        int bucket = 0;
        while (after.toNanos() / 1e9 > BOUNDS.get(bucket)) {
            bucket++;
        }
        answered[bucket]++;
        waited = waited.plus(after);
    }

    synchronized void missed(int reports, Status why) {
        missed.merge(Miss.of(why), (long) reports, Long::sum);
    }

    /** Whether any controller has let this agent in, now or earlier. */
    public synchronized boolean hasConnected() {
        return connects > 0;
    }

    public synchronized Stats stats() {
        return new Stats(
                connected,
                Math.max(replicas - connected, 0),
                reconnects,
                sent,
                Map.copyOf(missed),
                Arrays.stream(answered).boxed().toList(),
                waited);
    }
}
