package dev.ebb.agent.uplink;

import dev.ebb.daemon.monitor.Metrics;
import dev.ebb.daemon.monitor.Scrape;
import java.util.Locale;

/** How an agent's reports fare. */
public record DeliveryMetrics(DeliveryStats deliveries) implements Metrics {
    @Override
    public void addTo(Scrape scrape) {
        DeliveryStats.Stats stats = deliveries.stats();
        scrape.gauge(
                        "ebb_agent_controllers",
                        "Controller replicas that the agent knows of, by the state of its stream.")
                .add(stats.connected(), "state", "connected")
                .add(stats.disconnected(), "state", "disconnected");
        scrape.counter("ebb_agent_reconnects", "Streams that were opened in place of one that broke.")
                .add(stats.reconnects());
        scrape.counter("ebb_agent_reports_sent", "Reports sent, to all replicas.")
                .add(stats.sent());
        Scrape.Family missed = scrape.counter("ebb_agent_report_failures", "Reports that a controller did not accept.");
        stats.missed()
                .forEach((why, count) -> missed.add(count, "reason", why.name().toLowerCase(Locale.ROOT)));
        scrape.histogram(
                "ebb_agent_report_duration_seconds",
                "The time from sending a report until a controller accepted it.",
                DeliveryStats.BOUNDS,
                stats.answered(),
                Scrape.seconds(stats.waited()));
    }
}
