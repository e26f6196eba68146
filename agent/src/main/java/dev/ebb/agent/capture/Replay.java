package dev.ebb.agent.capture;

import dev.ebb.agent.Agent;
import dev.ebb.agent.capture.file.CaptureSource;
import dev.ebb.agent.capture.file.CaptureSummary;
import dev.ebb.agent.capture.file.ReplayLimits;
import dev.ebb.inventory.Inventory;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongConsumer;

/**
 * An agent that has read a whole capture. It vouches for no pod, so its reports can make no workload idle.
 *
 * @param clock the agent's, which stands at the last packet
 */
public record Replay(Agent agent, InstantSource clock, CaptureSummary summary) {
    /** Room for all flows, also where each is named anew several times as its addresses pass to other pods. */
    private static final int MAX_EDGES = 10 * ReplayLimits.DEFAULT.flows();

    /** See {@link Capture#read}. */
    public static Replay of(List<CaptureSource> sources, Inventory inventory, String node, LongConsumer progress) {
        // The agent drops an edge some time after its last change. Dated at the end of time, none is ever due.
        AtomicReference<Instant> now = new AtomicReference<>(Instant.MAX);
        Agent agent = new Agent(node, inventory, now::get, MAX_EDGES);
        CaptureSummary summary = Capture.read(sources, inventory, agent, progress);
        now.set(summary.last());
        summary.losses().forEach(loss -> agent.lose(loss.kind(), loss.count(), loss.from(), loss.to(), loss.detail()));
        return new Replay(agent, now::get, summary);
    }
}
