package dev.ebb.controller;

import dev.ebb.controller.ingest.Gaps;
import dev.ebb.controller.map.EdgeSide;
import dev.ebb.controller.map.MapLimits;
import dev.ebb.controller.map.NetworkMap;
import dev.ebb.v1.Gap;
import dev.ebb.v1.Peer;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Drops the map's edges that are past the retention, and the oldest while it is full. Call it under the controller's lock. */
final class MapEviction {
    private final NetworkMap map;
    private final Gaps gaps;
    private final MapLimits limits;
    private final Duration retention;
    private Instant expiredAt;

    MapEviction(NetworkMap map, Gaps gaps, MapLimits limits, Duration retention, Instant now) {
        this.map = map;
        this.gaps = gaps;
        this.limits = limits;
        this.retention = retention;
        expiredAt = now;
    }

    /** This looks at every half, so it waits until a thousandth of them may be due. */
    void expire(Instant now) {
        if (!expiredAt.plus(retention.dividedBy(1_000)).isAfter(now)) {
            expiredAt = now;
            map.expire(now.minus(retention));
        }
    }

    /** {@code workloads} are those whose last use must stay. It is asked only if the map is full. */
    void makeRoom(Supplier<Set<Peer>> workloads, Instant now) {
        shrink(map.addressHalves(), limits.maxAddressHalves(), EdgeSide::hasAddress, workloads, now);
        shrink(map.size(), limits.maxHalves(), _ -> true, workloads, now);
    }

    private void shrink(int size, int limit, Predicate<EdgeSide> among, Supplier<Set<Peer>> workloads, Instant now) {
        if (size >= limit) {
            gaps.extend(
                    Gap.Kind.DROPPED,
                    map.dropOldest(size - limit + limit / 10, among, workloads.get()),
                    now,
                    "the controller's map is full, so its oldest edges are dropped: shorten --retention");
        }
    }
}
