package dev.ebb.demo;

import static java.util.stream.Collectors.joining;

import dev.ebb.common.Durations;
import dev.ebb.common.Peers;
import dev.ebb.common.Times;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Idleness;
import dev.ebb.v1.Peer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The map and the idle timers, in 80 columns. */
record Board(boolean colour) {
    private static final String EDGE_ROW = "%-13s %2s %-18s %-6s %6s %5s %11s %11s";
    private static final String WORKLOAD_ROW = "%-13s %-8s %-23s %s";
    private static final int BAR_WIDTH = 16;

    private static final String BOLD = "1";
    private static final String FAINT = "2";
    private static final String PLAIN = "0";
    private static final String GREEN = "32";
    private static final String BLUE = "34";
    private static final String BOLD_YELLOW = "1;33";

    List<String> lines(View view) {
        var lines = new ArrayList<String>();
        lines.add("");
        lines.add(paint(
                BOLD, EDGE_ROW.formatted("CLIENT", "", "SERVER", "CLASS", "CONNS", "OPEN", "TO SERVER", "TO CLIENT")));
        view.edges().forEach(edge -> lines.add(row(edge)));
        lines.add("");
        lines.add(paint(BOLD, WORKLOAD_ROW.formatted("WORKLOAD", "STATE", "UNUSED FOR", "KEPT AWAKE BY")));
        view.workloads().forEach(workload -> lines.add(row(workload, view)));
        return lines;
    }

    static String server(Edge edge) {
        return Peers.text(edge.getServer()) + ":" + edge.getPort();
    }

    static Peer peer(Idleness workload) {
        return Peers.of(workload.getGroup(), workload.getKind(), workload.getNamespace(), workload.getName());
    }

    private String row(Edge edge) {
        return paint(
                edge.getClass_() == Edge.Class.USE ? PLAIN : FAINT,
                EDGE_ROW.formatted(
                        Peers.text(edge.getClient()),
                        "->",
                        server(edge),
                        edge.getClass_(),
                        edge.getConnections(),
                        edge.getOpen(),
                        bytes(edge.getBytesToServer()),
                        bytes(edge.getBytesToClient())));
    }

    private String row(Idleness workload, View view) {
        String style = switch (workload.getState()) {
            case ACTIVE -> GREEN;
            case IDLE -> BOLD_YELLOW;
            case ASLEEP -> BLUE;
            default -> FAINT;
        };
        String timer = workload.hasUnusedSince()
                ? timer(Duration.between(Times.instant(workload.getUnusedSince()), view.asOf()))
                : "";
        String users = workload.getKeptAwakeByList().stream().map(Peers::text).collect(joining(", "));
        return paint(
                style,
                WORKLOAD_ROW
                        .formatted(Peers.text(peer(workload)), workload.getState(), timer, users)
                        .stripTrailing());
    }

    /** A bar that is full when the workload becomes idle. */
    private static String timer(Duration unused) {
        int filled = Math.clamp(unused.multipliedBy(BAR_WIDTH).dividedBy(Scene.IDLE_AFTER), 0, BAR_WIDTH);
        String time = Durations.rough(unused.isNegative() ? Duration.ZERO : unused);
        return "[" + "#".repeat(filled) + ".".repeat(BAR_WIDTH - filled) + "] " + time;
    }

    private static String bytes(long count) {
        return String.format(Locale.ROOT, "%,d B", count);
    }

    private String paint(String style, String text) {
        return colour ? "\033[" + style + "m" + text + "\033[0m" : text;
    }
}
