package dev.ebb.bpf;

/**
 * What happened on an edge since the poll before. Times are on {@link System#nanoTime}'s clock, and may be two timer
 * ticks early.
 *
 * @param slot its place in the table, below {@link Probe#slots}
 * @param isFirst whether the slot has not told of this key since it last held another
 * @param open negative if more connections closed than opened
 * @param lastSeenNanos 0 if it has had no attempt and no payload, as on an older connection that is only kept alive
 * @param firstFingerprint what the other side also reads off the first connection or datagram, whatever NAT lies between; or 0
 */
public record EdgeChange(
        EdgeKey key,
        int slot,
        boolean isFirst,
        long connections,
        long failed,
        long open,
        long bytesToServer,
        long bytesToClient,
        long firstSeenNanos,
        long lastSeenNanos,
        long firstFingerprint,
        long lastFingerprint) {}
