package dev.ebb.controller.map;
import dev.ebb.common.Shared;
import dev.ebb.controller.table.LongTable;
import com.google.common.collect.Interners;
import com.google.common.collect.Interner;
import dev.ebb.controller.table.Figures;

import dev.ebb.common.Counts;
import dev.ebb.common.Span;
import dev.ebb.common.Times;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Protocol;
import dev.ebb.v1.Via;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** An edge as the map keeps it. Its link and its key never change, so rows can be sorted without a lock. */
public final class EdgeRow extends Figures {
    /** Tells apart the edges of one link. */
    public record Key(int port, Protocol protocol, Edge.Class edgeClass) implements Comparable<Key> {
        static Key of(EdgeSide side) {
            return new Key(side.port(), side.protocol(), side.edgeClass());
        }

        Key on(int otherPort) {
            return new Key(otherPort, protocol, edgeClass);
        }

        Key as(Edge.Class otherClass) {
            return new Key(port, protocol, otherClass);
        }

        @Override
        public int compareTo(Key other) {
            return port != other.port
                    ? Integer.compare(port, other.port)
                    : protocol != other.protocol
                            ? protocol.compareTo(other.protocol)
                            : edgeClass.compareTo(other.edgeClass);
        }
    }

    public static final Comparator<EdgeRow> ORDER =
            Comparator.comparing((EdgeRow row) -> row.link, PeerLink.ORDER).thenComparing(row -> row.key);

    private static final Comparator<Via> VIA_ORDER =
            Comparator.comparing(Via::getNamespace).thenComparing(Via::getName).thenComparingInt(Via::getPort);

    public final PeerLink link;
    final Key key;

    /** Its place in the table of edges. One that a join has just made has none. */
    private int row;

    /** Whether the server's side was seen. */
    boolean served;

    List<Via> via = List.of();

    /** Counts up as rows are first shown; 0 while it is held back, and once it is removed. */
    public long serial;

    EdgeRow(PeerLink link, Key key, boolean served) {
        this.link = link;
        this.key = key;
        this.served = served;
    }

    /** One like it that is kept in a table, until it is {@linkplain #drop dropped}. */
    EdgeRow keptIn(LongTable table) {
        EdgeRow kept = new EdgeRow(link, Shared.of(key), served);
        kept.row = table.add();
        kept.moveTo(table, kept.row);
        var _ = kept.become(this);
        return kept;
    }

    void drop(LongTable table) {
        leaveTable(COLUMNS);
        table.free(row);
    }

    public boolean isShown() {
        return serial != 0;
    }

    void addVia(Via service) {
        if (via.isEmpty()) {
            via = List.of(service);
        } else if (!via.contains(service)) {
            via = Stream.concat(via.stream(), Stream.of(service))
                    .sorted(VIA_ORDER)
                    .toList();
        }
    }

    /** Takes on a later join's result, and says whether the edge differs. */
    boolean become(EdgeRow later) {
        boolean differs = !isSameAs(later);
        served = later.served;
        set(later);
        if (!via.equals(later.via)) {
            via = Shared.of(later.via);
            differs = true;
        }
        return differs;
    }

    public Edge edge() {
        Counts counts = counts();
        Edge.Builder edge = Edge.newBuilder()
                .setClient(link.client.peer)
                .setServer(link.server.peer)
                .setPort(key.port)
                .setProtocol(key.protocol)
                .addAllVia(via)
                .setClass_(key.edgeClass)
                .setConnections(counts.connections())
                .setFailed(counts.failed())
                .setOpen(counts.open())
                .setBytesToServer(counts.bytesToServer())
                .setBytesToClient(counts.bytesToClient());
        if (wasSeen()) {
            Span seen = seen();
            edge.setFirstSeen(Times.proto(seen.first())).setLastSeen(Times.proto(seen.last()));
        }
        if (link.client.gone) {
            edge.setClientGone(true);
        }
        if (link.server.gone) {
            edge.setServerGone(true);
        }
        return edge.build();
    }
}
