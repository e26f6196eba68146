package dev.ebb.controller.apps;

import dev.ebb.v1.Timeline.Step;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** A stretch of minutes, the oldest at index 0. A minute that is in none of the sets was quiet. */
record ActivitySeries(int length, BitSet used, BitSet chatter, BitSet unobserved) {
    /** Of workloads together: used if any was, and observed only if all were. */
    static ActivitySeries together(int length, Iterable<ActivitySeries> parts) {
        ActivitySeries all = new ActivitySeries(length, new BitSet(), new BitSet(), new BitSet());
        for (ActivitySeries part : parts) {
            all.used.or(part.used);
            all.chatter.or(part.chatter);
            all.unobserved.or(part.unobserved);
        }
        return all;
    }

    /** The first minute of which anything is known, or the length. */
    int firstKnown() {
        int used = this.used.nextSetBit(0);
        return Math.min(unobserved.nextClearBit(0), used < 0 ? length : used);
    }

    /** The length must be a multiple of the step. */
    List<Step> steps(int minutes) {
        Step[] steps = new Step[length / minutes];
        Arrays.fill(steps, Step.QUIET);
        paint(steps, minutes, chatter, Step.CHATTER);
        paint(steps, minutes, unobserved, Step.UNOBSERVED);
        paint(steps, minutes, used, Step.USED);
        return Arrays.asList(steps);
    }

    private static void paint(Step[] steps, int minutes, BitSet where, Step step) {
        for (int at = where.nextSetBit(0); at >= 0; at = where.nextSetBit((at / minutes + 1) * minutes)) {
            steps[at / minutes] = step;
        }
    }
}
