package dev.ebb.waker;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.nio.channels.UnsupportedAddressTypeException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One try at connecting to a backend. Unless it is cancelled, one of its two actions runs, once. */
final class Dial {
    private final Loop loop;
    private final Consumer<SocketChannel> connected;
    private final Loop.Timer failure;
    private @Nullable SocketChannel channel;

    Dial(Loop loop, Consumer<SocketChannel> connected, Runnable failed) {
        this.loop = loop;
        this.connected = connected;
        failure = loop.timer(() -> {
            // The waker itself may have been too busy to notice.
            if (!finish()) {
                cancel();
                failed.run();
            }
        });
    }

    void begin(InetSocketAddress backend, int timeoutMillis, int bufferBytes) {
        failure.in(timeoutMillis);
        try {
            SocketChannel opened = SocketChannel.open();
            channel = opened;
            Sockets.prepare(opened, bufferBytes);
            opened.setOption(StandardSocketOptions.SO_RCVBUF, bufferBytes);
            loop.watch(opened, opened.connect(backend) ? SelectionKey.OP_WRITE : SelectionKey.OP_CONNECT, this::finish);
        } catch (IOException | UnsupportedAddressTypeException _) {
            fail();
        }
    }

    private boolean finish() {
        SocketChannel opened = channel;
        try {
            if (opened == null || !opened.finishConnect()) {
                return false;
            }
        } catch (IOException _) {
            fail();
            return false;
        }
        failure.cancel();
        connected.accept(opened);
        return true;
    }

    private void fail() {
        cancel();
        failure.in(0);
    }

    void cancel() {
        failure.cancel();
        if (channel != null) {
            Sockets.close(channel);
            channel = null;
        }
    }
}
