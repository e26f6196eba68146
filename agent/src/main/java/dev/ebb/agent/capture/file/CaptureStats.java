package dev.ebb.agent.capture.file;

import dev.ebb.common.Durations;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Keeps account of what was read, skipped and lost. Times are nanoseconds since the epoch. */
public final class CaptureStats {
    private static final long MAX_SPAN = Durations.MAX.toNanos();

    private record Stretch(long count, long from, long to) {
        Stretch plus(Stretch other) {
            return new Stretch(count + other.count, Math.min(from, other.from), Math.max(to, other.to));
        }
    }

    private final Map<SkipReason, Long> skipped = new EnumMap<>(SkipReason.class);
    private final Map<String, Stretch> losses = new LinkedHashMap<>();
    private final List<String> warnings = new ArrayList<>();
    private long packets;
    private long first = Long.MAX_VALUE;
    private long last;

    public static Instant instant(long nanos) {
        return Instant.EPOCH.plusNanos(nanos);
    }

    /** Counts a frame, and takes its time away if no report could express it. */
    public void count(Frame frame) {
        packets++;
        if (first <= last && (frame.time - first > MAX_SPAN || last - frame.time > MAX_SPAN)) {
            frame.time = Frame.NO_TIME;
        }
        if (frame.time != Frame.NO_TIME) {
            first = Math.min(first, frame.time);
            last = Math.max(last, frame.time);
        }
    }

    public long packets() {
        return packets;
    }

    public long first() {
        return Math.min(first, last);
    }

    public void skip(SkipReason reason, Frame frame) {
        skipped.merge(reason, 1L, Long::sum);
        if (reason.isLoss()) {
            lose("packets were " + reason.description(), 1, frame.time, frame.time);
        }
    }

    /** Adds to the loss with this detail, which is the same for each loss of one cause. */
    public void lose(String detail, long count, long from, long to) {
        losses.merge(detail, new Stretch(count, from, to), Stretch::plus);
    }

    public void warn(String warning) {
        warnings.add(warning);
    }

    public CaptureSummary summary() {
        List<CaptureSummary.Loss> all = new ArrayList<>();
        losses.forEach((detail, stretch) ->
                all.add(new CaptureSummary.Loss(detail, stretch.count, within(stretch.from), within(stretch.to))));
        return new CaptureSummary(
                packets,
                instant(first()),
                instant(last),
                Collections.unmodifiableMap(skipped),
                List.copyOf(warnings),
                List.copyOf(all));
    }

    private Instant within(long time) {
        return instant(Math.clamp(time, first(), last));
    }
}
