package dev.ebb.agent.capture;

/** An IP packet as one interface saw it. Its time is in nanoseconds. */
@SuppressWarnings("ArrayRecordComponent") // never compared
record Tapped(long time, int device, boolean outgoing, byte[] packet) {
    Tapped with(byte[] other) {
        return new Tapped(time, device, outgoing, other);
    }

    Tapped later(long nanos) {
        return new Tapped(time + nanos, device, outgoing, packet);
    }
}
