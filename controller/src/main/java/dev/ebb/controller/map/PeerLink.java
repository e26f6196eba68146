package dev.ebb.controller.map;
import com.google.common.collect.Collections2;

import com.google.common.collect.Iterables;
import dev.ebb.common.Peers;
import dev.ebb.v1.Edge;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** All halves from one client to one server, and the edges last made of them. It is joined again as a whole. */
public final class PeerLink {
    static final Comparator<PeerLink> ORDER = Comparator.comparing((PeerLink link) -> link.client.peer, Peers.ORDER)
            .thenComparing(link -> link.server.peer, Peers.ORDER);

    public final Vertex client;
    public final Vertex server;
    public List<SideTotals> own = List.of();

    /** The halves that lead to a Service with this server among its several backends. */
    public List<SideTotals> shared = List.of();

    /** In the order of their keys. */
    List<EdgeRow> rows = List.of();

    /** When the client last used the server, or {@link Long#MIN_VALUE}. */
    public long lastUse = Long.MIN_VALUE;

    /** How many of its own halves are the server's side. */
    int served;

    boolean stale;

    PeerLink(Vertex client, Vertex server) {
        this.client = client;
        this.server = server;
    }

    void addOwn(SideTotals half) {
        own = with(own, half);
    }

    void addShared(SideTotals half) {
        shared = with(shared, half);
    }

    void dropRemoved() {
        own = withoutRemoved(own);
        shared = withoutRemoved(shared);
    }

    // Nearly every link has one half or two, and an immutable list of those takes a third of the room.
    private static List<SideTotals> with(List<SideTotals> halves, SideTotals half) {
        List<SideTotals> more = halves instanceof ArrayList ? halves : new ArrayList<>(halves);
        more.add(half);
        return more.size() <= 2 ? List.copyOf(more) : more;
    }

    private static List<SideTotals> withoutRemoved(List<SideTotals> halves) {
        return List.copyOf(Collections2.filter(halves, half -> !half.isRemoved()));
    }

    // From the sides' totals, not the edges: what a join leaves out or holds back must still keep a workload awake.
    // A Service's other backends are not used by a call that one of them answers, but a failed call was meant for any.
    long findLastUse() {
        long last = Long.MIN_VALUE;
        if (!client.equals(server)) {
            for (SideTotals sideTotals : own) {
                last = sideTotals.edgeClass() == Edge.Class.USE ? Math.max(last, sideTotals.lastNanos()) : last;
            }
            for (SideTotals sideTotals : shared) {
                boolean use = sideTotals.edgeClass() == Edge.Class.USE && sideTotals.isFailedCallToSeveral();
                last = use ? Math.max(last, sideTotals.lastNanos()) : last;
            }
        }
        return last;
    }

    /** Whether it has calls that the server may have counted under a mask. {@code rows} are its new ones. */
    boolean isMaskable(List<EdgeRow> rows) {
        return !shared.isEmpty()
                || Iterables.any(rows, row -> !row.served)
                || Iterables.any(own, each -> each.side().sourceNat() && each.side().isCallToAnother());
    }

    /** Source NAT, a hostNetwork client and a full table each hide a client: behind a node, another address, or the folded. */
    boolean isMask() {
        boolean anyone = Peers.is(client.peer, "Node") || client.peer.equals(Peers.FOLDED);
        for (SideTotals each : own) {
            if (each.isServerSide()
                    && each.edgeClass() == Edge.Class.USE
                    && (anyone || each.side().sourceNat())) {
                return true;
            }
        }
        return false;
    }
}
