package dev.ebb.controller.clockwork;

import com.google.common.math.Quantiles;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Looks for a rhythm that ends with the latest pulse, and is too regular for people to have made it by chance. */
final class RhythmSearch {
    static final int SHORTEST_PERIOD = 900;

    private static final int MIN_BEATS = 5;
    private static final int MIN_SPAN = 20_000;
    private static final double MAX_CHANCE = 1e-9;

    /** No clock is trusted to less than this. */
    private static final int RESOLUTION = 10;

    /** More than this is a stream, such as of sound, which someone may be listening to. */
    private static final int MAX_BYTES_A_SECOND = 4 << 10;

    /** The previous beat is one of this many pulses of the same size. */
    private static final int CANDIDATES = 12;

    /** A beat is missed where it came in one report with something else. */
    private static final int MAX_STEP = 3;

    /** {@code pulses} are its beats. */
    record Found(Rhythm rhythm, List<Pulse> pulses) {}

    private RhythmSearch() {}

    /** {@code pulses} has the oldest first. */
    static @Nullable Found find(List<Pulse> pulses, Measure measure) {
        Pulse latest = pulses.getLast();
        List<Pulse> alike = new ArrayList<>();
        for (Pulse each : pulses.reversed()) {
            if (Math.abs(each.amount() - latest.amount()) <= measure.widest((double) latest.amount())) {
                alike.add(each);
            }
        }
        for (int i = 1; i <= CANDIDATES && i + MIN_BEATS - 1 <= alike.size(); i++) {
            long period = latest.time() - alike.get(i).time();
            if (period >= SHORTEST_PERIOD
                    && i * latest.amount() * 1_000 <= MAX_BYTES_A_SECOND * period
                    && follow(alike, i) instanceof Found found) {
                return found;
            }
        }
        return null;
    }

    /** Walks back from the first pulse by way of the {@code second}, for as long as the steps stay alike. */
    private static @Nullable Found follow(List<Pulse> alike, int second) {
        List<Pulse> chain = new ArrayList<>(List.of(alike.getFirst(), alike.get(second)));
        long end = alike.getFirst().time();
        int periods = 1;
        double logRates = 0;
        double offBy = 0;
        Found found = null;
        for (int at = second, step = 1; step <= MAX_STEP && at + 1 < alike.size(); ) {
            long time = alike.get(at).time();
            double period = (double) (end - time) / periods;
            int nearest = nearest(alike, at + 1, time - step * period);
            Pulse next = alike.get(nearest);
            double off = Math.abs(time - step * period - next.time());
            if (off > period / 3) {
                step++;
                continue;
            }
            logRates += Math.log((double) step * nearest / (end - next.time()));
            offBy += off;
            periods += step;
            chain.add(next);
            at = nearest;
            step = 1;
            // How much likelier intervals this alike are from a clock than from pulses that come at random, at this
            // rate.
            int steps = chain.size() - 2;
            double logChance = logRates + steps * Math.log(2 * Math.E * Math.max(offBy / steps, RESOLUTION));
            if (chain.size() >= MIN_BEATS && end - next.time() >= MIN_SPAN && logChance <= Math.log(MAX_CHANCE)) {
                found = new Found(
                        rhythm(chain, (double) (end - next.time()) / periods, offBy / steps), List.copyOf(chain));
            }
        }
        return found;
    }

    private static int nearest(List<Pulse> alike, int from, double time) {
        int at = from;
        while (at + 1 < alike.size()
                && Math.abs(alike.get(at + 1).time() - time)
                        <= Math.abs(alike.get(at).time() - time)) {
            at++;
        }
        return at;
    }

    private static Rhythm rhythm(List<Pulse> chain, double period, double jitter) {
        // Medians, as a pulse or two may have had something small added.
        double size =
                Quantiles.median().compute(chain.stream().map(Pulse::amount).toList());
        double spread = Quantiles.median()
                .compute(chain.stream()
                        .map(each -> Math.abs(each.amount() - size))
                        .toList());
        return new Rhythm(
                period, jitter, size, spread, chain.size(), chain.getFirst().time());
    }
}
