package dev.ebb.waker.io;

import java.io.Closeable;
import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.channels.SocketChannel;
import jdk.net.ExtendedSocketOptions;

/** How the waker's sockets are set up and ended. */
public final class SocketSetup {
    private SocketSetup() {}

    /** Makes it non-blocking, and has the kernel find a dead peer within a minute. */
    public static void prepare(SocketChannel channel, int bufferBytes) throws IOException {
        channel.configureBlocking(false);
        channel.setOption(StandardSocketOptions.TCP_NODELAY, true)
                .setOption(StandardSocketOptions.SO_SNDBUF, bufferBytes)
                .setOption(StandardSocketOptions.SO_KEEPALIVE, true)
                .setOption(ExtendedSocketOptions.TCP_KEEPIDLE, 30)
                .setOption(ExtendedSocketOptions.TCP_KEEPINTERVAL, 10)
                .setOption(ExtendedSocketOptions.TCP_KEEPCOUNT, 3);
    }

    /** Ends it so that the peer can't take the end for a complete answer. */
    public static void reset(SocketChannel channel) {
        try {
            channel.setOption(StandardSocketOptions.SO_LINGER, 0);
        } catch (IOException _) {
            // It has ended already.
        }
        close(channel);
    }

    public static void close(Closeable socket) {
        try {
            socket.close();
        } catch (IOException _) {
            // The descriptor is released all the same.
        }
    }
}
