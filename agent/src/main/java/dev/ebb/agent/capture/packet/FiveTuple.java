package dev.ebb.agent.capture.packet;

import dev.ebb.common.Address;
import org.jspecify.annotations.Nullable;

/**
 * A protocol with two addresses and ports. It equals its own reverse, so that a reply finds the same table entry.
 * It is mutable so that looking a packet up allocates nothing; one that is a key is never changed.
 */
public final class FiveTuple {
    public boolean tcp;
    long sourceHigh;
    long sourceLow;
    int sourcePort;
    long destinationHigh;
    long destinationLow;
    int destinationPort;

    public record End(Address address, int port) {}

    /** Spreads two numbers over all 64 bits. */
    public static long mix(long a, long b) {
        long bits = (a * 0x9e3779b97f4a7c15L + b) * 0xbf58476d1ce4e5b9L;
        bits = (bits ^ (bits >>> 32)) * 0x94d049bb133111ebL;
        return bits ^ (bits >>> 29);
    }

    public void set(FiveTuple other) {
        tcp = other.tcp;
        sourceHigh = other.sourceHigh;
        sourceLow = other.sourceLow;
        sourcePort = other.sourcePort;
        destinationHigh = other.destinationHigh;
        destinationLow = other.destinationLow;
        destinationPort = other.destinationPort;
    }

    public End source() {
        return new End(new Address(sourceHigh, sourceLow), sourcePort);
    }

    public End destination() {
        return new End(new Address(destinationHigh, destinationLow), destinationPort);
    }

    public boolean hasSourceOf(FiveTuple other) {
        return sourcePort == other.sourcePort && sourceLow == other.sourceLow && sourceHigh == other.sourceHigh;
    }

    private boolean hasDestinationOf(FiveTuple other) {
        return destinationPort == other.destinationPort
                && destinationLow == other.destinationLow
                && destinationHigh == other.destinationHigh;
    }

    private boolean comesFromDestinationOf(FiveTuple other) {
        return sourcePort == other.destinationPort
                && sourceLow == other.destinationLow
                && sourceHigh == other.destinationHigh;
    }

    @Override
    public boolean equals(@Nullable Object object) {
        return object instanceof FiveTuple other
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
