package dev.ebb.controller.map;

import com.google.common.net.InetAddresses;
import dev.ebb.common.Address;
import dev.ebb.common.Peers;
import dev.ebb.inventory.Inventory;
import dev.ebb.v1.Peer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/** Keeps the rows of each link up to date with its sides' totals. Only links whose sides' totals changed are joined again. */
public final class EdgeRows {
    public enum Change {
        NEW,
        UPDATED,
        REMOVED
    }

    /** A new edge with a bare address is held back for this long, if the watch may yet name that. */
    private static final Duration NAME_WAIT = Duration.ofSeconds(3);

    private final Inventory inventory;
    private final Predicate<SideTotals> answered;
    private final BiConsumer<Change, EdgeRow> events;
    private List<PeerLink> stale = new ArrayList<>();
    private long serial;
    private int size;

    EdgeRows(Inventory inventory, Predicate<SideTotals> answered, BiConsumer<Change, EdgeRow> events) {
        this.inventory = inventory;
        this.answered = answered;
        this.events = events;
    }

    /** The {@link EdgeRow#serial} of the newest row. */
    long serial() {
        return serial;
    }

    /** How many are shown. */
    int size() {
        return size;
    }

    void markStale(PeerLink link) {
        if (!link.stale) {
            link.stale = true;
            stale.add(link);
        }
    }

    /** Tells of a link's edges again, as one of its ends has changed. */
    void repeat(PeerLink link) {
        link.rows.stream().filter(EdgeRow::isShown).forEach(row -> events.accept(Change.UPDATED, row));
    }

    /** Tells of each edge that differs, and returns the links that were looked at. */
    List<PeerLink> publish(Instant now) {
        List<PeerLink> batch = stale;
        stale = new ArrayList<>();
        Set<Vertex> masked = new HashSet<>();
        Set<Vertex> lessUsed = new HashSet<>();
        batch.forEach(link -> link.stale = false);
        for (PeerLink link : batch) {
            Vertex server = link.server;
            long lastUse = link.findLastUse();
            if (lastUse < link.lastUse) {
                lessUsed.add(server);
            }
            link.lastUse = lastUse;
            server.lastUse = Math.max(server.lastUse, lastUse);
            if (link.isMask()) {
                server.masks.add(link);
                server.unserved.remove(link);
                masked.add(server);
                continue;
            }
            show(link, SideJoin.rows(link, answered), now);
            boolean unserved = link.rows.stream().anyMatch(row -> !row.served);
            boolean wasMask = include(server.masks, link, false);
            if ((include(server.unserved, link, unserved) || wasMask) && !server.masks.isEmpty()) {
                masked.add(server);
            }
        }
        masked.forEach(server -> unmask(server, now));
        for (Vertex server : lessUsed) {
            server.lastUse = server.inbound.values().stream()
                    .mapToLong(link -> link.lastUse)
                    .max()
                    .orElse(Long.MIN_VALUE);
        }
        return batch;
    }

    /** Puts a link in a set or takes it out, and says whether it is or was there. */
    private static boolean include(Set<PeerLink> links, PeerLink link, boolean member) {
        if (member) {
            links.add(link);
        }
        return member || (!links.isEmpty() && links.remove(link));
    }

    private void unmask(Vertex server, Instant now) {
        Map<PeerLink, List<EdgeRow>> masks = new TreeMap<>(Comparator.comparing(link -> link.client.peer, Peers.ORDER));
        server.masks.forEach(link -> masks.put(link, SideJoin.rows(link, answered)));
        SideJoin.unmask(masks.values(), server.unserved.stream().flatMap(link -> link.rows.stream()));
        masks.forEach((link, rows) -> show(link, rows, now));
    }

    /** Walks the old rows and the new together. A row that stays is changed in place. */
    private void show(PeerLink link, List<EdgeRow> joined, Instant now) {
        List<EdgeRow> before = link.rows;
        int next = 0;
        for (int i = 0; i < joined.size(); i++) {
            EdgeRow row = joined.get(i);
            while (next < before.size() && before.get(next).key.compareTo(row.key) < 0) {
                remove(before.get(next++));
            }
            if (next < before.size() && before.get(next).key.equals(row.key)) {
                EdgeRow known = before.get(next++);
                if (known.become(row) && known.isShown()) {
                    events.accept(Change.UPDATED, known);
                }
                joined.set(i, known);
            }
            reveal(joined.get(i), now);
        }
        before.subList(next, before.size()).forEach(this::remove);
        if (!joined.equals(before)) {
            link.rows = List.copyOf(joined);
        }
    }

    private void reveal(EdgeRow row, Instant now) {
        if (row.isShown()) {
            return;
        }
        if (awaitsName(row, now)) {
            markStale(row.link);
        } else {
            row.serial = ++serial;
            size++;
            events.accept(Change.NEW, row);
        }
    }

    private void remove(EdgeRow row) {
        if (row.isShown()) {
            events.accept(Change.REMOVED, row);
            row.serial = 0;
            size--;
        }
    }

    private boolean awaitsName(EdgeRow row, Instant now) {
        return row.wasSeen()
                && row.seen().first().plus(NAME_WAIT).isAfter(now)
                && (mayYetBeNamed(row.link.client.peer) || mayYetBeNamed(row.link.server.peer));
    }

    private boolean mayYetBeNamed(Peer peer) {
        // An agent may call anything an address.
        return Peers.is(peer, "Address")
                && InetAddresses.isInetAddress(peer.getName())
                && inventory.mayYetName(Address.parse(peer.getName()));
    }
}
