package dev.ebb.controller.rules;

import com.google.common.collect.Comparators;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Calls a Service, and sends nothing, until the waker says that one of the calls has reached it. */
final class Knocks implements AutoCloseable {
    private static final int CONNECT_MILLIS = 500;
    private static final Duration FIRST_WAIT = Duration.ofMillis(50);
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(1);

    private final Thread thread;

    Knocks(InetSocketAddress service) {
        thread = Thread.ofVirtual().name("knocks").start(() -> run(service));
    }

    /** The one port of a Service to call. Null where a call can't choose the waker, or can't be told from a user's. */
    static Status.@Nullable Route route(Rule rule, Exposure service) {
        return rule.status().routes().stream()
                .filter(route -> route.service().equals(service.name())
                        && route.protocol().equals("TCP"))
                .filter(_ -> !service.isHeadless() && !service.sticky())
                .findFirst()
                .orElse(null);
    }

    private static void run(InetSocketAddress service) {
        try {
            // Most calls reach the workload's own pods, so they are few at first, and fewer later.
            for (int knocks = 1; ; knocks++) {
                Thread.sleep(Comparators.min(FIRST_WAIT.multipliedBy(1 + knocks / 10), LONGEST_WAIT));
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
