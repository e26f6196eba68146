package dev.ebb.controller.map;
import dev.ebb.controller.table.LongTable;
import dev.ebb.controller.table.Figures;

import com.google.common.collect.Iterables;
import com.google.common.net.InetAddresses;
import dev.ebb.common.Address;
import dev.ebb.common.Peers;
import dev.ebb.inventory.Inventory;
import dev.ebb.v1.Peer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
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
    private final Function<SideTotals, List<PeerLink>> candidates;
    private final BiConsumer<Change, EdgeRow> events;
    private final LongTable table = new LongTable(Figures.COLUMNS);
    private List<PeerLink> stale = new ArrayList<>();
    private long serial;
    private int size;

    EdgeRows(Inventory inventory, Function<SideTotals, List<PeerLink>> candidates, BiConsumer<Change, EdgeRow> events) {
        this.inventory = inventory;
        this.candidates = candidates;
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
        Set<Vertex> unmasked = new HashSet<>();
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
            } else if (server.masks.remove(link)) {
                unmasked.add(server);
            }
        }
        join(batch, unmasked, now);
        for (Vertex server : lessUsed) {
            server.lastUse = server.inbound.values().stream()
                    .mapToLong(link -> link.lastUse)
                    .max()
                    .orElse(Long.MIN_VALUE);
        }
        return batch;
    }

    /** {@code unmasked} are the servers that have just lost a mask. */
    private void join(List<PeerLink> batch, Set<Vertex> unmasked, Instant now) {
        List<PeerLink> together = new ArrayList<>();
        Predicate<PeerLink> hasMasks = link -> !link.server.masks.isEmpty() || unmasked.contains(link.server);
        for (PeerLink link : batch) {
            List<EdgeRow> rows = new SideJoin(link, candidates).rows();
            boolean maskable = link.isMaskable(rows);
            boolean wasMaskable = maskable ? !link.server.maskable.add(link) : link.server.maskable.remove(link);
            if (link.server.masks.contains(link)
                    || unmasked.contains(link.server)
                    || ((maskable || wasMaskable) && hasMasks.test(link))
                    || Iterables.any(SourceNatJoin.siblings(link, candidates), hasMasks::test)) {
                together.add(link);
            } else {
                show(link, rows, now);
            }
        }
        SourceNatJoin.of(together, candidates).forEach((link, join) -> show(link, join.rows(), now));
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
            } else {
                joined.set(i, row.keptIn(table));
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
        row.drop(table);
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
