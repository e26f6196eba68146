package dev.ebb.controller;

import dev.ebb.common.Peers;
import dev.ebb.common.Times;
import dev.ebb.controller.idle.CoverageTrackers;
import dev.ebb.controller.idle.IdleVerdict;
import dev.ebb.controller.ingest.AgentSessions;
import dev.ebb.controller.ingest.Gaps;
import dev.ebb.controller.map.EdgeFilter;
import dev.ebb.controller.map.EdgeRow;
import dev.ebb.controller.map.NetworkMap;
import dev.ebb.controller.request.RequestRefused;
import dev.ebb.controller.request.RequestValidator;
import dev.ebb.controller.watch.Subscription;
import dev.ebb.inventory.Inventory;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Gap;
import dev.ebb.v1.GetIdlenessRequest;
import dev.ebb.v1.GetIdlenessResponse;
import dev.ebb.v1.GetMapRequest;
import dev.ebb.v1.GetMapResponse;
import dev.ebb.v1.Idleness;
import dev.ebb.v1.Peer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;

/** Answers a controller's questions about the map and the idle timers. Bad ones are met with a {@link RequestRefused}. */
public final class MapQueries {
    private static final Comparator<Edge> EDGE_ORDER = Comparator.comparing(Edge::getClient, Peers.ORDER)
            .thenComparing(Edge::getServer, Peers.ORDER)
            .thenComparing(edge -> new EdgeRow.Key(edge.getPort(), edge.getProtocol(), edge.getClass_()));

    private final Controller controller;
    private final Object lock;
    private final Inventory inventory;
    private final NetworkMap map;
    private final CoverageTrackers trackers;
    private final Gaps gaps;
    private final AgentSessions sessions;

    MapQueries(
            Controller controller,
            Object lock,
            Inventory inventory,
            NetworkMap map,
            CoverageTrackers trackers,
            Gaps gaps,
            AgentSessions sessions) {
        this.controller = controller;
        this.lock = lock;
        this.inventory = inventory;
        this.map = map;
        this.trackers = trackers;
        this.gaps = gaps;
        this.sessions = sessions;
    }

    public GetMapResponse getMap(GetMapRequest request) {
        return getMap(request, _ -> {});
    }

    /** {@code admit} is told the number of edges before any is copied, and may refuse by throwing. */
    public GetMapResponse getMap(GetMapRequest request, IntConsumer admit) {
        EdgeFilter selection = controller.filter(request.getFilter());
        GetMapResponse.Builder response = GetMapResponse.newBuilder();
        List<Edge> edges = new ArrayList<>();
        List<Peer> workloads;
        Instant now;
        synchronized (lock) {
            now = controller.refresh();
            List<EdgeRow> rows = map.rows(selection, now);
            admit.accept(rows.size());
            rows.forEach(row -> edges.add(row.edge()));
            workloads = trackers.workloads(selection);
            response.setAsOf(Times.proto(now)).addAllGaps(allGaps(now));
        }
        edges.sort(EDGE_ORDER);
        workloads.sort(Peers.ORDER);
        inventory.entryPoints(now).stream().filter(selection::has).forEach(response::addEntryPoints);
        return response.addAllEdges(edges).addAllWorkloads(workloads).build();
    }

    public GetIdlenessResponse getIdleness(GetIdlenessRequest request) {
        Duration window = RequestValidator.window(request.hasIdleAfter(), request.getIdleAfter());
        Map<Peer, Idleness> answers = new HashMap<>();
        synchronized (lock) {
            Instant now = controller.refresh();
            for (Peer workload : trackers.refresh(controller.filter(request.getFilter()), now)) {
                if (trackers.judge(workload, window, now) instanceof IdleVerdict verdict) {
                    answers.put(workload, trackers.explain(verdict));
                }
            }
        }
        return GetIdlenessResponse.newBuilder()
                .addAllWorkloads(answers.entrySet().stream()
                        .sorted(Map.Entry.comparingByKey(Peers.ORDER))
                        .map(Map.Entry::getValue)
                        .toList())
                .build();
    }

    /** The lock must be held. */
    Subscription.Snapshot snapshot(EdgeFilter selection) {
        Instant now = controller.refresh();
        List<Peer> workloads = trackers.refresh(selection, now);
        return new Subscription.Snapshot(map.rows(selection, now), map.serial(), workloads, allGaps(now), now);
    }

    private List<Gap> allGaps(Instant now) {
        List<Gap> all = new ArrayList<>(gaps.all());
        all.addAll(sessions.silences(now));
        all.sort(Comparator.comparing((Gap gap) -> Times.instant(gap.getFrom())).thenComparing(Gap::getNode));
        return all;
    }
}
