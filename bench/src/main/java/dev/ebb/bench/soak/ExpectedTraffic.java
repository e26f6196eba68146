package dev.ebb.bench.soak;

import dev.ebb.common.Counts;
import dev.ebb.v1.Edge;
import dev.ebb.v1.GetMapResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The traffic that was truly made. */
final class ExpectedTraffic {
    /** The controller's, short enough for its map to level off too. */
    static final Duration RETENTION = Duration.ofMinutes(5);

    private record Entry(Counts counts, Instant last) {}

    private final Map<String, Entry> edges = new HashMap<>();
    private final Map<String, Instant> lastCalled = new HashMap<>();

    void add(String client, String server, Counts counts) {
        if (counts.connections() > 0) {
            lastCalled.put(server, Instant.now());
        }
        edges.merge(
                client + " -> " + server,
                new Entry(counts, Instant.now()),
                (old, next) -> new Entry(old.counts.plus(counts), next.last));
    }

    boolean wasCalledAfter(String server, Instant time) {
        return lastCalled.getOrDefault(server, Instant.MIN).isAfter(time);
    }

    int edges() {
        return edges.size();
    }

    long connections() {
        return edges.values().stream().mapToLong(e -> e.counts.connections()).sum();
    }

    /** Where the map is not exact. An edge that is near the end of its retention may be gone, in whole or in part. */
    List<String> differences(GetMapResponse map) {
        List<String> differences = new ArrayList<>();
        map.getGapsList().forEach(gap -> differences.add("a gap: " + gap.getDetail()));
        Map<String, Counts> mapped = new HashMap<>();
        for (Edge edge : map.getEdgesList()) {
            String name = edge.getClient().getName() + " -> " + edge.getServer().getName();
            Counts counts = new Counts(
                    edge.getConnections(),
                    edge.getFailed(),
                    edge.getOpen(),
                    edge.getBytesToServer(),
                    edge.getBytesToClient());
            mapped.merge(name, counts, Counts::plus);
            if (!edges.containsKey(name)) {
                differences.add(name + " never happened, and has " + counts);
            }
        }
        Instant kept = Instant.now().minus(RETENTION).plusSeconds(60);
        edges.forEach((name, entry) -> {
            if (entry.last.isAfter(kept) && !entry.counts.equals(mapped.get(name))) {
                differences.add(name + " was " + entry.counts + ", and has " + mapped.get(name));
            }
        });
        return differences;
    }
}
