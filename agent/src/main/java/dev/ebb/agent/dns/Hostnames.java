package dev.ebb.agent.dns;

import dev.ebb.common.Address;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.SequencedMap;

/**
 * The name under which each client last looked up an address. Programs keep an address long after its answer's time to live, so a name
 * goes only to make room: then the client that has the most loses the one that it has not used for longest.
 */
public final class Hostnames {
    public static final int MAX_ADDRESSES = 20_000;

    /** {@code before} is the name that the address had until {@code since}. */
    private record Named(String name, Instant since, String before) {}

    private final Map<String, SequencedMap<Address, Named>> byClient = new HashMap<>();
    private final int limit;
    private int size;

    public Hostnames() {
        this(MAX_ADDRESSES);
    }

    Hostnames(int limit) {
        this.limit = limit;
    }

    public void add(String client, DnsLookup lookup, Instant time) {
        var names = byClient.computeIfAbsent(client, _ -> new LinkedHashMap<>(4, 0.75f, true));
        size -= names.size();
        for (Address address : lookup.addresses()) {
            names.merge(
                    address,
                    new Named(lookup.name(), time, lookup.name()),
                    (old, next) -> old.name.equals(next.name) ? old : new Named(next.name, time, old.name));
        }
        size += names.size();
        if (size > limit) {
            shrink();
        }
    }

    /** Empty if there is none. */
    public String nameOf(String client, Address address, Instant time) {
        if (byClient.get(client) instanceof Map<Address, Named> names && names.get(address) instanceof Named named) {
            return time.isBefore(named.since) ? named.before : named.name;
        }
        return "";
    }

    // A sixteenth at once, so that the search for the largest is rare.
    private void shrink() {
        Queue<SequencedMap<Address, Named>> largest =
                new PriorityQueue<>(Comparator.comparingInt(names -> -names.size()));
        largest.addAll(byClient.values());
        for (; size > limit - limit / 16; size--) {
            var names = largest.remove();
            names.pollFirstEntry();
            largest.add(names);
        }
        byClient.values().removeIf(Map::isEmpty);
    }
}
