package dev.ebb.agent.capture.track;

import dev.ebb.agent.capture.file.CaptureStats;
import dev.ebb.agent.flow.Flow;
import dev.ebb.common.Address;
import dev.ebb.inventory.Inventory;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/** Bounds the number of flows as the kernel's table does: past the limit, the remote end goes and the totals stay. */
public final class FlowFolding {
    private final Map<Flow, Flow> admitted = new HashMap<>();
    private final Inventory inventory;
    private final int limit;
    private final CaptureStats stats;
    private final String detail;

    public FlowFolding(Inventory inventory, int limit, CaptureStats stats) {
        this.inventory = inventory;
        this.limit = limit;
        this.stats = stats;
        detail = "the capture has more than " + limit + " edges between addresses, so later addresses were folded;"
                + " narrow it with tcpdump -r FILE -w OUT FILTER";
    }

    /** The flow under which this one is reported. */
    Flow admit(Flow flow, long time) {
        if (hasRoom(flow, limit)) {
            return admitted.computeIfAbsent(flow, same -> same);
        }
        stats.fold(detail, 1, time);
        Instant then = CaptureStats.instant(time);
        Flow folded = inventory.podAt(flow.client(), then) != null && inventory.podAt(flow.server(), then) == null
                ? between(flow.client(), Address.FOLDED, 0, flow)
                : between(Address.FOLDED, flow.server(), flow.port(), flow);
        return admitted.computeIfAbsent(
                hasRoom(folded, limit + limit / 4) ? folded : between(Address.FOLDED, Address.FOLDED, 0, flow),
                same -> same);
    }

    private boolean hasRoom(Flow flow, int size) {
        return admitted.size() < size || admitted.containsKey(flow);
    }

    private static Flow between(Address client, Address server, int port, Flow like) {
        boolean kubelet = like.kubelet() && port != 0;
        return new Flow(like.side(), 0, 0, kubelet, client, server, port, like.protocol(), null);
    }
}
