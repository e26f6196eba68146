package dev.ebb.controller.usage;

import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import dev.ebb.common.RequestAndLimit;
import dev.ebb.common.Times;
import dev.ebb.kube.resources.Resource;
import dev.ebb.v1.ContainerSample;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one container of a workload has used, in any of its pods. It ages only while it gets samples, and the time in
 * use only while the workload is in use: so neither a sleep nor a quiet weekend makes it forget. Not thread-safe.
 */
public final class UsageProfile {
    /** How long running out of memory is remembered. */
    public static final Duration KILL_MEMORY = Duration.ofDays(8);

    private static final Duration HALF_LIFE = Duration.ofDays(3);
    private static final Duration HALF_LIFE_IN_USE = Duration.ofDays(1);
    private static final int LEAST_THROTTLED_PERIODS = 10;
    private static final double THROTTLED_SHARE = 0.25;

    /** One resource's history, in millicores or bytes. Each answer is 0 if there is nothing to tell. */
    public static final class Series {
        private final Histogram always = new Histogram();
        private final Histogram inUse = new Histogram();
        private final DailyPeaks peaks = new DailyPeaks();
        private final DailyPeaks starts = new DailyPeaks();
        private final DailyPeaks ceilings = new DailyPeaks();

        /** Start-up aside. */
        public long percentile(double percent) {
            return always.percentile(percent);
        }

        public long percentileInUse(double percent) {
            return inUse.percentile(percent);
        }

        /** Start-up included. */
        public long peak() {
            return peaks.max();
        }

        public long peakOfStart() {
            return starts.max();
        }

        /** Of memory, the kernel's own peak, page cache included. Of CPU, the highest limit that has throttled it. */
        public long ceiling() {
            return ceilings.max();
        }

        private void add(long value, ContainerSample sample, boolean used, Instant now) {
            peaks.add(value, now);
            if (sample.getStarting()) {
                starts.add(value, now);
            } else {
                always.add(value, sample.getSpanMillis() / 1e3);
                if (used) {
                    inUse.add(value, sample.getSpanMillis() / 1e3);
                }
            }
        }

        private void add(Series other) {
            always.add(other.always);
            inUse.add(other.inUse);
            peaks.add(other.peaks);
            starts.add(other.starts);
            ceilings.add(other.ceilings);
        }
    }

    /**
     * It ran out of memory.
     *
     * @param at by its node's clock
     * @param noticedAt by the controller's
     * @param memory the most that it had at such a time
     */
    public record Kill(Instant at, Instant noticedAt, RequestAndLimit memory) {}

    /** A clock that runs while any pod's samples come. */
    private static final class Clock {
        long millis;
        long lastMillis;

        /** Returns by how much. */
        long advance(ContainerSample sample, Instant now) {
            long step = Math.clamp(now.toEpochMilli() - lastMillis, 0, sample.getSpanMillis());
            millis += step;
            lastMillis = now.toEpochMilli();
            return step;
        }

        void add(Clock other) {
            millis = Math.max(millis, other.millis);
            lastMillis = Math.max(lastMillis, other.lastMillis);
        }
    }

    private final Series cpu = new Series();
    private final Series memory = new Series();
    private final Clock observed = new Clock();
    private final Clock inUse = new Clock();
    private @Nullable Kill kill;

    public void add(ContainerSample sample, boolean used, Instant now) {
        double aged = (double) observed.advance(sample, now) / HALF_LIFE.toMillis();
        cpu.always.decay(aged);
        memory.always.decay(aged);
        if (used && !sample.getStarting()) {
            double agedInUse = (double) inUse.advance(sample, now) / HALF_LIFE_IN_USE.toMillis();
            cpu.inUse.decay(agedInUse);
            memory.inUse.decay(agedInUse);
        }
        cpu.add(sample.getCpuMillicores(), sample, used, now);
        if (sample.hasMemoryBytes()) {
            memory.add(sample.getMemoryBytes(), sample, used, now);
        }
        memory.ceilings.add(sample.getPeakMemoryBytes(), now);
    }

