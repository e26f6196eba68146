package dev.ebb.agent.capture.track;

import dev.ebb.agent.capture.file.CaptureStats;
import dev.ebb.agent.capture.packet.Packet;
import dev.ebb.agent.dns.DnsLookup;
import dev.ebb.agent.dns.Hostnames;
import dev.ebb.agent.flow.Flow;
import dev.ebb.common.Address;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Pod;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.stream.Stream;

/** The names that a capture's clients have looked up. A client is known by its pod, or else by its address. */
public final class CapturedHostnames {
    /** Stands for all clients that are no pod: nothing tells that an IPv4 address and an IPv6 one are the same host's. */
    private static final String ANY_HOST = "";

    private final Inventory inventory;
    private final Hostnames hostnames = new Hostnames();
    private boolean empty = true;

    public CapturedHostnames(Inventory inventory) {
        this.inventory = inventory;
    }

    public void read(Packet answer, ByteBuffer payload) {
        Instant time = CaptureStats.instant(answer.time);
        for (DnsLookup lookup : DnsLookup.in(payload, answer.ends.tcp)) {
            empty = false;
            askers(answer.ends.destination().address(), time).forEach(asker -> hostnames.add(asker, lookup, time));
        }
    }

    /** Empty if there is none. */
    String nameOf(Flow flow, Instant time) {
        return empty
                ? ""
                : askers(flow.client(), time)
                        .map(asker -> hostnames.nameOf(asker, flow.server(), time))
                        .filter(name -> !name.isEmpty())
                        .findFirst()
                        .orElse("");
    }

    private Stream<String> askers(Address client, Instant time) {
        return inventory.podAt(client, time) instanceof Pod pod
                ? Stream.of(pod.uid())
                : Stream.of(client.toString(), ANY_HOST);
    }
}
