package dev.ebb.agent.capture;

import dev.ebb.inventory.Address;
import org.jspecify.annotations.Nullable;

/**
 * A protocol with two addresses and ports. It equals its own reverse, so that a reply finds the same table entry.
 * It is mutable so that looking a packet up allocates nothing; one that is a key is never changed.
 */
final class Ends {
    boolean tcp;
    long sourceHigh;
    long sourceLow;
    int sourcePort;
    long destinationHigh;
    long destinationLow;
    int destinationPort;

    record End(Address address, int port) {}

    /** Spreads two numbers over all 64 bits. */
    static long mix(long a, long b) {
        long bits = (a * 0x9e3779b97f4a7c15L + b) * 0xbf58476d1ce4e5b9L;
        bits = (bits ^ (bits >>> 32)) * 0x94d049bb133111ebL;
        return bits ^ (bits >>> 29);
    }

    void set(Ends other) {
        tcp = other.tcp;
        sourceHigh = other.sourceHigh;
        sourceLow = other.sourceLow;
        sourcePort = other.sourcePort;
        destinationHigh = other.destinationHigh;
        destinationLow = other.destinationLow;
        destinationPort = other.destinationPort;
    }

    End source() {
        return new End(new Address(sourceHigh, sourceLow), sourcePort);
    }

    End destination() {
        return new End(new Address(destinationHigh, destinationLow), destinationPort);
    }

    boolean hasSourceOf(Ends other) {
        return sourcePort == other.sourcePort && sourceLow == other.sourceLow && sourceHigh == other.sourceHigh;
    }

    private boolean hasDestinationOf(Ends other) {
        return destinationPort == other.destinationPort
                && destinationLow == other.destinationLow
                && destinationHigh == other.destinationHigh;
    }

    private boolean comesFromDestinationOf(Ends other) {
        return sourcePort == other.destinationPort
                && sourceLow == other.destinationLow
                && sourceHigh == other.destinationHigh;
    }

    @Override
    public boolean equals(@Nullable Object object) {
        return object instanceof Ends other
                && tcp == other.tcp
                && ((hasSourceOf(other) && hasDestinationOf(other))
                        || (comesFromDestinationOf(other) && other.comesFromDestinationOf(this)));
    }

    @Override
    public int hashCode() {
        return (int) (mix(sourceHigh * 31 + sourceLow, sourcePort)
                + mix(destinationHigh * 31 + destinationLow, destinationPort));
    }
}
