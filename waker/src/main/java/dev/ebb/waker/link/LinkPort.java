package dev.ebb.waker.link;

import dev.ebb.common.Throttle;
import dev.ebb.waker.io.SocketSetup;
import dev.ebb.waker.plan.Escaping;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Where controllers connect. Each that proves itself replaces the one before. */
public final class LinkPort implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(LinkPort.class);
    private static final int SILENCE_MILLIS = 10_000;

    private final ServerSocket listener = new ServerSocket();
    private final HandshakeLimiter handshakeLimiter = new HandshakeLimiter();
    private final Throttle warnings = new Throttle(Duration.ofSeconds(30));
    private final ControllerTrust trust;
    private final String namespace;
    private final Mailbox mailbox;

    public LinkPort(InetSocketAddress address, ControllerTrust trust, String namespace, Mailbox mailbox)
            throws IOException {
        this.namespace = namespace;
        this.trust = trust;
        this.mailbox = mailbox;
        try {
            listener.bind(address, 128);
            listener.setSoTimeout(1000);
        } catch (IOException e) {
            SocketSetup.close(listener);
            throw e;
        }
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** Returns once it is closed. */
    public void run() {
        while (!listener.isClosed()) {
            try {
                Socket socket = listener.accept();
                if (handshakeLimiter.enter(socket)) {
                    Thread.ofPlatform().name("waker-link").daemon().start(() -> serve(socket));
                } else {
                    SocketSetup.close(socket);
                }
            } catch (SocketTimeoutException _) {
                // Time to look for the overdue.
            } catch (IOException e) {
                if (!listener.isClosed()) {
                    warn("can't accept a link: " + Escaping.line(e.getMessage()));
                    LockSupport.parkNanos(100_000_000);
                }
            }
            handshakeLimiter.expelOverdue();
        }
        handshakeLimiter.expelAll();
    }

    private void serve(Socket socket) {
        String peer = socket.getInetAddress().getHostAddress();
        try {
            if (verify(socket, peer) instanceof ControllerLink link) {
                link.run(namespace, () -> {
                    log.info("linked to the controller at {}", peer);
                    return handshakeLimiter.approve(socket);
                });
            }
        } catch (IOException e) {
            if (!listener.isClosed()) {
                log.info("the link to {} has ended: {}", peer, Escaping.line(e.getMessage()));
            }
        } finally {
            handshakeLimiter.expel(socket);
        }
    }

    private @Nullable ControllerLink verify(Socket socket, String peer) {
        try {
            socket.setTcpNoDelay(true);
            socket.setSoTimeout(SILENCE_MILLIS);
            return new ControllerLink(socket, trust.verify(socket), mailbox);
        } catch (IOException e) {
            // A readiness probe connects and leaves, which is nothing to tell.
            for (Throwable cause = e; cause != null; cause = cause.getCause()) {
                if (cause instanceof CertificateException) {
                    warn("refused a link from " + peer + ", whose certificate is not the controller's: "
                            + Escaping.line(cause.getMessage()));
                    return null;
                }
            }
            log.debug("no link with {}: {}", peer, Escaping.line(e.getMessage()));
            return null;
        }
    }

    private synchronized void warn(String message) {
        if (warnings.allows(Instant.now())) {
            log.warn("{}", message);
        }
    }

    @Override
    public void close() {
        SocketSetup.close(listener);
        mailbox.close();
    }
}
