package dev.ebb.daemon.monitor;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes scrapes on a thread of its own, so that a slow one holds up no probe. Anyone may ask for them, so one is handed
 * out again for nine times as long as it took: however many ask, scraping takes a tenth of the time.
 */
final class Scraper implements AutoCloseable {
    private static final Duration LONGEST_REUSE = Duration.ofSeconds(15);

    private final Supplier<byte[]> scrape;
    private final InstantSource clock;
    private final ExecutorService thread = Executors.newSingleThreadExecutor(
            Thread.ofPlatform().name("ebb-scrape").daemon().factory());
    private @Nullable CompletableFuture<byte[]> latest;
    private volatile Instant staleAt = Instant.MIN;

    Scraper(Supplier<byte[]> scrape, InstantSource clock) {
        this.scrape = scrape;
        this.clock = clock;
    }

    synchronized CompletableFuture<byte[]> latest() {
        if (latest == null || (latest.isDone() && !clock.instant().isBefore(staleAt))) {
            latest = CompletableFuture.supplyAsync(this::timed, thread);
        }
        return latest;
    }

    private byte[] timed() {
        Instant start = clock.instant();
        try {
            return scrape.get();
        } finally {
            Instant end = clock.instant();
            Duration reuse = Duration.between(start, end).multipliedBy(9);
            staleAt = end.plus(reuse.compareTo(LONGEST_REUSE) < 0 ? reuse : LONGEST_REUSE);
        }
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }
}
