package dev.ebb.controller.clockwork;

import com.google.common.io.ByteArrayDataInput;
import com.google.common.io.ByteArrayDataOutput;

/** Beats of one size at one period. Each slot in time takes one beat, so a call that imitates one leaves one too many. */
final class Rhythm {
    /** A report has only the time of its last packet, and covers this long. */
    static final int REPORT = 1_000;

    /** After this many periods, and this long, without a beat, nothing says when the next is due. */
    private static final int MAX_MISSED = 3;

    private static final int MAX_SILENCE = 90_000;

    /** An average follows about this many beats. */
    private static final int MEMORY = 16;

    double period;
    double size;
    long beats;

    /** Whether its last beat came on a connection that was open already. */
    boolean keptAlive;

    /** Whether a beat has ever come in two reports, as one with a handshake may. */
    boolean splits;

    /** How many of its slots have had no beat. Not stored, as the pulses that may have come in their place are not. */
    long missed;

    /** The means of how far intervals and sizes have been off. */
    private double jitter;

    private double spread;

    /** When its last beat was reported, and when within that report it most likely came. */
    private long heardAt;

    private long beatAt;

    /** Whether that report had nothing else, so that its time is the beat's own. */
    private boolean alone;

    Rhythm(double period, double jitter, double size, double spread, long beats, long last) {
        this.period = period;
        this.jitter = jitter;
        this.size = size;
        this.spread = spread;
        this.beats = beats;
        heardAt = beatAt = last;
    }

    static Rhythm read(ByteArrayDataInput in) {
        Rhythm rhythm = new Rhythm(
                in.readDouble(), in.readDouble(), in.readDouble(), in.readDouble(), in.readLong(), in.readLong());
        rhythm.keptAlive = in.readBoolean();
        rhythm.splits = in.readBoolean();
        return rhythm;
    }

    void write(ByteArrayDataOutput out) {
        for (double number : new double[] {period, jitter, size, spread}) {
            out.writeDouble(number);
        }
        out.writeLong(beats);
        out.writeLong(beatAt);
        out.writeBoolean(keptAlive);
        out.writeBoolean(splits);
    }

    long heardAt() {
        return heardAt;
    }

    double sizeTolerance(Measure measure) {
        return measure.tolerance(size, spread);
    }

    boolean hasSize(Pulse pulse, Measure measure) {
        return Math.abs(pulse.amount() - size) <= sizeTolerance(measure);
    }

    /** How many of its beats this pulse has the size of; 0 if of no whole number. */
    long beatsIn(Pulse pulse, Measure measure) {
        long count = Math.round(pulse.amount() / size);
        return Math.abs(pulse.amount() - count * size) <= sizeTolerance(measure) ? count : 0;
    }

    private double timeTolerance() {
        return Math.min(period / 3, 150 + period / 100 + 5 * jitter);
    }

    boolean isRunning(long time) {
        return time - beatAt <= Math.max(MAX_SILENCE, (MAX_MISSED + 0.5) * period);
    }

    /** How many slots have opened since its last beat. */
    int slots(long time) {
        return isRunning(time) ? (int) Math.max(0, (time - beatAt + timeTolerance()) / period) : 0;
    }

    /** Whether the latest of them was open at some moment of this time. */
    boolean isDue(long from, long to) {
        int slots = slots(to);
        return slots > 0 && from <= beatAt + slots * period + timeTolerance() + REPORT;
    }

    /** How many beats a report may have: the one that is due, and those that the report before it was too early for. */
    int mostBeats(long previous, long from, long to) {
        return Math.max(slots(to) - slots(previous), isDue(from, to) ? 1 : 0);
    }

    /** How far this time is from the latest slot, from 0 to about 1. */
    double offBeat(long time) {
        return Math.abs(time - beatAt - slots(time) * period) / (timeTolerance() + REPORT);
    }

    /** Takes a beat that came with others. */
    void beat(long time) {
        beatAt = Math.clamp(
                Math.round(beatAt + slots(time) * period), time - (isDue(time, time) ? REPORT : (long) period), time);
        heardAt = time;
        alone = false;
        beats++;
    }

    /** Takes a beat that came alone, and follows its drift. */
    void beat(Pulse pulse) {
        int slots = slots(pulse.time());
        double late = (double) (pulse.time() - heardAt) / slots - period;
        double larger = pulse.amount() - size;
        boolean timed = alone && slots == 1;
        beat(pulse.time());
        alone = true;
        double weight = 1.0 / Math.min(beats, MEMORY);
        if (timed) {
            period = Math.max(RhythmSearch.SHORTEST_PERIOD, period + weight * late);
            jitter += weight * (Math.abs(late) - jitter);
        }
        size += weight * larger;
        spread += weight * (Math.abs(larger) - spread);
    }

    /** Takes it up again, as after a sleep, if it has missed these two and they are its size and one period apart. */
    boolean resumes(Pulse first, Pulse second, Measure measure) {
        boolean fits = heardAt < first.time()
                && Math.abs(second.time() - first.time() - period) <= timeTolerance()
                && hasSize(first, measure)
                && hasSize(second, measure);
        if (fits) {
            missed += slots(first.time());
            heardAt = beatAt = second.time();
            beats += 2;
        }
        return fits;
    }
}
