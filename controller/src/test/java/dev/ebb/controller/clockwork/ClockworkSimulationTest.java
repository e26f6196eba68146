package dev.ebb.controller.clockwork;

import static dev.ebb.controller.clockwork.SimulatedEdge.START;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.math.Quantiles;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Mixes people with one to four rhythms on an edge. docs/performance.md has the figures of a long run. */
class ClockworkSimulationTest {
    private static final int SEEDS = Integer.getInteger("ebb.seeds", 40);
    private static final int REQUESTS = 500;
    private static final List<Integer> PERIODS = List.of(5, 10, 15, 20, 25, 30, 45, 60, 120, 300);

    /** Each beat comes a period after the last, or on a fixed grid, give or take {@code jitter}. */
    private record Machine(
            long period, double jitter, boolean drifts, boolean connects, int request, int reply, int varies) {
        static Machine of(Random random) {
            long period = PERIODS.get(random.nextInt(PERIODS.size())) * 1_000L + random.nextInt(50);
            double jitter = List.of(20.0, 200.0, period / 20.0).get(random.nextInt(3));
            boolean ping = random.nextInt(4) == 0;
            int reply = ping ? 2 + random.nextInt(30) : 100 + random.nextInt(8_000);
            return new Machine(
                    period,
                    jitter,
                    random.nextBoolean(),
                    !ping && random.nextBoolean(),
                    ping ? 6 + random.nextInt(30) : 60 + random.nextInt(600),
                    reply,
                    ping || random.nextBoolean() ? 1 : 1 + reply / 100);
        }

        void call(SimulatedEdge edge, long time, Random random) {
            edge.send(time, connects ? 1 : 0, 0, 0);
            edge.send(time + 2, 0, request, 0);
            edge.send(time + 5 + random.nextInt(60), 0, 0, reply + random.nextInt(varies));
        }

        int schedule(SimulatedEdge edge, long end, Random random) {
            int beats = 0;
            for (long slot = START + random.nextLong(period); slot < end; beats++) {
                long time = slot + Math.round(random.nextDouble(-jitter, jitter));
                call(edge, time, random);
                slot = (drifts ? time : slot) + period;
            }
            return beats;
        }
    }

    private long requests;
    private long missed;
    private long late;
    private long beats;
    private long mistaken;
    private final List<Double> periodsToLearn = new ArrayList<>();

    @Test
    void noPersonIsTakenForAMachineAndMachinesAreLearnt() {
        for (int seed = 0; seed < SEEDS; seed++) {
            Random random = new Random(seed * 7_919L);
            List<Machine> machines = Stream.generate(() -> Machine.of(random))
                    .limit(1 + seed % 4)
                    .toList();
            alone(machines, random);
            withPeople(machines, random);
        }
        var periods = Quantiles.percentiles().indexes(50, 90, 100).compute(periodsToLearn);
        System.out.printf(
                "%d of %d people's requests were taken for clockwork, and %d were use only seconds later%n"
                        + "%d of %d beats of learnt rhythms were taken for use%n"
                        + "all were learnt within %.0f of the longest period at the median, %.0f at the 90th percentile, %.0f at most%n",
                missed, requests, late, mistaken, beats, periods.get(50), periods.get(90), periods.get(100));

        assertThat(missed).isLessThanOrEqualTo(requests / 100_000);
        assertThat(mistaken).isLessThan(beats / 100);
        assertThat(periods.get(50)).isLessThan(15);
    }

    /** They count as learnt from the start of the first three of the longest period in which the timer sees no use. */
    private void alone(List<Machine> machines, Random random) {
        SimulatedEdge edge = new SimulatedEdge();
        long longest = machines.stream().mapToLong(Machine::period).max().orElseThrow();
        long end = START + 300 * longest;
        int all = machines.stream()
                .mapToInt(each -> each.schedule(edge, end, random))
                .sum();
        while (edge.now < end && edge.lastUse() > edge.now - 3 * longest) {
            edge.run(1_000);
        }
        long learnt = edge.now - 3 * longest;
        edge.runTo(end);
        periodsToLearn.add((double) (learnt - START) / longest);
        beats += all * (end - learnt) / (end - START);
        mistaken += edge.uses.tailSet(learnt, false).size();
    }

    /** People come from the start, and far enough apart that none hides another. */
    private void withPeople(List<Machine> machines, Random random) {
        SimulatedEdge edge = new SimulatedEdge();
        long[] times = new long[REQUESTS + 1];
        for (int i = 0; i < times.length; i++) {
            times[i] = (i == 0 ? START : times[i - 1]) + 8_000 + (long) (60_000 * random.nextExponential());
        }
        machines.forEach(each -> each.schedule(edge, times[REQUESTS], random));
        for (int i = 0; i < REQUESTS; i++) {
            long time = times[i];
            int request;
            do {
                request = random.nextBoolean() ? 7 + random.nextInt(60) : 80 + (int) (400 * random.nextExponential());
            } while (isSizeOfAny(machines, request));
            edge.send(time, request < 80 ? 0 : random.nextInt(2), request, 0);
            edge.send(
                    time + 20,
                    0,
                    0,
                    request < 80 ? random.nextLong(2) * request : (long) (5_000 * random.nextExponential()));
            edge.runTo(times[i + 1] - 1_000);
            requests++;
            missed += edge.lastUse() < time - 4_000 ? 1 : 0;
            late += edge.uses.subSet(time, time + 1_000).isEmpty() ? 1 : 0;
        }
    }

    private static boolean isSizeOfAny(List<Machine> machines, int request) {
        return machines.stream().anyMatch(each -> Math.abs(each.request - request) <= 2);
    }
}
