package dev.ebb.controller.apps;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.common.Counts;
import dev.ebb.common.Peers;
import dev.ebb.common.Times;
import dev.ebb.v1.Caller.Clockwork;
import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RhythmTest {
    private final Random random = new Random(1);
    private final CallRhythm rhythm = new CallRhythm(Scene.VISITOR, 80);
    private long now = Scene.START.toEpochMilli();

    private void call(long after, long bytes) {
        now += after;
        rhythm.post(new Counts(1, 0, 0, 80, bytes - 80), now);
    }

    @ParameterizedTest
    @ValueSource(ints = {1_000, 2_000, 10_000, 60_000, 3_600_000})
    void steadyCallsAreClockworkDespiteJitterUntilTheyStop(int period) {
        for (int i = 0; i < 30; i++) {
            call(period + random.nextInt(-40, 40), 500 + random.nextInt(5));
        }

        Clockwork clockwork = rhythm.clockwork(now);
        assertThat(Times.duration(clockwork.getPeriod())).isEqualTo(Duration.ofMillis(period));
        assertThat(clockwork.getBytes()).isBetween(500L, 505L);
        assertThat(clockwork.getCalls()).isEqualTo(29);
        assertThat(rhythm.isMixed()).isFalse();
        assertThat(rhythm.clockwork(now + 3L * period + 10_000)).isNull();
    }

    @Test
    void aRhythmOutlastsLateReportsAndCallsThatStraddleThem() {
        long start = now;
        int recognised = 0;
        for (int i = 0; i < 1_000; i++) {
            now = start + 4_000L * i + random.nextInt(600) + (random.nextInt(15) == 0 ? 1_800 : 0);
            if (i % 50 == 48) {
                continue;
            } else if (i % 50 == 49) {
                rhythm.post(new Counts(2, 0, 0, 160, 840), now);
            } else {
                rhythm.post(new Counts(1, 0, 0, 0, 0), now);
                rhythm.post(new Counts(0, 0, 0, 80, 420), now + random.nextInt(1_500));
            }
            recognised += rhythm.clockwork(now) == null ? 0 : 1;
        }

        assertThat(recognised).isGreaterThan(800);
        assertThat(rhythm.isMixed()).isFalse();
    }

    @Test
    void checksWithUsersBetweenThemAreClockworkButMixed() {
        for (int i = 1; i <= 70; i++) {
            call(10_000, i % 20 == 0 ? 7_777 : 500);
        }

        assertThat(rhythm.clockwork(now).getBytes()).isEqualTo(500);
        assertThat(rhythm.isMixed()).isTrue();
    }

    @Test
    void aSlowReplyBelongsToItsRequest() {
        for (int i = 0; i < 6; i++) {
            now += 30_000;
            assertThat(rhythm.clockwork(now)).isNull();
            rhythm.post(new Counts(1, 0, 0, 80, 0), now);
            rhythm.post(new Counts(0, 0, 0, 0, 420), now + 2_500);
        }

        assertThat(rhythm.clockwork(now + 3_000).getBytes()).isEqualTo(500);
    }

    @ParameterizedTest
    @ValueSource(strings = {"people", "a steady period alone", "a steady size alone", "a busy edge"})
    void otherTrafficIsNeverClockwork(String kind) {
        for (int i = 0; i < 2_000; i++) {
            long pause = (long) (1_000 + 30_000 * random.nextExponential());
            long size = (long) (200 + 20_000 * random.nextExponential());
            switch (kind) {
                case "people" -> call(pause, size);
                case "a steady period alone" -> call(60_000, size);
                case "a steady size alone" -> call(pause, 500);
                default -> call(1_000, 5_000_000 + size);
            }
            assertThat(rhythm.clockwork(now)).isNull();
        }
    }

    @Test
    void aCrowdOfClientsTakesBoundedRoomAndDisplacesNoMonitor() {
        WorkloadHistory track = new WorkloadHistory(Scene.START);
        for (int i = 0; i < 100_000; i++) {
            now += 100;
            var client = i % 600 == 0 ? Scene.VISITOR : Peers.address("client " + i);
            if (track.rhythm(client, 80, false, now) instanceof CallRhythm found) {
                found.post(new Counts(1, 0, 0, 80, 420), now);
            }
        }

        assertThat(track.rhythms())
                .hasSize(WorkloadHistory.MAX_RHYTHMS)
                .filteredOn(each -> each.clockwork(now) != null)
                .map(each -> each.client)
                .containsExactly(Scene.VISITOR);
    }
}
