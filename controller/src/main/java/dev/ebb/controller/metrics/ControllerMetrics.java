package dev.ebb.controller.metrics;

import dev.ebb.controller.Controller;
import dev.ebb.controller.grpc.ControllerServer;
import dev.ebb.controller.store.Store;
import dev.ebb.daemon.monitor.Metrics;
import dev.ebb.daemon.monitor.Scrape;
import dev.ebb.inventory.Inventory;
import dev.ebb.v1.Gap;

/** A controller's sizes, its health, and how much of the cluster it hears from. */
public record ControllerMetrics(Store store, ControllerServer server, Inventory inventory) implements Metrics {
    @Override
    public void addTo(Scrape scrape) {
        Controller.Stats stats = store.controller().stats();
        int nodes = inventory.isLive() ? inventory.nodeNames().size() : stats.agents();
        scrape.tables(new Scrape.Table("map", stats.halves(), stats.maxHalves()));
        scrape.gauge("ebb_controller_nodes", "Nodes, by whether an agent vouches for them now.")
                .add(stats.freshAgents(), "state", "covered")
                .add(Math.max(nodes - stats.freshAgents(), 0), "state", "uncovered");
        scrape.counter("ebb_controller_losses", "What a full map folded or dropped, and damaged stores set aside.")
                .add(stats.losses().getOrDefault(Gap.Kind.FOLDED, 0L), "reason", "folded")
                .add(stats.losses().getOrDefault(Gap.Kind.DROPPED, 0L), "reason", "dropped")
                .add(stats.losses().getOrDefault(Gap.Kind.LOST, 0L), "reason", "lost");
        scrape.gauge("ebb_controller_store_failing", "1 if the latest write to the store failed.")
                .add(store.isFailing() ? 1 : 0);
        scrape.gauge("ebb_controller_consumers", "Open watch streams.").add(stats.consumers());
        scrape.counter("ebb_controller_shed_calls", "Consumers' calls that were turned away to shed load.")
                .add(server.turnedAway());
    }
}
