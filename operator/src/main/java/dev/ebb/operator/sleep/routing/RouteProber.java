package dev.ebb.operator.sleep.routing;

import com.google.common.collect.Comparators;
import dev.ebb.api.rule.RuleStatus;
import dev.ebb.operator.snapshot.ServiceView;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;

/** Calls a Service, and sends nothing, until the waker says that one of the calls has reached it. */
public final class RouteProber implements AutoCloseable {
    private static final int CONNECT_MILLIS = 500;
    private static final Duration FIRST_WAIT = Duration.ofMillis(50);
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(1);

    private final Thread thread;

    public RouteProber(InetSocketAddress service) {
        thread = Thread.ofVirtual().name("route-probes").start(() -> run(service));
    }

    /** Whether a call to this route can choose the waker, and be told from a user's. */
    static boolean canTry(RuleStatus.Route route, ServiceView service) {
        return route.protocol().equals("TCP") && !service.isHeadless() && !service.sticky();
    }

    private static void run(InetSocketAddress service) {
        try {
            // Most calls reach the workload's own pods, so they are few at first, and fewer later.
            for (int routeProbes = 1; ; routeProbes++) {
                Thread.sleep(Comparators.min(FIRST_WAIT.multipliedBy(1 + routeProbes / 10), LONGEST_WAIT));
                try (Socket socket = new Socket()) {
                    socket.connect(service, CONNECT_MILLIS);
                } catch (IOException _) {
                    // A NetworkPolicy may keep the controller from those pods.
                }
            }
        } catch (InterruptedException _) {
            // It was seen, or is no longer wanted.
        }
    }

    @Override
    public void close() {
        thread.interrupt();
    }
}
