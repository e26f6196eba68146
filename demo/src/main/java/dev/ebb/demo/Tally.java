package dev.ebb.demo;

import dev.ebb.v1.Edge;
import java.util.List;
import java.util.Locale;

/** Connections, and payload bytes in both directions. */
record Tally(long connections, long bytes) {
    static final Tally NOTHING = new Tally(0, 0);

    static Tally of(List<Edge> edges) {
        return edges.stream()
                .map(edge -> new Tally(edge.getConnections(), edge.getBytesToServer() + edge.getBytesToClient()))
                .reduce(NOTHING, Tally::plus);
    }

    Tally plus(Tally other) {
        return new Tally(connections + other.connections, bytes + other.bytes);
    }

    String text() {
        return String.format(Locale.ROOT, "%,d connections and %,d bytes", connections, bytes);
    }
}
