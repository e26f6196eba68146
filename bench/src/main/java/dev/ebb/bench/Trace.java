package dev.ebb.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** A made-up week of one container, from a Monday at midnight, in samples of 15 seconds. */
enum Trace {
    /** Always called, with a gentle daily swing. */
    STEADY,
    /** Called in a third of the quarter hours of office hours, and otherwise nearly at rest. */
    OFFICE_HOURS,
    /** Always called lightly, with a burst of a few minutes about every three hours. */
    BURSTY,
    /** As office hours, but asleep at night, and with 45 seconds of start-up each morning and after lunch. */
    JVM;

    static final int PER_HOUR = 240;
    static final int PER_DAY = 24 * PER_HOUR;

    record Sample(int index, double millicores, double mebibytes, boolean inUse, boolean starting) {}

    /** It has no sample while it sleeps. */
    List<Sample> week(long seed) {
        Random random = new Random(seed * 7919 + name().hashCode());
        List<Sample> samples = new ArrayList<>();
        boolean session = false;
        int burst = 0;
        double burstSize = 1;
        double daysMemory = 1;
        for (int i = 0; i < 7 * PER_DAY; i++) {
            double hour = (double) (i % PER_DAY) / PER_HOUR;
            boolean office = i / PER_DAY < 5 && hour >= 9 && hour < 17;
            session = i % (PER_HOUR / 4) == 0 ? random.nextInt(3) == 0 : session;
            daysMemory = i % PER_DAY == 0 ? Math.exp(random.nextGaussian(0, 0.05)) : daysMemory;
            if (burst > 0) {
                burst--;
            } else if (random.nextInt(3 * PER_HOUR) == 0) {
                burst = random.nextInt(4, 24);
                burstSize = random.nextDouble(0.6, 1.4);
            }
            double noise = Math.exp(random.nextGaussian(0, 0.25));
            double memory = daysMemory * Math.exp(random.nextGaussian(0, 0.02));
            boolean used = office && session;
            boolean starting = (i % PER_DAY - 9 * PER_HOUR) % (4 * PER_HOUR) < 3;
            if (this != JVM || office) {
                samples.add(
                        switch (this) {
                            case STEADY ->
                                new Sample(
                                        i,
                                        (300 + 60 * Math.sin(hour / 24 * 2 * Math.PI)) * noise,
                                        400 * memory,
                                        true,
                                        false);
                            case OFFICE_HOURS ->
                                new Sample(i, (used ? 300 : 4) * noise, (used ? 400 : 250) * memory, used, false);
                            case BURSTY ->
                                new Sample(
                                        i,
                                        (burst > 0 ? 900 * burstSize : 60) * noise,
                                        (burst > 0 ? 250 + 250 * burstSize : 250) * memory,
                                        true,
                                        false);
                            case JVM ->
                                starting
                                        ? new Sample(i, 1800 * noise, 520 * memory, true, true)
                                        : new Sample(
                                                i, (used ? 200 : 8) * noise, (used ? 500 : 450) * memory, used, false);
                        });
            }
        }
        return samples;
    }
}
