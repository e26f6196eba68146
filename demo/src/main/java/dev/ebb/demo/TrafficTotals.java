package dev.ebb.demo;

import dev.ebb.v1.Edge;
import java.util.List;
import java.util.Locale;

/** Connections, and payload bytes in both directions. */
record TrafficTotals(long connections, long bytes) {
    static final TrafficTotals NOTHING = new TrafficTotals(0, 0);

    static TrafficTotals of(List<Edge> edges) {
        return edges.stream()
                .map(edge ->
                        new TrafficTotals(edge.getConnections(), edge.getBytesToServer() + edge.getBytesToClient()))
                .reduce(NOTHING, TrafficTotals::plus);
    }

    TrafficTotals plus(TrafficTotals other) {
        return new TrafficTotals(connections + other.connections, bytes + other.bytes);
    }

    String text() {
        return String.format(Locale.ROOT, "%,d connections and %,d bytes", connections, bytes);
    }
}
