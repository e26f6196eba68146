package dev.ebb.waker;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ebb.common.Printable;
import dev.ebb.daemon.HeapKeeper;
import dev.ebb.daemon.HostAndPorts;
import dev.ebb.daemon.StopSignal;
import dev.ebb.wire.Failure;
import java.io.PrintWriter;
import java.net.InetSocketAddress;
import java.time.Duration;

/** Runs a waker until a signal has come and it has drained. */
public final class WakerDaemon {
    public static final String DEFAULT_ADDRESS = "0.0.0.0:7448";

    /** Time for routes to move to another waker, and for the last requests to be answered. */
    private static final Duration GRACE = Duration.ofSeconds(25);

    /** Within its pod's grace period, and longer than a caller is held by default. */
    private static final Duration LIMIT = Duration.ofSeconds(320);

    private WakerDaemon() {}

    /** {@code ebb waker} with all its options in variables, as in a pod. It saves the memory that the parser takes. */
    static void main() {
        PrintWriter err = new PrintWriter(System.err, true, UTF_8);
        String listen = variable("EBB_LISTEN");
        InetSocketAddress address;
        try {
            address = address(listen.isEmpty() ? DEFAULT_ADDRESS : listen);
        } catch (IllegalArgumentException e) {
            err.println("ebb: EBB_LISTEN: " + Printable.printable(String.valueOf(e.getMessage())));
            StopSignal.exit(2);
            return;
        }
        try {
            run(address, variable("EBB_AUTHORITIES"), variable("EBB_CONTROLLER_NAME"), variable("EBB_NAMESPACE"), err);
            StopSignal.exit(0);
        } catch (Failure e) {
            err.println("ebb: " + Printable.printable(String.valueOf(e.getMessage())));
            StopSignal.exit(1);
        }
    }

    private static String variable(String name) {
        return System.getenv().getOrDefault(name, "");
    }

    public static InetSocketAddress address(String text) {
        return HostAndPorts.parse(text, 7448);
    }

    public static void run(
            InetSocketAddress address, String authorities, String controllerName, String namespace, PrintWriter err) {
        StopSignal stop = StopSignal.onSignal(LIMIT.plusSeconds(2));
        try (Waker waker = new Waker(HostAndPorts.resolve(address), authorities, controllerName, namespace)) {
            err.println("listening on " + HostAndPorts.text(address.getHostString(), waker.port()));
            HeapKeeper heap = new HeapKeeper(2);
            while (!stop.await(Duration.ofMillis(500))) {
                waker.check();
                heap.step();
            }
            waker.drain(GRACE, LIMIT);
        }
    }
}
