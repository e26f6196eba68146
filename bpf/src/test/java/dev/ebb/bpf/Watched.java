package dev.ebb.bpf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ebb.testbed.Testbed;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.awaitility.core.ThrowingRunnable;

/** A probe on a testbed, and the totals of all that it has handed over. */
final class Watched implements AutoCloseable {
    record Totals(long connections, long failed, long open, long toServer, long toClient) {
        Totals plus(Totals other) {
            return new Totals(
                    connections + other.connections,
                    failed + other.failed,
                    open + other.open,
                    toServer + other.toServer,
                    toClient + other.toClient);
        }
    }

    final Probe probe;
    final Map<EdgeKey, Long> lastSeen = new HashMap<>();
    private final Map<String, Totals> totals = new TreeMap<>();
    private long skippedNanos;

    Watched(Testbed testbed) {
        this(testbed, Probe.DEFAULT_MAX_EDGES);
    }

    Watched(Testbed testbed, int maxEdges) {
        this(testbed.cgroup(), maxEdges);
    }

    Watched(Path cgroup, int maxEdges) {
        probe = Probe.attach(cgroup, new Probe.Settings(maxEdges, false));
    }

    /** The totals by a name such as {@code server tcp 10.77.0.2>10.77.0.3:80}. */
    Map<String, Totals> poll() {
        probe.poll(System.nanoTime() + skippedNanos, change -> {
            totals.merge(
                    name(change.key()),
                    new Totals(
                            change.connections(),
                            change.failed(),
                            change.open(),
                            change.bytesToServer(),
                            change.bytesToClient()),
                    Totals::plus);
            lastSeen.put(change.key(), change.lastSeenNanos());
        });
        return totals;
    }

    /** Polls as if this much more time had gone by. */
    void pollAfter(Duration time) {
        skippedNanos += time.toNanos();
        poll();
    }

    /** Retires what has not changed between two polls, and leaves it its real time to drain. */
    void retireNow() {
        pollAfter(Duration.ofHours(-1));
        pollAfter(Duration.ofHours(1));
    }

    /** Waits until the probe has counted this, and nothing else. */
    void awaitExactly(Map<String, Totals> expected) {
        until(() -> assertThat(poll()).isEqualTo(new TreeMap<>(expected)));
    }

    static void until(ThrowingRunnable assertion) {
        await().pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .atMost(Duration.ofSeconds(20))
                .untilAsserted(assertion);
    }

    /** What both ends of an edge should count. */
    static Map<String, Totals> bothSides(
            String protocol, InetAddress client, InetAddress server, int port, Totals totals) {
        return Map.of(
                name("client", protocol, client, server, port),
                totals,
                name("server", protocol, client, server, port),
                totals);
    }

    static String name(String side, String protocol, InetAddress client, InetAddress server, int port) {
        return side + " " + protocol + " " + client.getHostAddress() + ">" + server.getHostAddress() + ":" + port;
    }

    private static String name(EdgeKey key) {
        return name(
                key.clientPort() != 0 ? "doubt" : key.serverSide() ? "server" : "client",
                key.tcp() ? "tcp" : "udp",
                address(key.clientHigh(), key.clientLow()),
                address(key.serverHigh(), key.serverLow()),
                key.port());
    }

    static InetAddress address(long high, long low) {
        try {
            return InetAddress.getByAddress(
                    ByteBuffer.allocate(16).putLong(high).putLong(low).array());
        } catch (UnknownHostException e) {
            throw new AssertionError(e);
        }
    }

    @Override
    public void close() {
        probe.close();
    }
}
