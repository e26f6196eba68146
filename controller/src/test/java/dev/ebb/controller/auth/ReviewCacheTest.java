package dev.ebb.controller.auth;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.kube.Outage;
import java.io.IOException;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.slf4j.helpers.NOPLogger;

class ReviewCacheTest {
    private static final ReviewCache.Question<String> YES = () -> Optional.of("yes");
    private static final ReviewCache.Question<String> NO = Optional::empty;
    private static final ReviewCache.Question<String> DOWN = () -> {
        throw new IOException("down");
    };

    private Instant now = Instant.EPOCH;
    private final ReviewCache<Integer, String> verdicts =
            new ReviewCache<>(() -> now, new Outage(NOPLogger.NOP_LOGGER, "ask", ReviewCache.BRIEF));

    @Test
    void aYesStandsForAMinuteAndANoForSeconds() {
        verdicts.get(0, YES);
        now = now.plusSeconds(59);
        assertThat(verdicts.get(0, NO)).isPresent();
        now = now.plusSeconds(1);
        assertThat(verdicts.get(0, NO)).isEmpty();
        assertThat(verdicts.get(0, YES)).isEmpty();
        now = now.plusSeconds(5);
        assertThat(verdicts.get(0, YES)).isPresent();
    }

    @Test
    void inAnOutageAYesStandsForAQuarterOfAnHourAndStrangersWait() {
        verdicts.get(0, YES);
        for (int minute = 1; minute < 15; minute++) {
            now = now.plusSeconds(60);
            assertThat(verdicts.get(0, DOWN)).isPresent();
        }
        assertThatThrownBy(() -> verdicts.get(1, DOWN)).hasMessageStartingWith("UNAVAILABLE");
        now = now.plusSeconds(60);
        assertThatThrownBy(() -> verdicts.get(0, DOWN)).hasMessageStartingWith("UNAVAILABLE");
    }

    @Test
    void anOutageDoesNotBringBackAYesThatWasWithdrawn() {
        verdicts.get(0, YES);
        now = now.plusSeconds(60);
        verdicts.get(0, NO);
        now = now.plusSeconds(60);
        assertThatThrownBy(() -> verdicts.get(0, DOWN)).hasMessageStartingWith("UNAVAILABLE");
    }

    @Test
    void aCrowdOfStrangersIsRefusedAtOnceAndHoldsUpNoKnownCaller() {
        verdicts.get(0, YES);
        now = now.plusSeconds(60);
        assertThat(whileAsking(ReviewCache.MAX_STRANGERS, () -> {
                    assertThatThrownBy(() -> verdicts.get(-1, YES)).hasMessageStartingWith("RESOURCE_EXHAUSTED");
                    return verdicts.get(0, YES);
                }))
                .isPresent();
        assertThat(verdicts.get(-1, YES)).isPresent();
    }

    @Test
    void whileManyYesesAreAskedForAgainAFurtherOneStandsAndIsAskedForLater() {
        IntStream.rangeClosed(0, ReviewCache.MAX_RENEWALS).forEach(key -> verdicts.get(key, YES));
        now = now.plusSeconds(60);
        whileAsking(ReviewCache.MAX_RENEWALS, () -> {
            assertThat(verdicts.get(0, NO)).isPresent();
            assertThat(verdicts.get(-1, YES)).isPresent();
            return YES.ask();
        });
        assertThat(verdicts.get(0, NO)).isEmpty();
    }

    @Test
    void noCrowdLetsAYesStandForOverAQuarterOfAnHour() {
        verdicts.get(0, YES);
        now = now.plusSeconds(14 * 60);
        IntStream.rangeClosed(1, ReviewCache.MAX_RENEWALS).forEach(key -> verdicts.get(key, YES));
        now = now.plusSeconds(60);
        assertThat(whileAsking(ReviewCache.MAX_RENEWALS, () -> verdicts.get(0, NO)))
                .isEmpty();
    }

    private Optional<String> whileAsking(int keys, ReviewCache.Question<String> then) {
        return verdicts.get(keys, keys == 1 ? then : () -> whileAsking(keys - 1, then));
    }
}
