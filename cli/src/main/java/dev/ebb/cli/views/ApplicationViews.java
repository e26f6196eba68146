package dev.ebb.cli.views;

import static dev.ebb.common.Printable.printable;

import com.google.protobuf.Timestamp;
import dev.ebb.common.Durations;
import dev.ebb.common.Peers;
import dev.ebb.common.Times;
import dev.ebb.v1.Application;
import dev.ebb.v1.Caller;
import dev.ebb.v1.Edge;
import dev.ebb.v1.GetApplicationsResponse;
import dev.ebb.v1.GetExplanationResponse;
import dev.ebb.v1.GetRecommendationsResponse;
import dev.ebb.v1.Idleness;
import dev.ebb.v1.Peer;
import dev.ebb.v1.Recommendation;
import dev.ebb.v1.Trial;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The controller's answers about applications, for people. */
public final class ApplicationViews {
    private static final int MAX_NAMES = 6;

    private ApplicationViews() {}

    public static void applications(GetApplicationsResponse answer, boolean wide, PrintWriter out) {
        int most = wide ? Integer.MAX_VALUE : MAX_NAMES;
        if (answer.getApplicationsCount() == 0) {
            out.println("No applications known.");
        } else {
            Table table = new Table("APPLICATION", "WORKLOADS", "ENTRY POINTS", "DEPENDS ON", "STATE");
            for (Application each : answer.getApplicationsList()) {
                table.add(
                        each.getId(),
                        MapViews.some(each.getWorkloadsList(), most, Peer::getName)
                                + (each.getStandalone() ? " (standalone)" : ""),
                        MapViews.some(
                                each.getEntryPointsList(), most, entry -> entry.getKind() + " " + entry.getName()),
                        MapViews.some(each.getDependsOnList(), most, Peers::text),
                        each.getState());
            }
            table.print(out);
        }
        if (answer.getSharedCount() > 0) {
            Table table = new Table("SHARED", "KIND", "REASON");
            answer.getSharedList()
                    .forEach(each -> table.add(
                            Peers.text(each.getWorkload()), each.getWorkload().getKind(), each.getReason()));
            out.println();
            table.print(out);
        }
    }

    public static void recommendations(GetRecommendationsResponse answer, PrintWriter out) {
        if (answer.getRecommendationsCount() == 0) {
            out.println("No applications known.");
            return;
        }
        for (Recommendation each : answer.getRecommendationsList()) {
            out.println(printable(headline(each)));
            details(each).forEach(line -> out.println("  " + printable(line)));
            out.println();
        }
        if (answer.getRecommendationsList().stream().anyMatch(Recommendation::hasChosen)) {
            out.println("-o yaml prints the rules, for kubectl apply -f -.");
            out.println(printable(answer.getNotice()));
        }
    }

    public static void rules(GetRecommendationsResponse answer, PrintWriter out) {
        comment(answer.getNotice(), out);
        for (Recommendation each : answer.getRecommendationsList()) {
            if (!each.getRuleYaml().isEmpty()) {
                out.println("---");
                comment(headline(each), out);
                details(each).forEach(line -> comment(line, out));
                each.getRuleYaml().lines().forEach(line -> out.println(printable(line)));
            }
        }
    }

    // kubectl's YAML ends a line at more characters than a terminal does.
    private static void comment(String text, PrintWriter out) {
        out.println("# " + text.replaceAll("[^ -~]", "?"));
    }

    public static String headline(Recommendation each) {
        return each.getApplication().getId() + ": " + (each.hasChosen() ? "" : "no rule, as ") + each.getSummary();
    }

