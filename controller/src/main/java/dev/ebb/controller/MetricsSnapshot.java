package dev.ebb.controller;

import com.google.common.collect.Lists;
import dev.ebb.controller.idle.CoverageTrackers;
import dev.ebb.controller.idle.IdleVerdict;
import dev.ebb.controller.map.EdgeFilter;
import dev.ebb.controller.map.EdgeRow;
import dev.ebb.controller.map.NetworkMap;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Peer;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All timers and all edges as the controller's steps left them, for a reader that comes often. They are read a slice at
 * a time, so reports are not held up and no copy of the map is ever made.
 */
public final class MetricsSnapshot {
    private static final int SLICE = 100;

    /** {@code idle} ends where coverage does, and is null if the workload is not covered. */
    public record IdleTime(Peer workload, @Nullable Duration idle) {}

    private final Object lock;
    private final InstantSource clock;
    private final NetworkMap map;
    private final CoverageTrackers trackers;

    MetricsSnapshot(Object lock, InstantSource clock, NetworkMap map, CoverageTrackers trackers) {
        this.lock = lock;
        this.clock = clock;
        this.map = map;
        this.trackers = trackers;
    }

    /** In no order. */
    public void forEachWorkload(Consumer<IdleTime> reader) {
        Instant now = clock.instant();
        read(
                () -> trackers.workloads(EdgeFilter.ALL),
                slice -> slice.stream()
                        .map(workload -> new IdleTime(
                                workload,
                                trackers.judge(workload, Duration.ZERO, now) instanceof IdleVerdict it
                                        ? it.idle()
                                        : null)),
                reader);
    }

    /** In no order. */
    public void forEachEdge(Consumer<Edge> reader) {
        read(
                map::peers,
                servers -> map.rowsInto(servers, clock.instant()).stream().map(EdgeRow::edge),
                reader);
    }

    private <K, V> void read(Supplier<List<K>> list, Function<List<K>, Stream<V>> reading, Consumer<V> reader) {
        List<K> all;
        synchronized (lock) {
            all = list.get();
        }
        for (List<K> slice : Lists.partition(all, SLICE)) {
            List<V> values;
            synchronized (lock) {
                values = reading.apply(slice).toList();
            }
            values.forEach(reader);
        }
    }
}
