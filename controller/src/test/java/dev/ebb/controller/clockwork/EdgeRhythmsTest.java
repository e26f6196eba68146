package dev.ebb.controller.clockwork;

import static dev.ebb.controller.clockwork.SimulatedEdge.START;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EdgeRhythmsTest {
    private final SimulatedEdge edge = new SimulatedEdge();
    private final Random random = new Random(1);

    /** Ten minutes of a check every 20 s, and ten more to come. */
    private void learnACheck() {
        edge.every(20_000, 60, time -> edge.call(time, 120, 300));
        edge.run(610_000);
        assertThat(edge.lastUse()).isZero();
        edge.uses.clear();
    }

    @ParameterizedTest
    @ValueSource(ints = {1_000, 2_000, 5_000, 60_000, 3_600_000})
    void steadyCallsAreLearntAndThenNoneOfThemIsUse(int period) {
        edge.every(period, 60, time -> edge.call(time + random.nextInt(20), 120, 380 + random.nextInt(5)));
        edge.run(61L * period);

        assertThat(edge.clockwork().beats()).singleElement().satisfies(beat -> {
            assertThat(beat.period()).isEqualTo(Duration.ofMillis(period));
            assertThat(beat.bytes()).isBetween(500L, 505L);
        });
        assertThat(edge.uses.last()).isLessThan(START + Math.max(25_000, 8L * period));
        assertThat(edge.lastUse()).isLessThan(START + 25_000);
    }

    @ParameterizedTest
    @ValueSource(ints = {-100, 50, 400, 7_000})
    void oneSmallRequestIsUseAtOnceEvenInTheSameSecondAsACheck(int offset) {
        learnACheck();
        long at = START + 620_137 + offset;
        edge.send(at, 0, 7, 0);
        edge.run(60_000);

        assertThat(edge.uses).containsExactly(Math.ceilDiv(at, 1_000) * 1_000);
        assertThat(edge.lastUse()).isBetween(at, at + 1_000);
    }

    @Test
    void aCallJustLikeTheCheckIsUseOutOfTurnAndLeavesOneTooManyInTurn() {
        learnACheck();
        edge.call(START + 627_100, 120, 300);
        edge.call(START + 659_900, 120, 300);
        edge.run(100_000);

        assertThat(edge.uses).containsExactly(START + 628_000, START + 661_000);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 30})
    void checksThatABusyCallerSendsLateAreUseButNoSignOfOtherCallers(int after) {
        int[] lateBy = {0, 6_100, 2_100, 1_900, 200, 2_400, 5_700, 1_700};
        for (int beat = 0; beat < 80; beat++) {
            int late = beat >= after && beat < after + lateBy.length ? lateBy[beat - after] : 0;
            edge.call(START + 100 + 4_000L * beat + late, 120, 300);
        }
        edge.run(320_000);

        assertThat(edge.lastUse()).isGreaterThan(START + 4_000L * after);
        assertThat(edge.clockwork().mixed()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(ints = {120, 240, 175})
    void aFewCallsBesideAllTheChecksAreASignOfOtherCallersWhateverTheirSize(int bytes) {
        learnACheck();
        for (int at : new int[] {627_100, 693_000, 745_500}) {
            edge.call(START + at, bytes, 300);
        }
        edge.run(200_000);

        assertThat(edge.clockwork().mixed()).isTrue();
    }

    @Test
    void whereChecksComeInPartsASmallRequestInPlaceOfOneIsUseWithinSeconds() {
        edge.every(20_000, 19, time -> edge.call(time, 120, 300));
        edge.send(START + 399_990, 1, 50, 0);
        edge.send(START + 400_137, 0, 70, 300);
        edge.send(START + 420_137, 0, 30, 0);
        edge.run(425_000);

        assertThat(edge.uses.last()).isEqualTo(START + 424_000);
        assertThat(edge.lastUse()).isEqualTo(START + 420_137);
    }

    @Test
    void aHandshakeThatStraddlesTwoReportsIsOneBeat() {
        edge.every(30_017, 200, time -> {
            edge.send(time, 1, 517, 0);
            edge.send(time + 80, 0, 0, 2_900);
            edge.send(time + 160, 0, 200, 0);
            edge.send(time + 240, 0, 0, 700);
        });
        edge.run(6_100_000);

        assertThat(edge.uses.tailSet(START + 400_000)).as("the first that does").hasSizeLessThanOrEqualTo(2);
        assertThat(edge.lastUse()).isLessThan(START + 400_000);
    }

    @Test
    void pingsFromBothEndsAreTwoRhythmsThatAccountForTheOpenConnection() {
        edge.every(20_002, 100, time -> edge.send(time, 0, 10, 6));
        edge.every(20_005, 100, time -> edge.send(time + 7_300, 0, 10, 6));
        edge.run(2_000_000);

        assertThat(edge.uses.last()).isLessThan(START + 250_000);
        assertThat(edge.clockwork().pings()).isTrue();
        assertThat(edge.clockwork().connections()).isEqualTo(2);
    }

    @Test
    void aCheckOnNewConnectionsAccountsForNoneThatStaysOpen() {
        learnACheck();

        assertThat(edge.clockwork().connections()).isZero();
        assertThat(edge.clockwork().pings()).isFalse();
    }

    @Test
    void aLongPollIsClockworkUntilItBringsSomething() {
        edge.every(25_010, 40, time -> edge.send(time, 0, 410, 0));
        edge.every(25_010, 40, time -> edge.send(time + 23_000, 0, 0, 90));
        edge.send(START + 900_000, 0, 0, 700);
        edge.run(1_000_000);

        assertThat(edge.uses.tailSet(START + 250_000)).containsExactly(START + 900_000);
    }

    @Test
    void emptyConnectionsHaveARhythmOfTheirOwn() {
        edge.every(10_000, 60, time -> edge.send(time, 1, 0, 0));
        edge.send(START + 505_000, 1, 0, 0);
        edge.run(601_000);

        assertThat(edge.uses.tailSet(START + 100_000)).containsExactly(START + 505_000);
    }

    @Test
    void aLateReportWithSeveralBeatsIsNoUse() {
        edge.every(5_000, 30, time -> edge.call(time, 120, 300));
        edge.send(START + 180_167, 6, 720, 1_800);
        edge.run(190_000);

        assertThat(edge.lastUse()).isZero();
    }

    @Test
    void whatWasStoredIsTakenUpAfterASleepAtItsSecondBeat() {
        learnACheck();
        edge.run(600_000);
        edge.rhythms = EdgeRhythms.fromBytes(edge.rhythms.toBytes());
        edge.run(36_007_000);
        long woken = edge.now;
        edge.every(20_000, 10, time -> edge.call(time, 120, 300));
        edge.run(205_000);

        assertThat(edge.uses).containsExactly(woken + 21_000);
        assertThat(edge.lastUse()).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"people", "a steady period alone", "a steady size alone", "a stream"})
    void otherTrafficIsNeverClockwork(String kind) {
        long time = START;
        for (int i = 0; i < 2_000; i++) {
            long pause = (long) (1_000 + 30_000 * random.nextExponential());
            long size = (long) (200 + 20_000 * random.nextExponential());
            switch (kind) {
                case "people" -> edge.call(time += pause, size / 10, size);
                case "a steady period alone" -> edge.send(time += 60_000, 0, size / 10, size);
                case "a steady size alone" -> edge.call(time += pause, 120, 500);
                default -> edge.send(time += 6_000, 0, 300, 96_000);
            }
            edge.runTo(time + 40);
            assertThat(edge.lastUse()).isGreaterThanOrEqualTo(time - 1_000);
        }
    }

    @Test
    void aBeatThatAPersonHidLeavesNoRoomForALaterOne() {
        SimulatedEdge pinged = new SimulatedEdge();
        long start = pinged.now;
        pinged.every(20_000, 22, time -> pinged.send(time, 0, 30, 0));
        pinged.send(start + 21 * 20_000 + 200, 0, 500, 0);
        long second = start + 22 * 20_000 + 200;
        pinged.send(second, 0, 30, 0);

        pinged.runTo(second + 5_000);

        assertThat(pinged.lastUse()).isEqualTo(second);
    }
}
