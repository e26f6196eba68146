package dev.ebb.controller.totals;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.protobuf.ByteString;
import dev.ebb.common.Span;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.LocalDate;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Adds samples to an archive, and reads its days. Every replica does both, and needs no leader. Any thread may call it. */
public final class TotalsLedger {
    private static final int ATTEMPTS = 5;
    private static final long CACHE_BYTES = 8 << 20;

    /** How long a day that was read is taken to be unchanged: while replicas still add to it, and after that. */
    private static final Duration OPEN_DAY_LASTS = Duration.ofSeconds(2);

    private static final Duration CLOSED_DAY_LASTS = Duration.ofMinutes(10);

    private record Copy(ByteString bytes, Instant readAt) {}

    private final TotalsArchive archive;
    private final InstantSource clock;
    private final Cache<LocalDate, Copy> copies = CacheBuilder.newBuilder()
            .concurrencyLevel(1)
            .maximumWeight(CACHE_BYTES)
            .weigher((LocalDate _, Copy copy) -> copy.bytes.size() + 100)
            .build();

    public TotalsLedger(TotalsArchive archive, InstantSource clock) {
        this.archive = archive;
        this.clock = clock;
    }

    /** The earliest day that is kept. */
    public LocalDate firstDay() {
        return DailyTotals.dayOf(clock.instant()).minusDays(TotalsArchive.DAYS - 1);
    }

    /** If it fails, call it again with the same samples. */
    public void add(List<TotalsSample> samples) throws IOException {
        Set<LocalDate> days = new TreeSet<>();
        samples.stream()
                .map(TotalsSample::span)
                .filter(Span::happened)
                .flatMap(span -> DailyTotals.dayOf(span.first())
                        .datesUntil(DailyTotals.dayOf(span.last()).plusDays(1)))
                .filter(day -> !day.isBefore(firstDay()))
                .forEach(days::add);
        for (LocalDate day : days) {
            add(day, samples);
        }
    }

    private void add(LocalDate day, List<TotalsSample> samples) throws IOException {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            TotalsArchive.Entry stored = archive.read(day);
            DailyTotals totals = DailyTotals.read(day, stored.bytes().toByteArray());
            boolean changed = false;
            for (TotalsSample sample : samples) {
                changed |= totals.add(sample);
            }
            ByteString bytes = changed ? ByteString.copyFrom(totals.bytes()) : stored.bytes();
            if (!changed || archive.write(day, bytes, stored.version())) {
                keep(day, new Copy(bytes, clock.instant()));
                return;
            }
        }
        throw new IOException("others keep changing the totals of " + day);
    }

    private void keep(LocalDate day, Copy copy) {
        copies.asMap().merge(day, copy, (old, next) -> old.readAt.isAfter(next.readAt) ? old : next);
    }

    /** A day, with samples that may not have been added yet. */
    public DailyTotals read(LocalDate day, List<TotalsSample> samples) throws IOException {
        Instant now = clock.instant();
        Copy copy = copies.getIfPresent(day);
        boolean open = copy != null
                && copy.readAt.isBefore(DailyTotals.start(day.plusDays(1)).plus(CLOSED_DAY_LASTS));
        if (copy == null
                || !copy.readAt.plus(open ? OPEN_DAY_LASTS : CLOSED_DAY_LASTS).isAfter(now)) {
            copy = new Copy(archive.read(day).bytes(), now);
            keep(day, copy);
        }
        DailyTotals totals = DailyTotals.read(day, copy.bytes.toByteArray());
        samples.forEach(totals::add);
        return totals;
    }
}
