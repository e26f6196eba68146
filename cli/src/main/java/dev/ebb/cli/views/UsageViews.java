package dev.ebb.cli.views;

import dev.ebb.common.Durations;
import dev.ebb.common.Peers;
import dev.ebb.common.Times;
import dev.ebb.v1.Consumption;
import dev.ebb.v1.ContainerUsage;
import dev.ebb.v1.GetUsageResponse;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleFunction;

/** The controller's answer about usage, for people. */
public final class UsageViews {
    private static final String NONE = "-";

    public enum By {
        WORKLOAD,
        NAMESPACE,
        POOL
    }

    private UsageViews() {}

    public static void usage(GetUsageResponse answer, By by, boolean wide, PrintWriter out) {
        if (answer.getContainersCount() == 0) {
            out.println("No containers known.");
            return;
        }
        Table table = switch (by) {
            case WORKLOAD -> containers(answer);
            case NAMESPACE -> groups("NAMESPACE", answer.getNamespacesList());
            case POOL -> groups("NODE POOL", answer.getNodePoolsList());
        };
        table.narrowed(wide, 3).print(out);
        out.println();
        out.println("CPU and MEMORY are used / requested now, in all pods."
                + (by == By.WORKLOAD ? " The columns after them are of one pod." : ""));
        int unmeasured = answer.getNamespacesList().stream()
                .mapToInt(each -> each.getNow().getUnmeasured())
                .sum();
        if (unmeasured > 0) {
            out.println("Containers left out, as they have no sample from the last minute: " + unmeasured + ".");
        }
    }

    private static Table containers(GetUsageResponse answer) {
        Table table = new Table(
                "WORKLOAD",
                "CONTAINER",
                "PODS",
                "CPU",
                "MEMORY",
                "CPU IN USE (P95)",
                "AT START",
                "PEAK MEMORY",
                "HISTORY",
                "KIND",
                "CPU (P95)",
                "OUT OF MEMORY");
        for (ContainerUsage row : answer.getContainersList()) {
            ContainerUsage.History history = row.getHistory();
            table.add(
                    Peers.text(row.getWorkload()),
                    row.getContainer(),
                    row.getNow().getMeasured() + row.getNow().getUnmeasured(),
                    cpu(row.getNow()),
                    memory(row.getNow()),
                    history.getCpusInUse() > 0 ? cpus(history.getCpusInUse()) : NONE,
                    history.getCpusStarting() > 0 ? cpus(history.getCpusStarting()) : NONE,
                    (history.getPeakMemoryBytes() > 0 ? bytes(history.getPeakMemoryBytes()) : NONE)
                            + (history.hasKilled() ? " (OOM)" : ""),
                    row.hasHistory()
                            ? Durations.rough(Times.duration(history.getObserved())) + ", "
                                    + Durations.rough(Times.duration(history.getInUse())) + " in use"
                            : NONE,
                    row.getWorkload().getKind(),
                    history.getCpus() > 0 ? cpus(history.getCpus()) : NONE,
                    history.hasKilled() ? Times.instant(history.getKilled()) : NONE);
        }
        return table;
    }

    private static Table groups(String heading, List<GetUsageResponse.Group> groups) {
        Table table =
                new Table(heading, "CONTAINERS", "CPU", "MEMORY", "PENDING PODS", "SLEEPING PODS", "EST. COST/HOUR");
        for (GetUsageResponse.Group group : groups) {
            Consumption now = group.getNow();
            table.add(
                    group.getName().isEmpty() ? "(none)" : group.getName(),
                    now.getMeasured() + now.getUnmeasured(),
                    cpu(now),
                    memory(now),
                    group.getReserved().getPendingPods(),
                    group.getReserved().getSleepingPods(),
                    group.getReserved().hasHourlyCost()
                            ? String.format(
                                    Locale.ROOT, "%.3f", group.getReserved().getHourlyCost())
                            : NONE);
        }
        return table;
    }

    private static String cpu(Consumption now) {
        return now.getMeasured() == 0 ? NONE : share(now.getUsedCpus(), now.getRequestedCpus(), UsageViews::cpus);
    }

    private static String memory(Consumption now) {
        return now.getUsedMemoryBytes() == 0
                ? NONE
                : share(now.getUsedMemoryBytes(), now.getRequestedMemoryBytes(), UsageViews::bytes);
    }

    private static String share(double used, double requested, DoubleFunction<String> text) {
        return text.apply(used) + " / "
                + (requested == 0 ? "none" : text.apply(requested) + " (" + Math.round(100 * used / requested) + "%)");
    }

    private static String cpus(double cpus) {
        return cpus < 10 ? Math.round(cpus * 1000) + "m" : String.format(Locale.ROOT, "%.1f", cpus);
    }

    private static String bytes(double bytes) {
        double mebibytes = Math.ceil(bytes / (1 << 20));
        return mebibytes < 10 << 10 ? (long) mebibytes + "Mi" : String.format(Locale.ROOT, "%.1fGi", mebibytes / 1024);
    }
}
