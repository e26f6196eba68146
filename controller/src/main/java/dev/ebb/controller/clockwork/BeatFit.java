package dev.ebb.controller.clockwork;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds how many beats of each rhythm make up a pulse. The fewest win, as a large reply's tolerance has room for a small one. */
final class BeatFit {
    /** Bounds the work for a report that is late, and has many beats of many rhythms. */
    private static final int MAX_TRIES = 4_096;

    private final List<Rhythm> rhythms;
    private final Measure measure;
    private final long previous;
    private final long from;
    private final long to;
    private final int[] beats;
    private int @Nullable [] best;
    private double leastCost = Double.MAX_VALUE;
    private int tries;

    private BeatFit(List<Rhythm> rhythms, Measure measure, long previous, long from, long to) {
        this.previous = previous;
        this.rhythms = rhythms;
        this.measure = measure;
        this.from = from;
        this.to = to;
        beats = new int[rhythms.size()];
    }

    /** Null if none do. The pulse began at {@code from}, if it came in parts, and follows one at {@code previous}. */
    static int @Nullable [] of(List<Rhythm> rhythms, Measure measure, long previous, long from, Pulse pulse) {
        BeatFit fit = new BeatFit(rhythms, measure, previous, from, pulse.time());
        if (rhythms.stream().anyMatch(fit::isDue)) {
            fit.search(0, (double) pulse.amount(), 0, 0, false);
        }
        return fit.best;
    }

    private boolean isDue(Rhythm rhythm) {
        return rhythm.isDue(from, to);
    }

    /** Beats that were missed may come with one that is due, as in a report that is late. */
    private void search(int index, double rest, double tolerance, double cost, boolean hasDue) {
        if (index == beats.length) {
            double total = cost + Math.abs(rest) / (1 + tolerance);
            if (hasDue && Math.abs(rest) <= tolerance && total < leastCost) {
                leastCost = total;
                best = beats.clone();
            }
            return;
        }
        Rhythm rhythm = rhythms.get(index);
        int most = (int) Math.min(rhythm.mostBeats(previous, from, to), Math.round(rest / rhythm.size));
        for (int count = 0; count <= Math.max(0, most) && ++tries < MAX_TRIES; count++) {
            beats[index] = count;
            double own = count == 0 ? 0 : 3 * count + (isDue(rhythm) ? rhythm.offBeat(to) : 3);
            // Errors cancel out in part, and a sum of tolerances would have room for a small request.
            search(
                    index + 1,
                    rest - count * rhythm.size,
                    Math.hypot(tolerance, Math.sqrt(count) * rhythm.sizeTolerance(measure)),
                    cost + own,
                    hasDue || (count > 0 && isDue(rhythm)));
        }
    }
}
