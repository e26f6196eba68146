package dev.ebb.controller.metrics;

import dev.ebb.common.Counts;
import dev.ebb.common.Peers;
import dev.ebb.controller.Controller;
import dev.ebb.daemon.monitor.Metrics;
import dev.ebb.daemon.monitor.Scrape;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Peer;
import dev.ebb.v1.Protocol;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Consumer;

/**
 * Counters for a limited number of edges. Those with a bare address at one end are left out: they come and go without
 * end, and some are people's. An edge keeps its place while it is in use, and free places go to the latest seen.
 */
public final class EdgeMetrics implements Metrics {
    static final Duration PLACE_KEPT = Duration.ofHours(1);

    private static final PeerLabels CLIENT = new PeerLabels("client");
    private static final PeerLabels SERVER = new PeerLabels("server");

    private record Key(Peer client, Peer server, int port, Protocol protocol, Edge.Class edgeClass) {
        Key(Edge edge) {
            this(edge.getClient(), edge.getServer(), edge.getPort(), edge.getProtocol(), edge.getClass_());
        }

        String[] labels(String... more) {
            List<String> labels = new ArrayList<>(CLIENT.of(client));
            labels.addAll(SERVER.of(server));
            labels.addAll(List.of("port", "" + port, "protocol", protocol.name(), "class", edgeClass.name()));
            labels.addAll(List.of(more));
            return labels.toArray(String[]::new);
        }
    }

    private final Controller controller;
    private final InstantSource clock;
    private final int limit;
    private Map<Key, Counts> shown = Map.of();

    public EdgeMetrics(Controller controller, InstantSource clock, int limit) {
        this.controller = controller;
        this.clock = clock;
        this.limit = limit;
    }

    @Override
    public void addTo(Scrape scrape) {
        if (limit > 0 && scrape.mayName() && controller.isReady()) {
            addTo(scrape, controller.metricsSnapshot()::forEachEdge);
        }
    }

    void addTo(Scrape scrape, Consumer<Consumer<Edge>> edges) {
        Choice choice = new Choice();
        edges.accept(choice);
        shown = choice.end();
        scrape.gauge("ebb_controller_omitted_edges", "Named edges that --metrics-edges leaves no series.")
                .add(choice.named - shown.size());
        Scrape.Family connections = scrape.counter("ebb_edge_connections", "TCP handshakes that completed.");
        Scrape.Family failed = scrape.counter("ebb_edge_failed_connections", "TCP attempts that never completed.");
        Scrape.Family bytes = scrape.counter("ebb_edge_bytes", "Payload bytes.");
        shown.forEach((edge, counts) -> {
            connections.add(counts.connections(), edge.labels());
            failed.add(counts.failed(), edge.labels());
            bytes.add(counts.bytesToServer(), edge.labels("direction", "to_server"))
                    .add(counts.bytesToClient(), edge.labels("direction", "to_client"));
        });
    }

    /** One pass over the edges, which holds no more of them than can be shown. */
    private final class Choice implements Consumer<Edge> {
        private final long quietBefore = clock.instant().minus(PLACE_KEPT).getEpochSecond();
        private final Map<Key, Counts> chosen = new HashMap<>();
        private final Queue<Edge> waiting = new PriorityQueue<>(Comparator.comparingLong(Choice::lastSeen));
        int named;

        @Override
        public void accept(Edge edge) {
            if (Peers.isExternal(edge.getClient()) || Peers.isExternal(edge.getServer())) {
                return;
            }
            named++;
            if (lastSeen(edge) >= quietBefore && shown.containsKey(new Key(edge))) {
                choose(edge);
            } else {
                waiting.add(edge);
            }
            if (chosen.size() + waiting.size() > limit) {
                waiting.remove();
            }
        }

        Map<Key, Counts> end() {
            waiting.forEach(this::choose);
            return chosen;
        }

        private static long lastSeen(Edge edge) {
            return edge.getLastSeen().getSeconds();
        }

        // A total falls when some of its traffic is named anew. Prometheus would take that for a restart from zero.
        private void choose(Edge edge) {
            Key key = new Key(edge);
            Counts before = shown.getOrDefault(key, Counts.ZERO);
            chosen.put(
                    key,
                    new Counts(
                            Math.max(before.connections(), edge.getConnections()),
                            Math.max(before.failed(), edge.getFailed()),
                            0,
                            Math.max(before.bytesToServer(), edge.getBytesToServer()),
                            Math.max(before.bytesToClient(), edge.getBytesToClient())));
        }
    }
}
