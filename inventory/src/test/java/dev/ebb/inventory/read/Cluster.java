package dev.ebb.inventory.read;

import dev.ebb.common.Address;
import dev.ebb.common.Peers;
import dev.ebb.inventory.Destination;
import dev.ebb.inventory.Inventory;
import dev.ebb.kube.ObjectReference;
import dev.ebb.kube.json.ManifestStream;
import dev.ebb.v1.Protocol;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/** An inventory that is told of objects as a watch would tell it, at times that are given as minutes and seconds. */
final class Cluster {
    final Inventory inventory = Inventory.live();
    private final Map<String, ObjectReference> owners = new HashMap<>();

    /** How far the API server's clock is behind. */
    Duration behind = Duration.ZERO;

    static Instant at(String time) {
        return Instant.parse("2026-01-05T10:" + time + "Z");
    }

    /** In the YAML, {@code @01:30} is a time. */
    Cluster sees(String time, String yaml) {
        String text = yaml.replaceAll("@(\\d\\d:\\d\\d)", "'2026-01-05T10:$1Z'");
        try {
            ManifestStream.read(new BufferedReader(new StringReader(text)), object -> {
                InventoryEntry entry = InventoryEntry.read(object, at(time), at(time).minus(behind));
                owners.put(entry.key(), entry.owner());
                entry.addTo(inventory, reference -> owners.get(reference.key()));
            });
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return this;
    }

    String holder(String address, String time) {
        return Peers.text(inventory.holder(Address.parse(address), at(time)));
    }

    Destination target(String address, int port, Protocol protocol) {
        return inventory.target(Address.parse(address), port, protocol, at("30:00"));
    }

    /** Where a TCP call leads: {@code default/web:8080 via web:80}. */
    String call(String address, int port) {
        Destination target = target(address, port, Protocol.TCP);
        return Peers.text(target.peer()) + ":" + target.port()
                + (target.via() == null
                        ? ""
                        : " via " + target.via().getName() + ":" + target.via().getPort());
    }
}
