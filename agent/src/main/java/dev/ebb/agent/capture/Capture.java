package dev.ebb.agent.capture;

import dev.ebb.agent.capture.file.CaptureSource;
import dev.ebb.agent.capture.file.CaptureStats;
import dev.ebb.agent.capture.file.CaptureSummary;
import dev.ebb.agent.capture.file.Frame;
import dev.ebb.agent.capture.file.FrameMerger;
import dev.ebb.agent.capture.file.ReplayLimits;
import dev.ebb.agent.capture.file.SkipReason;
import dev.ebb.agent.capture.packet.Fragments;
import dev.ebb.agent.capture.packet.PacketDecoder;
import dev.ebb.agent.capture.track.CapturedHostnames;
import dev.ebb.agent.capture.track.ClientServerRoles;
import dev.ebb.agent.capture.track.ConversationTracker;
import dev.ebb.agent.capture.track.FlowTotals;
import dev.ebb.agent.flow.Sighting;
import dev.ebb.inventory.Inventory;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** Reads pcap and pcapng files, in memory that does not depend on their size. */
public final class Capture {
    private static final int PACKETS_PER_PROGRESS = 1 << 14;

    private Capture() {}

    /**
     * Reads all sources as one capture, in order of time. Each connection is reported once, from its original client
     * to its real server, and those still open are reported as such at the end.
     *
     * @param inventory tells servers from clients where no handshake does, and which addresses are nodes'
     * @param dnsNames whether to read the DNS answers in it, for the servers' hostnames
     * @param progress is told now and then how many bytes of the sources have been read
     * @throws Failure if a source can't be read or is no capture, before any sighting is made
     */
    public static CaptureSummary read(
            List<CaptureSource> sources,
            Inventory inventory,
            boolean dnsNames,
            Consumer<Sighting> sightings,
            LongConsumer progress) {
        return read(sources, inventory, dnsNames, sightings, progress, ReplayLimits.DEFAULT);
    }

    static CaptureSummary read(
            List<CaptureSource> sources,
            Inventory inventory,
            boolean dnsNames,
            Consumer<Sighting> sightings,
            LongConsumer progress,
            ReplayLimits limits) {
        CaptureStats stats = new CaptureStats();
        CapturedHostnames hostnames = new CapturedHostnames(inventory);
        FlowTotals reporter = new FlowTotals(new ClientServerRoles(inventory), hostnames, sightings, stats);
        ConversationTracker tracker = new ConversationTracker(reporter, stats, limits);
        PacketDecoder decoder = new PacketDecoder(
                tracker::accept, dnsNames ? hostnames::read : (_, _) -> {}, new Fragments(limits.fragments(), stats));
        try (FrameMerger timeline = new FrameMerger(sources, stats)) {
            while (timeline.next() instanceof Frame frame) {
                stats.count(frame);
                if (decoder.decode(frame) instanceof SkipReason reason) {
                    stats.skip(reason, frame);
                }
                if (stats.packets() % PACKETS_PER_PROGRESS == 0) {
                    progress.accept(timeline.bytesRead());
                }
            }
        }
        tracker.finish();
        return stats.summary();
    }
}
