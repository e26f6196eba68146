package dev.ebb.cli.views;

import com.google.protobuf.Timestamp;
import dev.ebb.common.Durations;
import dev.ebb.common.Peers;
import dev.ebb.common.Printable;
import dev.ebb.common.Times;
import dev.ebb.v1.Edge;
import dev.ebb.v1.EntryPoint;
import dev.ebb.v1.Gap;
import dev.ebb.v1.GetIdlenessResponse;
import dev.ebb.v1.GetMapResponse;
import dev.ebb.v1.Idleness;
import dev.ebb.v1.Peer;
import dev.ebb.v1.Via;
import dev.ebb.v1.WatchResponse;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The controller's answers, for people. */
public final class MapViews {
    private static final String NONE = "-";

    private MapViews() {}

    public static void map(GetMapResponse map, boolean wide, PrintWriter out) {
        if (map.getEdgesCount() == 0) {
            out.println("No traffic seen.");
        } else {
            edges(map.getEdgesList(), map.getAsOf()).narrowed(wide, 3).print(out);
        }
        if (map.getEntryPointsCount() > 0) {
            Table entries = new Table("ENTRY POINT", "KIND", "HOSTS", "VIA", "WORKLOADS");
            for (EntryPoint entry : map.getEntryPointsList()) {
                entries.add(
                        Peers.text(entry.getPeer()),
                        entry.getPeer().getKind(),
                        list(entry.getHostsList(), host -> host),
                        list(entry.getViaList(), MapViews::via),
                        list(entry.getWorkloadsList(), Peers::text));
            }
            out.println();
            entries.print(out);
        }
        if (map.getGapsCount() > 0) {
            out.println();
            map.getGapsList().forEach(gap -> out.println(Printable.printable("gap: " + gap(gap))));
        }
    }

    /** Without the edges of workloads that have gone, which it only counts. */
    public static void currentMap(GetMapResponse map, boolean wide, PrintWriter out) {
        List<Edge> current = map.getEdgesList().stream()
                .filter(edge -> !edge.getClientGone() && !edge.getServerGone())
                .toList();
        map(map.toBuilder().clearEdges().addAllEdges(current).build(), wide, out);
        if (current.size() < map.getEdgesCount()) {
            out.println();
            out.println(
                    "Edges of workloads that have gone, which --gone shows: " + (map.getEdgesCount() - current.size()));
        }
    }

    private static String end(Peer peer, boolean gone) {
        return Peers.text(peer) + (gone ? " (gone)" : "");
    }

    private static Table edges(List<Edge> edges, Timestamp now) {
        Table table = new Table(
                "CLIENT",
                "SERVER",
                "PORT",
                "VIA",
                "CLASS",
                "CONNS",
                "FAILED",
                "OPEN",
                "TO SERVER",
                "TO CLIENT",
                "LAST SEEN",
                "FIRST SEEN",
                "CLIENT KIND",
                "SERVER KIND");
        for (Edge edge : edges) {
            table.add(
                    end(edge.getClient(), edge.getClientGone()),
                    end(edge.getServer(), edge.getServerGone()),
                    edge.getPort() + "/" + edge.getProtocol(),
                    list(edge.getViaList(), MapViews::via),
                    edge.getClass_(),
                    edge.getConnections(),
                    edge.getFailed(),
                    edge.getOpen(),
                    bytes(edge.getBytesToServer()),
                    bytes(edge.getBytesToClient()),
                    edge.hasLastSeen() ? ago(edge.getLastSeen(), now) : NONE,
                    edge.hasFirstSeen() ? ago(edge.getFirstSeen(), now) : NONE,
                    edge.getClient().getKind(),
                    edge.getServer().getKind());
        }
        return table;
    }

    public static void idleness(GetIdlenessResponse idleness, boolean wide, PrintWriter out) {
        if (idleness.getWorkloadsCount() == 0) {
            out.println("No workloads known.");
            return;
        }
        Table table = new Table("WORKLOAD", "KIND", "STATE", "KEPT AWAKE BY", "REASON", "LAST USED");
        for (Idleness workload : idleness.getWorkloadsList()) {
            List<Peer> callers = workload.getKeptAwakeByList();

            table.add(
                    name(workload),
                    workload.getKind(),
                    workload.getState(),
                    some(callers, wide ? callers.size() : 3, Peers::text),
                    workload.getReason(),
                    workload.hasLastUsed() ? time(workload.getLastUsed()) : NONE);
        }
        table.narrowed(wide, 1).print(out);
    }

