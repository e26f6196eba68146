package dev.ebb.waker.tcp;

import dev.ebb.waker.io.SelectorLoop;
import dev.ebb.waker.io.SocketSetup;
import dev.ebb.waker.port.DialQueue;
import dev.ebb.waker.port.PortContext;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.nio.channels.UnsupportedAddressTypeException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One try at connecting to a backend, in its turn. Unless it is cancelled, one of its two actions runs, once, and later. */
public final class BackendDial implements DialQueue.Dial {
    private final SelectorLoop loop;
    private final DialQueue dialQueue;
    private final InetSocketAddress backend;
    private final int timeoutMillis;
    private final int bufferBytes;
    private final Consumer<SocketChannel> connected;
    private final SelectorLoop.Timer timeout;
    private final SelectorLoop.Timer failure;
    private @Nullable SocketChannel channel;
    private long deadline;
    private long sentAt;
    private int resendMillis;

    BackendDial(
            PortContext context,
            InetSocketAddress backend,
            int timeoutMillis,
            int bufferBytes,
            Consumer<SocketChannel> connected,
            Runnable failed) {
        this.loop = context.loop();
        this.dialQueue = context.dialQueue();
        this.backend = backend;
        this.timeoutMillis = timeoutMillis;
        this.bufferBytes = bufferBytes;
        this.connected = connected;
        timeout = loop.timer(this::timedOut);
        failure = loop.timer(failed);
    }

    void begin() {
        dialQueue.join(backend, this);
    }

    @Override
    public void go(int resendAfter) {
        deadline = loop.now() + timeoutMillis;
        resendMillis = resendAfter == 0 ? timeoutMillis : resendAfter;
        connect();
    }

    private void connect() {
        sentAt = loop.now();
        timeout.at(Math.min(deadline, sentAt + resendMillis));
        try {
            SocketChannel opened = SocketChannel.open();
            channel = opened;
            SocketSetup.prepare(opened, bufferBytes);
            opened.setOption(StandardSocketOptions.SO_RCVBUF, bufferBytes);
            loop.watch(opened, opened.connect(backend) ? SelectionKey.OP_WRITE : SelectionKey.OP_CONNECT, this::finish);
        } catch (IOException | UnsupportedAddressTypeException _) {
            dialQueue.failed(backend);
        }
    }

    private void timedOut() {
        // The waker itself may have been too busy to notice.
        if (finish()) {
            return;
        }
        if (loop.now() >= deadline) {
            dialQueue.failed(backend);
        } else {
            hangUp();
            resendMillis *= 2;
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
            dialQueue.failed(backend);
            return true;
        }
        timeout.cancel();
        dialQueue.passed(backend, this, loop.now() - sentAt);
        connected.accept(opened);
        return true;
    }

    @Override
    public void fail() {
        hangUp();
        failure.in(0);
    }

    void cancel() {
        hangUp();
        failure.cancel();
        dialQueue.leave(backend, this);
    }

    private void hangUp() {
        timeout.cancel();
        if (channel != null) {
            SocketSetup.close(channel);
            channel = null;
        }
    }
}
