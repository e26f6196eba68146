package dev.ebb.demo;

import dev.ebb.common.Times;
import dev.ebb.v1.Edge;
import dev.ebb.v1.GetIdlenessRequest;
import dev.ebb.v1.GetIdlenessResponse;
import dev.ebb.v1.GetMapRequest;
import dev.ebb.v1.GetMapResponse;
import dev.ebb.v1.Idleness;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/** The controller's answers at one moment of the demo, in the order in which a request travels, and use first. */
record View(Duration elapsed, Scene scene, Instant asOf, List<Edge> edges, List<Idleness> workloads) {
    static final GetMapRequest MAP = GetMapRequest.getDefaultInstance();
    static final GetIdlenessRequest IDLENESS = GetIdlenessRequest.newBuilder()
            .setIdleAfter(Times.proto(Scene.IDLE_AFTER))
            .build();

    private static final List<String> CALL_ORDER =
            Arrays.stream(ShopWorkload.values()).map(ShopWorkload::workload).toList();

    static View of(Duration elapsed, Scene scene, GetMapResponse map, GetIdlenessResponse idleness) {
        return new View(
                elapsed,
                scene,
                Times.instant(map.getAsOf()),
                map.getEdgesList().stream()
                        .sorted(Comparator.comparing(Edge::getClass_)
                                .thenComparingInt(edge ->
                                        CALL_ORDER.indexOf(edge.getServer().getName())))
                        .toList(),
                idleness.getWorkloadsList().stream()
                        .sorted(Comparator.comparingInt(workload -> CALL_ORDER.indexOf(workload.getName())))
                        .toList());
    }
}