    private static List<String> details(Recommendation each) {
        List<String> lines = new ArrayList<>();
        if (each.getOutcome() == Recommendation.Outcome.RECOMMENDED) {
            Trial trial = each.getChosen();
            String hours = String.format(
                    Locale.ROOT,
                    "That would have freed %.1f CPU hours and %.1f GiB hours of memory",
                    trial.getCpuHours(),
                    trial.getMemoryGibHours());
            lines.add(
                    trial.hasEstimatedSaving()
                            ? String.format(
                                    Locale.ROOT,
                                    "%s: an estimated %.2f at your prices.",
                                    hours,
                                    trial.getEstimatedSaving())
                            : hours + ".");
        }
        lines.addAll(each.getNotesList());
        return lines;
    }

    public static void explanation(GetExplanationResponse answer, PrintWriter out) {
        Idleness idleness = answer.getIdleness();
        out.println(printable("%s/%s (%s) is %s: %s"
                .formatted(
                        idleness.getNamespace(),
                        idleness.getName(),
                        idleness.getKind(),
                        idleness.getState(),
                        idleness.getReason())));
        out.println(
                answer.getApplication().isEmpty()
                        ? "It is in no application."
                        : printable("It is in the application " + answer.getApplication() + "."));
        out.println();
        if (answer.getUsedByCount() == 0) {
            out.println("No use seen.");
        } else {
            users(answer).print(out);
        }
        if (answer.getNotCountedCount() > 0) {
            Table table = new Table("NOT COUNTED", "PORT", "LAST SEEN", "CLASS", "WHY");
            for (Caller caller : answer.getNotCountedList()) {
                Edge edge = caller.getEdge();
                table.add(
                        Peers.text(edge.getClient()),
                        port(edge),
                        lastSeen(edge, answer.getAsOf()),
                        edge.getClass_(),
                        caller.getNote());
            }
            out.println();
            table.print(out);
        }
        if (answer.getOmitted() > 0) {
            out.println(answer.getOmitted() + " earlier callers are left out: ebb map has them all.");
        }
        answer.getUsedByList().stream().filter(Caller::hasClockwork).forEach(caller -> clockwork(caller, out));
        out.println();
        if (answer.getGapsCount() == 0) {
            out.println("No gap in coverage is on record.");
        }
        answer.getGapsList().forEach(gap -> out.println(printable("gap: " + MapViews.gap(gap))));
    }

    private static Table users(GetExplanationResponse answer) {
        Table table = new Table("USED BY", "PORT", "LAST SEEN", "FIRST SEEN", "CONNS", "FAILED", "NOTE");
        for (Caller caller : answer.getUsedByList()) {
            Edge edge = caller.getEdge();
            List<String> notes = new ArrayList<>();
            if (caller.getSameApplication()) {
                notes.add("same application");
            }
            if (caller.hasClockwork()) {
                notes.add("clockwork");
            }
            table.add(
                    Peers.text(edge.getClient()),
                    port(edge),
                    lastSeen(edge, answer.getAsOf()),
                    MapViews.ago(edge.getFirstSeen(), answer.getAsOf()),
                    edge.getConnections(),
                    edge.getFailed(),
                    MapViews.list(notes, note -> note));
        }
        return table;
    }

    private static void clockwork(Caller caller, PrintWriter out) {
        Caller.Clockwork clockwork = caller.getClockwork();
        out.println();
        out.println(printable("%s has called %s every %s with %s, %s times."
                .formatted(
                        Peers.text(caller.getEdge().getClient()),
                        port(caller.getEdge()),
                        Durations.text(Times.duration(clockwork.getPeriod())),
                        MapViews.bytes(clockwork.getBytes()),
                        clockwork.getCalls())));
        if (!caller.getNote().isEmpty()) {
            out.println("  " + printable(caller.getNote()));
        }
        if (!caller.getIgnoreRule().isEmpty()) {
            out.println("  The rule, for the chart's 'ignore' or the controller's --ignore: "
                    + printable(caller.getIgnoreRule()));
        }
    }

    private static String port(Edge edge) {
        return edge.getPort() + "/" + edge.getProtocol();
    }

    private static String lastSeen(Edge edge, Timestamp now) {
        return edge.hasLastSeen() ? MapViews.ago(edge.getLastSeen(), now) : "-";
    }
}
