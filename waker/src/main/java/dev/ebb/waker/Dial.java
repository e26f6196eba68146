package dev.ebb.waker;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.nio.channels.UnsupportedAddressTypeException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One try at connecting to a backend, in its turn. Unless it is cancelled, one of its two actions runs, once, and later. */
final class Dial {
    private final Loop loop;
    private final Turnstile turnstile;
    private final InetSocketAddress backend;
    private final int timeoutMillis;
    private final int bufferBytes;
    private final Consumer<SocketChannel> connected;
    private final Loop.Timer timeout;
    private final Loop.Timer failure;
    private @Nullable SocketChannel channel;
    private long deadline;
    private long sentAt;
    private int patienceMillis;

    Dial(
            Desk desk,
            InetSocketAddress backend,
            int timeoutMillis,
            int bufferBytes,
            Consumer<SocketChannel> connected,
            Runnable failed) {
        this.loop = desk.loop();
        this.turnstile = desk.turnstile();
        this.backend = backend;
        this.timeoutMillis = timeoutMillis;
        this.bufferBytes = bufferBytes;
        this.connected = connected;
        timeout = loop.timer(this::timedOut);
        failure = loop.timer(failed);
    }

    void begin() {
        turnstile.join(backend, this);
    }

    /** Unless {@code patience} is 0, it sends a new SYN after that long, sooner than the kernel would. */
    void go(int patience) {
        deadline = loop.now() + timeoutMillis;
        patienceMillis = patience == 0 ? timeoutMillis : patience;
        connect();
    }

    private void connect() {
        sentAt = loop.now();
        timeout.at(Math.min(deadline, sentAt + patienceMillis));
        try {
            SocketChannel opened = SocketChannel.open();
            channel = opened;
            Sockets.prepare(opened, bufferBytes);
            opened.setOption(StandardSocketOptions.SO_RCVBUF, bufferBytes);
            loop.watch(opened, opened.connect(backend) ? SelectionKey.OP_WRITE : SelectionKey.OP_CONNECT, this::finish);
        } catch (IOException | UnsupportedAddressTypeException _) {
            turnstile.failed(backend);
        }
    }

    private void timedOut() {
        // The waker itself may have been too busy to notice.
        if (finish()) {
            return;
        }
        if (loop.now() >= deadline) {
            turnstile.failed(backend);
        } else {
            hangUp();
            patienceMillis *= 2;
            connect();
        }
    }

    /** Says whether the try is over, for better or worse. */
    private boolean finish() {
        SocketChannel opened = channel;
        try {
            if (opened == null || !opened.finishConnect()) {
                return false;
            }
        } catch (IOException _) {
            turnstile.failed(backend);
            return true;
        }
        timeout.cancel();
        turnstile.passed(backend, this, loop.now() - sentAt);
        connected.accept(opened);
        return true;
    }

    void fail() {
        hangUp();
        failure.in(0);
    }

    void cancel() {
        hangUp();
        failure.cancel();
        turnstile.leave(backend, this);
    }

    private void hangUp() {
        timeout.cancel();
        if (channel != null) {
            Sockets.close(channel);
            channel = null;
        }
    }
}
