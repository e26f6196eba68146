package dev.ebb.common;

/** What is counted on an edge: running totals, or a change in them, in which {@code open} may be negative. */
public record Counts(long connections, long failed, long open, long bytesToServer, long bytesToClient) {
    public static final Counts ZERO = new Counts(0, 0, 0, 0, 0);

    public Counts plus(Counts other) {
        return new Counts(
                connections + other.connections,
                failed + other.failed,
                open + other.open,
                bytesToServer + other.bytesToServer,
                bytesToClient + other.bytesToClient);
    }

    public Counts minus(Counts other) {
        return new Counts(
                connections - other.connections,
                failed - other.failed,
                open - other.open,
                bytesToServer - other.bytesToServer,
                bytesToClient - other.bytesToClient);
    }

    /** The lesser of each count. */
    public Counts min(Counts other) {
        return new Counts(
                Math.min(connections, other.connections),
                Math.min(failed, other.failed),
                Math.min(open, other.open),
                Math.min(bytesToServer, other.bytesToServer),
                Math.min(bytesToClient, other.bytesToClient));
    }

    /** With client and server changed round. */
    public Counts reversed() {
        return new Counts(connections, failed, open, bytesToClient, bytesToServer);
    }

    public Counts withOpen(long open) {
        return new Counts(connections, failed, open, bytesToServer, bytesToClient);
    }

    public Counts withFailed(long failed) {
        return new Counts(connections, failed, open, bytesToServer, bytesToClient);
    }

    public boolean anyNegative() {
        return (connections | failed | open | bytesToServer | bytesToClient) < 0;
    }
}
