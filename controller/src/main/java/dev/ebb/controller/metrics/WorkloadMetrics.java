package dev.ebb.controller.metrics;

import dev.ebb.common.Peers;
import dev.ebb.controller.Controller;
import dev.ebb.controller.MetricsSnapshot.IdleTime;
import dev.ebb.daemon.monitor.Metrics;
import dev.ebb.daemon.monitor.Scrape;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * The idle timers. A workload that is not covered has no series: missing data must not read as idle.
 *
 * @param limit how many workloads get a series, in the order of their namespaces and names
 */
public record WorkloadMetrics(Controller controller, int limit) implements Metrics {
    private static final PeerLabels WORKLOAD = new PeerLabels("workload");

    @Override
    public void addTo(Scrape scrape) {
        if (!controller.isReady()) {
            return;
        }
        List<IdleTime> covered = new ArrayList<>();
        List<IdleTime> uncovered = new ArrayList<>();
        controller.metricsSnapshot().forEachWorkload(each -> (each.idle() == null ? uncovered : covered).add(each));
        scrape.gauge("ebb_controller_workloads", "Workloads, by whether all their pods are vouched for now.")
                .add(covered.size(), "state", "covered")
                .add(uncovered.size(), "state", "uncovered");
        if (limit == 0 || !scrape.mayName()) {
            return;
        }
        scrape.gauge("ebb_controller_omitted_workloads", "Covered workloads that --metrics-workloads leaves no series.")
                .add(Math.max(covered.size() - limit, 0));
        Scrape.Family idle =
                scrape.gauge("ebb_workload_idle_seconds", "How long a workload has been covered and has had no use.");
        if (covered.size() > limit) {
            covered.sort(Comparator.comparing(IdleTime::workload, Peers.ORDER));
        }
        for (IdleTime each : covered.subList(0, Math.min(limit, covered.size()))) {
            if (each.idle() instanceof Duration time) {
                idle.add(time.toSeconds(), WORKLOAD.of(each.workload()).toArray(String[]::new));
            }
        }
    }
}
