package dev.ebb.agent.capture;

import dev.ebb.agent.capture.file.CaptureSource;
import dev.ebb.agent.capture.file.CaptureSummary;
import dev.ebb.agent.capture.file.ReplayLimits;
import dev.ebb.agent.flow.Flow;
import dev.ebb.agent.flow.Sighting;
import dev.ebb.common.Counts;
import dev.ebb.inventory.Inventory;
import java.io.ByteArrayInputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;

/** All that reading a capture gave. */
record Replayed(List<Sighting> sightings, CaptureSummary summary) {
    static Replayed of(byte[]... files) {
        return of(Inventory.fixed(), ReplayLimits.DEFAULT, files);
    }

    static Replayed of(Inventory inventory, ReplayLimits limits, byte[]... files) {
        List<CaptureSource> sources = Arrays.stream(files)
                .map(file ->
                        new CaptureSource("a.pcap", OptionalLong.of(file.length), () -> new ByteArrayInputStream(file)))
                .toList();
        return of(inventory, limits, sources);
    }

    static Replayed of(Inventory inventory, ReplayLimits limits, List<CaptureSource> sources) {
        List<Sighting> sightings = new ArrayList<>();
        return new Replayed(sightings, Capture.read(sources, inventory, true, sightings::add, _ -> {}, limits));
    }

    /** Totals by a name such as "TCP 10.0.0.1 > 10.0.0.2:8080 via 10.96.0.1:80 kubelet". */
    Map<String, Counts> edges() {
        Map<String, Counts> edges = new TreeMap<>();
        sightings.forEach(each -> edges.merge(name(each.flow()), each.change(), Counts::plus));
        return edges;
    }

    Instant lastSeen() {
        return sightings.stream()
                .map(Sighting::last)
                .max(Comparator.naturalOrder())
                .orElseThrow();
    }

    List<String> losses() {
        return summary.losses().stream().map(CaptureSummary.Loss::detail).toList();
    }

    private static String name(Flow flow) {
        return flow.protocol() + " " + flow.client() + " > " + flow.server() + ":" + flow.port()
                + (flow.dialled() instanceof Flow.Dialled via ? " via " + via.address() + ":" + via.port() : "")
                + (flow.kubelet() ? " kubelet" : "");
    }
}