    public static void event(WatchResponse event, PrintWriter out) {
        List<String> lines = switch (event.getEventCase()) {
            case SNAPSHOT -> snapshot(event.getSnapshot());
            case EDGE_NEW -> List.of(line("new", edge(event.getEdgeNew())));
            case EDGE_UPDATED -> List.of(line("updated", edge(event.getEdgeUpdated())));
            case EDGE_REMOVED -> List.of(line("removed", edge(event.getEdgeRemoved())));
            case WORKLOAD_IDLE -> List.of(state(event.getWorkloadIdle()));
            case WORKLOAD_ACTIVE -> List.of(state(event.getWorkloadActive()));
            case WORKLOAD_UNKNOWN -> List.of(state(event.getWorkloadUnknown()));
            case WORKLOAD_REMOVED -> List.of(line("removed", Peers.text(event.getWorkloadRemoved())));
            case GAP -> List.of(line("gap", gap(event.getGap())));
            case EVENT_NOT_SET -> List.of();
        };
        lines.forEach(line -> out.println(time(event.getTime()) + "  " + Printable.printable(line)));
    }

    private static List<String> snapshot(WatchResponse.Snapshot snapshot) {
        List<String> lines = new ArrayList<>();
        snapshot.getEdgesList().forEach(edge -> lines.add(line("edge", edge(edge))));
        snapshot.getWorkloadsList().forEach(workload -> lines.add(state(workload)));
        snapshot.getGapsList().forEach(gap -> lines.add(line("gap", gap(gap))));
        if (snapshot.getLast()) {
            lines.add(line("watching", "changes follow"));
        }
        return lines;
    }

    private static String line(String what, String text) {
        return String.format("%-8s  %s", what, text);
    }

    private static String state(Idleness workload) {
        return line(workload.getState().name().toLowerCase(Locale.ROOT), name(workload) + ": " + workload.getReason());
    }

    private static String name(Idleness workload) {
        return Peers.text(
                Peers.of(workload.getGroup(), workload.getKind(), workload.getNamespace(), workload.getName()));
    }

    private static String edge(Edge edge) {
        return String.format(
                Locale.ROOT,
                "%s -> %s %d/%s %s: %d connections, %d failed, %d open, %s to server, %s to client",
                end(edge.getClient(), edge.getClientGone()),
                end(edge.getServer(), edge.getServerGone()),
                edge.getPort(),
                edge.getProtocol(),
                edge.getClass_(),
                edge.getConnections(),
                edge.getFailed(),
                edge.getOpen(),
                bytes(edge.getBytesToServer()),
                bytes(edge.getBytesToClient()));
    }

    static String gap(Gap gap) {
        return gap.getKind() + (gap.getNode().isEmpty() ? "" : " on " + gap.getNode()) + " from " + time(gap.getFrom())
                + " to " + time(gap.getTo()) + (gap.getCount() == 0 ? "" : ", count " + gap.getCount()) + ": "
                + gap.getDetail();
    }

    private static String via(Via via) {
        return via.getName() + ":" + via.getPort();
    }

    static String some(List<Peer> peers, int most, Function<Peer, String> text) {
        return peers.size() <= most
                ? list(peers, text)
                : list(peers.subList(0, most), text) + " and " + (peers.size() - most) + " more";
    }

    static <T> String list(List<T> items, Function<T, String> text) {
        return items.isEmpty() ? NONE : items.stream().map(text).collect(Collectors.joining(", "));
    }

    private static Instant time(Timestamp time) {
        return Times.instant(time).truncatedTo(ChronoUnit.SECONDS);
    }

    static String ago(Timestamp time, Timestamp now) {
        Instant end = Times.instant(now);
        return Durations.rough(Duration.between(Times.earlier(Times.instant(time), end), end)) + " ago";
    }

    static String bytes(long bytes) {
        if (bytes < 1024) {
            return bytes + " B";
        }
        int unit = (63 - Long.numberOfLeadingZeros(bytes)) / 10;
        return String.format(Locale.ROOT, "%.1f %siB", bytes / (double) (1L << (10 * unit)), " KMGTPE".charAt(unit));
    }
}
