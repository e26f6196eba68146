package dev.ebb.controller.totals;

import com.google.protobuf.ByteString;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;

/** For a controller that keeps nothing beyond its own life. */
public final class MemoryArchive implements TotalsArchive {
    private final Map<String, Entry> entries = new HashMap<>();

    @Override
    public synchronized Entry read(LocalDate day) {
        return entries.getOrDefault(TotalsArchive.nameOf(day), Entry.EMPTY);
    }

    @Override
    public synchronized boolean write(LocalDate day, ByteString bytes, String version) {
        boolean unchanged = read(day).version().equals(version);
        if (unchanged) {
            entries.put(
                    TotalsArchive.nameOf(day),
                    new Entry(bytes, UUID.randomUUID().toString()));
        }
        return unchanged;
    }
}
