package dev.ebb.controller.ingest;

import dev.ebb.common.Times;
import dev.ebb.controller.changes.PendingChanges;
import dev.ebb.controller.changes.StoredState;
import dev.ebb.v1.Gap;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.function.Consumer;

/** The gaps within the retention, the latest {@value #MAX} at most. */
public final class Gaps {
    static final int MAX = 1_000;

    private static final Duration ONE_GAP = Duration.ofMinutes(1);

    private final PendingChanges changes;
    private final Consumer<Gap> events;
    private final SequencedMap<String, Gap> gaps = new LinkedHashMap<>();
    private final Map<Gap.Kind, String> ownIds = new EnumMap<>(Gap.Kind.class);
    private final Map<Gap.Kind, Long> ownCounts = new EnumMap<>(Gap.Kind.class);
    private Instant droppedUpTo = Instant.MIN;

    public Gaps(PendingChanges changes, Consumer<Gap> events) {
        this.changes = changes;
        this.events = events;
    }

    public static Gap of(Gap.Kind kind, String node, Instant from, Instant to, long count, String detail) {
        return Gap.newBuilder()
                .setKind(kind)
                .setNode(node)
                .setFrom(Times.proto(Times.earlier(from, to)))
                .setTo(Times.proto(to))
                .setCount(count)
                .setDetail(detail)
                .build();
    }

    public void storeAllAgain() {
        gaps.forEach((id, gap) -> changes.gaps.put(id, new StoredState.GapRow(id, gap)));
    }

    public void restore(StoredState.GapRow row) {
        gaps.put(row.id(), row.gap());
    }

    /** Records a gap, or that the one with this id has grown. Its start stays as first recorded. */
    void record(String id, Gap gap) {
        if (Times.instant(gap.getTo()).isBefore(droppedUpTo.plusSeconds(1)) && !gaps.containsKey(id)) {
            return; // every heartbeat repeats the agent's latest losses, however old
        }
        if (gaps.get(id) instanceof Gap known) {
            if (gap.getCount() <= known.getCount()) {
                return;
            }
            gap = gap.toBuilder().setFrom(known.getFrom()).build();
        }
        gaps.putLast(id, gap);
        changes.gaps.put(id, new StoredState.GapRow(id, gap));
        if (gaps.size() > MAX) {
            drop(gaps.firstEntry().getKey());
        }
        events.accept(gap);
    }

    /** Counts events in a gap of the controller's own. */
    public void extend(Gap.Kind kind, long count, Instant now, String detail) {
        if (count == 0) {
            return;
        }
        ownCounts.merge(kind, count, Long::sum);
        String id = ownIds.getOrDefault(kind, "");
        if (gaps.get(id) instanceof Gap known
                && Times.instant(known.getTo()).plus(ONE_GAP).isAfter(now)) {
            // Consumers were told when it began; telling them of each event would flood them.
            Gap grown = known.toBuilder()
                    .setTo(Times.proto(now))
                    .setCount(known.getCount() + count)
                    .build();
            gaps.put(id, grown);
            changes.gaps.put(id, new StoredState.GapRow(id, grown));
        } else {
            id = kind + " " + now;
            ownIds.put(kind, id);
            record(id, of(kind, "", now, now, count, detail));
        }
    }

    public Map<Gap.Kind, Long> ownCounts() {
        return Map.copyOf(ownCounts);
    }

    public void expire(Instant cutoff) {
        for (String id : List.copyOf(gaps.keySet())) {
            if (gaps.get(id) instanceof Gap gap && Times.instant(gap.getTo()).isBefore(cutoff)) {
                drop(id);
            }
        }
    }

    private void drop(String id) {
        if (gaps.remove(id) instanceof Gap gap) {
            droppedUpTo = Times.later(droppedUpTo, Times.instant(gap.getTo()));
            changes.gaps.remove(id);
        }
    }

    /** {@link Instant#MIN} if it never was. */
    Instant storeLostAt() {
        return gaps.values().stream()
                .filter(gap -> gap.getKind() == Gap.Kind.LOST && gap.getNode().isEmpty())
                .map(gap -> Times.instant(gap.getTo()))
                .reduce(Instant.MIN, Times::later);
    }

    public List<Gap> all() {
        return List.copyOf(gaps.values());
    }
}
