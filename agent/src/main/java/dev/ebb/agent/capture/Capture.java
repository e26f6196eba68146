package dev.ebb.agent.capture;

import dev.ebb.agent.Sighting;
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
     * @param progress is told now and then how many bytes of the sources have been read
     * @throws dev.ebb.wire.Failure if a source can't be read or is no capture, before any sighting is made
     */
    public static Summary read(
            List<Source> sources, Inventory inventory, Consumer<Sighting> sightings, LongConsumer progress) {
        return read(sources, inventory, sightings, progress, Limits.DEFAULT);
    }

    static Summary read(
            List<Source> sources,
            Inventory inventory,
            Consumer<Sighting> sightings,
            LongConsumer progress,
            Limits limits) {
        Ledger ledger = new Ledger();
        Reporter reporter =
                new Reporter(new Roles(inventory), new Folding(inventory, limits.flows(), ledger), sightings, ledger);
        Tracker tracker = new Tracker(reporter, ledger, limits);
        Decoder decoder = new Decoder(tracker::accept, new Fragments(limits.fragments(), ledger));
        try (Timeline timeline = new Timeline(sources, ledger)) {
            while (timeline.next() instanceof Frame frame) {
                ledger.count(frame);
                if (decoder.decode(frame) instanceof Skip reason) {
                    ledger.skip(reason, frame);
                }
                if (ledger.packets() % PACKETS_PER_PROGRESS == 0) {
                    progress.accept(timeline.bytesRead());
                }
            }
        }
        tracker.finish();
        return ledger.summary();
    }
}
