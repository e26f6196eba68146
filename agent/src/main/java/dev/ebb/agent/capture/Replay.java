package dev.ebb.agent.capture;

import dev.ebb.agent.Agent;
import dev.ebb.agent.capture.file.CaptureSource;
import dev.ebb.agent.capture.file.CaptureSummary;
import dev.ebb.agent.capture.file.ReplayLimits;
import dev.ebb.inventory.Inventory;
import dev.ebb.v1.Gap;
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
    /** See {@link Capture#read}. */
    public static Replay of(
            List<CaptureSource> sources, Inventory inventory, boolean dnsNames, String node, LongConsumer progress) {
        return of(sources, inventory, dnsNames, node, progress, ReplayLimits.DEFAULT);
    }

    static Replay of(
            List<CaptureSource> sources,
            Inventory inventory,
            boolean dnsNames,
            String node,
            LongConsumer progress,
            ReplayLimits limits) {
        // The agent drops an edge some time after its last change. Dated at the end of time, none is ever due.
        AtomicReference<Instant> now = new AtomicReference<>(Instant.MAX);
        Agent agent = new Agent(node, inventory, now::get, Integer.MAX_VALUE);
        EdgeFolding folding = new EdgeFolding(agent.resolver(), limits.edges());
        CaptureSummary summary =
                Capture.read(sources, inventory, dnsNames, each -> agent.accept(each, folding::name), progress, limits);
        now.set(summary.last());
        summary.losses()
                .forEach(loss -> agent.lose(Gap.Kind.LOST, loss.count(), loss.from(), loss.to(), loss.detail()));
        folding.report(agent);
        return new Replay(agent, now::get, summary);
    }
}
