package dev.ebb.cli.local;

import dev.ebb.agent.Agent;
import dev.ebb.common.Durations;
import dev.ebb.common.IgnoreRule;
import dev.ebb.controller.Controller;
import dev.ebb.controller.ReportStream;
import dev.ebb.inventory.Inventory;
import java.time.InstantSource;
import java.util.List;

/** An agent wired straight to a controller of its own, with no socket and no store between them. */
final class LocalController {
    private final Agent agent;
    private final Agent.Feed feed;
    private final Controller controller;
    private final ReportStream ingest;

    /** The inventory must be synced. */
    LocalController(Agent agent, Inventory inventory, InstantSource clock, List<IgnoreRule> ignored) {
        this.agent = agent;
        this.feed = agent.feed();
        this.controller = new Controller(inventory, clock, new Controller.Settings(Durations.MAX, ignored));
        this.ingest = controller.ingest(agent.hello());
    }

    /** The controller, with all that the agent holds. */
    Controller updated() {
        feed.accept(ingest.response());
        feed.drain(ingest::accept);
        agent.expire(agent.revision());
        controller.step();
        return controller;
    }
}
