package dev.ebb.demo;

import dev.ebb.agent.Agent;
import dev.ebb.agent.capture.Capture;
import dev.ebb.bpf.Probe;
import dev.ebb.common.Times;
import dev.ebb.controller.Controller;
import dev.ebb.controller.ReportStream;
import dev.ebb.inventory.Inventory;
import dev.ebb.page.PageAccess;
import dev.ebb.page.Site;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;

/**
 * The shop from its capture. Each view is a replay of the packets up to then, by a new agent and controller: the reader
 * of captures holds its news back for a while, so one long replay would run behind its own clock.
 */
final class RecordedShow implements Show {
    /** Enough for the packets of the beat that starts at a view's time. */
    private static final Duration LEAD = Duration.ofMillis(250);

    private final Recording recording = new Recording();
    private final Inventory inventory;
    private final LatestApi api = new LatestApi();
    private Duration elapsed = Duration.ZERO;

    RecordedShow(ScratchDirectory scratch) {
        inventory = scratch.inventory(recording.clusterFile());
        settle(); // so that the page has someone to ask from the start
    }

    @Override
    public String introduction() {
        return "A shop of five processes was captured with tcpdump, and is replayed as it happened.";
    }

    @Override
    public Site site() {
        return new Site(api, Site.Source.CAPTURE, new PageAccess.Open());
    }

    @Override
    public Duration longest() {
        return Duration.between(recording.first(), recording.last());
    }

    @Override
    public View advanceTo(Duration elapsed) {
        this.elapsed = elapsed;
        return settle();
    }

    @Override
    public View settle() {
        Instant now = Times.earlier(recording.first().plus(elapsed).plus(LEAD), recording.last());
        InstantSource clock = InstantSource.fixed(now);
        var agent = new Agent(Shop.NODE, inventory, clock, Probe.DEFAULT_MAX_EDGES);
        Capture.read(List.of(recording.upTo(now)), inventory, false, agent, _ -> {});
        // Unlike just any capture, this one is known to hold all of the pods' traffic.
        agent.observed(recording.first(), now);

        var controller = new Controller(inventory, clock, Controller.Settings.DEFAULT);
        try (ReportStream ingest = controller.ingest(agent.hello());
                Agent.Feed feed = agent.feed()) {
            feed.accept(ingest.response());
            feed.drain(ingest::accept);
            api.answerFrom(controller);
            return View.of(elapsed, controller.getMap(View.MAP), controller.getIdleness(View.IDLENESS));
        }
    }

    @Override
    public String conclusion(View last) {
        return "Ebb counted " + TrafficTotals.of(last.edges()).text() + ". As root on Linux, the demo runs live.";
    }

    @Override
    public void close() {
        api.close();
    }
}