    /** Notes whether this CPU limit held it back for a good part of a sample. At start-up that only slows it. */
    public void addThrottling(ContainerSample sample, long limit, Instant now) {
        int throttled = sample.getThrottledPeriods();
        boolean held = !sample.getStarting()
                && throttled >= LEAST_THROTTLED_PERIODS
                && throttled >= sample.getPeriods() * THROTTLED_SHARE;
        cpu.ceilings.add(held ? limit : 0, now);
    }

    /** Takes in the history of pods that ran beside its own. */
    public void add(UsageProfile other) {
        cpu.add(other.cpu);
        memory.add(other.memory);
        observed.add(other.observed);
        inUse.add(other.inUse);
        if (other.kill != null && (kill == null || other.kill.noticedAt.isAfter(kill.noticedAt))) {
            kill = other.kill;
        }
    }

    /** Says whether that is news. */
    public boolean killed(Instant at, RequestAndLimit size, Instant now) {
        if (kill != null && !at.isAfter(kill.at)) {
            return false;
        }
        RequestAndLimit before = kill(now) instanceof Kill last ? last.memory : RequestAndLimit.NONE;
        kill = new Kill(at, now.truncatedTo(ChronoUnit.MILLIS), size.max(before));
        return true;
    }

    public Series cpu() {
        return cpu;
    }

    public Series memory() {
        return memory;
    }

    public Duration observed() {
        return Duration.ofMillis(observed.millis);
    }

    public Duration inUse() {
        return Duration.ofMillis(inUse.millis);
    }

    public Instant lastObserved() {
        return Instant.ofEpochMilli(observed.lastMillis);
    }

    public Instant lastInUse() {
        return Instant.ofEpochMilli(inUse.lastMillis);
    }

    /** The latest, if it is still remembered. */
    public @Nullable Kill kill(Instant now) {
        return kill != null && kill.noticedAt.plus(KILL_MEMORY).isAfter(now) ? kill : null;
    }

    Instant changedAt() {
        return Times.later(lastObserved(), kill == null ? Instant.EPOCH : kill.noticedAt);
    }

    /** As schema-3.sql and schema-4.sql describe it. */
    byte[] bytes() {
        ByteArrayDataOutput out = ByteStreams.newDataOutput();
        cpu.ceilings.write(out);
        memory.ceilings.write(out);
        for (Clock clock : List.of(observed, inUse)) {
            out.writeLong(clock.millis);
            out.writeLong(clock.lastMillis);
        }
        for (Series series : List.of(cpu, memory)) {
            series.always.write(out);
            series.inUse.write(out);
            series.peaks.write(out);
            series.starts.write(out);
        }
        if (kill != null) {
            out.writeLong(kill.at.toEpochMilli());
            out.writeLong(kill.noticedAt.toEpochMilli());
            out.writeLong(kill.memory.request());
            out.writeLong(kill.memory.limit());
        }
        return out.toByteArray();
    }

    /** Throws an {@link IllegalArgumentException} if they are damaged. */
    static UsageProfile of(byte[] bytes) {
        UsageProfile profile = new UsageProfile();
        ByteBuffer in = ByteBuffer.wrap(bytes);
        try {
            profile.cpu.ceilings.read(in);
            profile.memory.ceilings.read(in);
            for (Clock clock : List.of(profile.observed, profile.inUse)) {
                clock.millis = in.getLong();
                clock.lastMillis = in.getLong();
            }
            for (Series series : List.of(profile.cpu, profile.memory)) {
                series.always.read(in);
                series.inUse.read(in);
                series.peaks.read(in);
                series.starts.read(in);
            }
            if (in.hasRemaining()) {
                profile.kill = new Kill(
                        Instant.ofEpochMilli(in.getLong()),
                        Instant.ofEpochMilli(in.getLong()),
                        new RequestAndLimit(in.getLong(), in.getLong()));
            }
        } catch (BufferUnderflowException e) {
            throw new IllegalArgumentException("a profile is cut short", e);
        }
        return profile;
    }

    public Series of(Resource resource) {
        return resource == Resource.CPU ? cpu() : memory();
    }
}
