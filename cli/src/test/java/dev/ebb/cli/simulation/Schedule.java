package dev.ebb.cli.simulation;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;

/** The true time, and every choice that a seed makes. */
final class Schedule {
    /** How often each thing of note has happened. */
    final Multiset<String> counts = HashMultiset.create();

    private final int seed;
    private final Random random;
    private final Set<Fault> faults = EnumSet.noneOf(Fault.class);
    private Instant now = Instant.parse("2026-01-05T10:00:00.500Z");
    private boolean calm = true;

    Schedule(int seed) {
        this.seed = seed;
        // Random's first draws from neighbouring seeds are alike.
        random = new Random(new Random(seed).nextLong());
        int rarity = 2 + below(4);
        for (Fault fault : Fault.values()) {
            if (oneIn(fault == Fault.ADDRESS_REUSE || fault == Fault.LAGGING_WATCH ? 2 : rarity)) {
                faults.add(fault);
            }
        }
    }

    Instant now() {
        return now;
    }

    void tick() {
        now = now.plusSeconds(1);
    }

    /** While it is calm no fault begins, and what is down comes back. */
    void calm(boolean calm) {
        this.calm = calm;
    }

    boolean isCalm() {
        return calm;
    }

    boolean has(Fault fault) {
        return faults.contains(fault);
    }

    /** Whether the fault strikes now, as it does about once in so many times. */
    boolean strikes(Fault fault, int chances) {
        return !calm && has(fault) && oneIn(chances);
    }

    void count(String what) {
        counts.add(what);
    }

    boolean recovers(int chances) {
        return calm || oneIn(chances);
    }

    boolean oneIn(int chances) {
        return below(chances) == 0;
    }

    int below(int bound) {
        return random.nextInt(bound);
    }

    Instant within(int seconds) {
        return now.plusSeconds(below(seconds));
    }

    boolean isDue(Instant time) {
        return !time.isAfter(now);
    }

    Duration offset(int seconds) {
        return Duration.ofMillis(random.nextLong(-1000L * seconds, 1000L * seconds));
    }

    <T> T oneOf(List<T> choices) {
        return choices.get(below(choices.size()));
    }

    @Override
    public String toString() {
        return "seed " + seed + " " + faults + " at " + now;
    }
}
