package dev.ebb.waker;

import dev.ebb.waker.io.SelectorLoop;
import dev.ebb.waker.link.ControllerTrust;
import dev.ebb.waker.link.LinkPort;
import dev.ebb.waker.link.Mailbox;
import dev.ebb.waker.port.ConnectionBudget;
import dev.ebb.wire.Failure;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.time.Duration;

/** A running waker. It does nothing until a controller links to it and sends a plan. */
public final class Waker implements AutoCloseable {
    private static final Duration STEP = Duration.ofMillis(20);

    private final LinkPort links;
    private final EventLoop eventLoop;
    private final Thread linking;
    private final Thread serving;

    /**
     * Throws a {@link Failure} if it can't start.
     *
     * @param address where controllers connect; routes are served on the same host
     * @param authorities PEM certificates, one of which must have signed the controller's
     * @param controllerName the DNS name that the controller's certificate must bear
     * @param namespace its own; it takes no plan for another
     */
    public Waker(InetSocketAddress address, String authorities, String controllerName, String namespace) {
        this(address, authorities, controllerName, namespace, ConnectionBudget.Limits.DEFAULT);
    }

    Waker(
            InetSocketAddress address,
            String authorities,
            String controllerName,
            String namespace,
            ConnectionBudget.Limits limits) {
        ControllerTrust trust = new ControllerTrust(authorities, controllerName);
        SelectorLoop loop = null;
        try {
            loop = new SelectorLoop();
            Mailbox mailbox = new Mailbox(loop::wake);
            links = new LinkPort(address, trust, namespace, mailbox);
            eventLoop = new EventLoop(loop, mailbox, address.getAddress(), limits);
        } catch (IOException e) {
            if (loop != null) {
                loop.close();
            }
            throw new Failure(
                    "can't listen on port " + address.getPort() + " of " + address.getHostString() + ": "
                            + e.getMessage(),
                    e);
        }
        serving = Thread.ofPlatform().name("waker").daemon().start(this::serve);
        linking = Thread.ofPlatform().name("waker-links").daemon().start(links::run);
    }

    private void serve() {
        try {
            eventLoop.run();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            // A link must not vouch for a waker that serves nobody.
            links.close();
        }
    }

    /** The port for controllers. */
    public int port() {
        return links.port();
    }

    /** Throws a {@link Failure} if it has broken down. */
    public void check() {
        if (!serving.isAlive() || !linking.isAlive()) {
            throw new Failure("the waker has broken down: see the error above");
        }
    }

    /**
     * Goes on serving until the plan has no application and no caller is connected, or for {@code grace} after it has last
     * held a caller or lacked a successor, but for no longer than {@code limit}.
     */
    public void drain(Duration grace, Duration limit) {
        long began = System.nanoTime();
        long indispensable = began;
        while (eventLoop.isNeeded()
                && System.nanoTime() - indispensable < grace.toNanos()
                && System.nanoTime() - began < limit.toNanos()) {
            if (eventLoop.isIndispensable()) {
                indispensable = System.nanoTime();
            }
            if (awaitEnd(STEP)) {
                return;
            }
        }
    }

    /** Refuses what is held, and resets what is carried. */
    @Override
    public void close() {
        eventLoop.stop();
        awaitEnd(Duration.ofMillis(1500));
    }

    private boolean awaitEnd(Duration limit) {
        try {
            return serving.join(limit);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            return true;
        }
    }
}
