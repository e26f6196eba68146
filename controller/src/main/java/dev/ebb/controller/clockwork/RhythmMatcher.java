package dev.ebb.controller.clockwork;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The rhythms of one {@link Measure} of an edge, and the latest pulses that none of them explains. */
final class RhythmMatcher {
    static final long NEVER = Long.MIN_VALUE;
    static final int MAX_RHYTHMS = 8;
    static final int MAX_UNEXPLAINED = 64;

    /** Less than the beats that are due may be their first part. The rest must come within this long. */
    static final int COMPLETES_WITHIN = 2_500;

    final List<Rhythm> rhythms = new ArrayList<>(0);

    private final Measure measure;
    private final List<Pulse> unexplained = new ArrayList<>(0);

    /** The latest unexplained time that no rhythm can explain any more. */
    private long settled = NEVER;

    /** When the last whole pulse came. */
    private long previous;

    private @Nullable Pulse incomplete;

    /** Whether that is use until the rest has come, as no rhythm that is due has ever come in parts. */
    private boolean doubted;

    RhythmMatcher(Measure measure) {
        this.measure = measure;
    }

    /** Says whether it is explained, or may yet be. */
    boolean accept(long amount, long time, boolean keptAlive) {
        if (amount == 0) {
            return true;
        }
        long from = incomplete == null ? time : Math.min(time, incomplete.time());
        long total = amount + (incomplete == null ? 0 : incomplete.amount());
        Pulse pulse = new Pulse(time, total);
        boolean joined = incomplete != null;
        incomplete = null;
        if (explain(pulse, from, keptAlive, joined)) {
            return true;
        }
        if (total
                < rhythms.stream()
                        .filter(each -> each.isDue(from, time))
                        .mapToDouble(each -> each.size)
                        .sum()) {
            incomplete = new Pulse(from, total);
            doubted = rhythms.stream().noneMatch(each -> each.splits && each.isDue(from, time));
            return !doubted;
        }
        return learn(pulse, keptAlive);
    }

    private boolean explain(Pulse pulse, long from, boolean keptAlive, boolean joined) {
        if (!(BeatFit.of(rhythms, measure, previous, from, pulse) instanceof int[] beats)) {
            return false;
        }
        previous = pulse.time();
        boolean alone = IntStream.of(beats).sum() == 1;
        for (int i = 0; i < beats.length; i++) {
            if (beats[i] > 0) {
                Rhythm rhythm = rhythms.get(i);
                rhythm.keptAlive = keptAlive;
                rhythm.splits |= joined;
                rhythm.missed += Math.max(0, rhythm.slots(pulse.time()) - beats[i]);
                if (alone) {
                    rhythm.beat(pulse);
                } else {
                    rhythm.beat(pulse.time());
                }
            }
        }
        return true;
    }

    /** Says whether it turns out to end a rhythm. */
    private boolean learn(Pulse pulse, boolean keptAlive) {
        previous = pulse.time();
        for (Rhythm rhythm : rhythms) {
            for (Pulse earlier : unexplained) {
                if (rhythm.resumes(earlier, pulse, measure)) {
                    rhythm.keptAlive = keptAlive;
                    return unexplained.remove(earlier);
                }
            }
        }
        if (unexplained.size() == MAX_UNEXPLAINED) {
            settled = Math.max(settled, unexplained.removeFirst().time());
        }
        unexplained.add(pulse);
        if (!(RhythmSearch.find(unexplained, measure) instanceof RhythmSearch.Found found)) {
            return false;
        }
        long slots = 1 + Math.round((pulse.time() - unexplained.getFirst().time()) / found.rhythm().period);
        found.rhythm().missed = Math.max(0, slots - found.rhythm().beats);
        found.pulses().stream()
                .filter(each -> found.rhythm().hasSize(each, measure))
                .forEach(unexplained::remove);
        if (rhythms.size() == MAX_RHYTHMS) {
            rhythms.remove(Collections.min(
                    rhythms, Comparator.comparingDouble(each -> (each.heardAt() - pulse.time()) / each.period)));
        }
        found.rhythm().keptAlive = keptAlive;
        rhythms.add(found.rhythm());
        return found.rhythm().hasSize(pulse, measure);
    }

    boolean isIncomplete() {
        return incomplete != null;
    }

    /** Gives up on the rest of a beat, and returns the time of what this shows to be use, or {@link #NEVER}. */
    long expire(long now) {
        if (incomplete instanceof Pulse pulse && now - pulse.time() > COMPLETES_WITHIN) {
            incomplete = null;
            return learn(pulse, false) || doubted ? NEVER : pulse.time();
        }
        return NEVER;
    }

    long due(long time) {
        return rhythms.stream().filter(each -> each.isDue(time, time)).count();
    }

    long lastUnexplained() {
        return unexplained.stream()
                .mapToLong(Pulse::time)
                .reduce(incomplete != null && doubted ? Math.max(settled, incomplete.time()) : settled, Math::max);
    }

    int unexplained() {
        return unexplained.size();
    }

    /** How many of them cannot be beats that came out of time, as those of a caller on a busy node do. */
    int otherCalls() {
        List<Pulse> others = new ArrayList<>(unexplained);
        others.sort(Comparator.comparingLong(Pulse::amount));
        for (Rhythm rhythm : rhythms) {
            long missed = rhythm.missed;
            for (var each = others.iterator(); each.hasNext(); ) {
                long beats = rhythm.beatsIn(each.next(), measure);
                if (beats > 0 && beats <= missed) {
                    missed -= beats;
                    each.remove();
                }
            }
        }
        return others.size();
    }
}
