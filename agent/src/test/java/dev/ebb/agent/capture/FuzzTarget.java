package dev.ebb.agent.capture;

import static dev.ebb.agent.capture.Traffic.tap;

import dev.ebb.agent.capture.file.CaptureSummary;
import dev.ebb.agent.capture.file.ReplayLimits;
import dev.ebb.agent.flow.Sighting;
import dev.ebb.inventory.Inventory;
import dev.ebb.wire.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** What must hold for any bytes at all. {@code scripts/fuzz} hands this to Jazzer. */
public final class FuzzTarget {
    /** Small, so that short inputs fill the tables. */
    private static final ReplayLimits LIMITS = new ReplayLimits(4, 8, 2, 4);

    private FuzzTarget() {}

    public static void fuzzerTestOneInput(byte[] file) {
        check(file);
        check(file, file); // as two nodes' captures
    }

    private static void check(byte[]... files) {
        Replayed replayed;
        try {
            replayed = Replayed.of(Inventory.fixed(), LIMITS, files);
        } catch (Failure refusal) {
            require(refusal.getMessage().lines().count() == 1, refusal);
            return;
        }
        CaptureSummary summary = replayed.summary();
        long connections = 0;
        for (Sighting sighting : replayed.sightings()) {
            require(!sighting.change().anyNegative(), sighting);
            require(!sighting.first().isBefore(summary.first()), sighting);
            Instant last = Objects.requireNonNullElse(sighting.last(), sighting.first());
            require(!sighting.first().isAfter(last) && !last.isAfter(summary.last()), sighting);
            connections += sighting.change().connections() + sighting.change().failed();
        }
        require(connections <= summary.packets(), summary);
    }

    private static void require(boolean holds, Object evidence) {
        if (!holds) {
            throw new AssertionError(evidence);
        }
    }

    /** Short valid captures, in which every container, link type and tunnel occurs. */
    static List<byte[]> seeds() {
        List<byte[]> seeds = new ArrayList<>();
        for (int i = 0; i < 2 * Container.values().length; i++) {
            Traffic traffic = new Traffic(i);
            traffic.encoding = i % 3 == 0 ? ip -> ip.fragments(40, 7) : ip -> List.of(ip.withExtensionHeaders());
            Traffic.Talk talk = i % 2 == 0
                    ? traffic.through(tap("10.0.0.1:40000", "10.0.0.9:80", 0), tap("10.0.0.3:999", "10.0.0.2:81", 1))
                    : traffic.through(tap("[fd::1]:40000", "[fd::9]:80", 0), tap("[fd::1]:40000", "[fd::2]:81", 0));
            talk.connect().request(30).fin(false).datagram(true, 40).datagram(false, 1);
            Tunnel tunnel = pick(Tunnel.values(), i);
            traffic.packets.replaceAll(packet -> packet.with(tunnel.wrap(packet.packet())));
            seeds.add(pick(Container.values(), i / 2).write(traffic.packets, pick(Link.values(), i * 3)));
        }
        return seeds;
    }

    private static <T> T pick(T[] choices, int number) {
        return choices[number % choices.length];
    }

    /** Writes the seeds into a folder. */
    public static void main(String[] arguments) throws IOException {
        int number = 0;
        for (byte[] seed : seeds()) {
            Files.write(Path.of(arguments[0], "seed-" + number++), seed);
        }
    }
}
