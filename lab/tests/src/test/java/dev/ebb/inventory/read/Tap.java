package dev.ebb.inventory.read;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** A loopback relay that can lose all traffic without closing anything, as a firewall that forgot a connection does. */
final class Tap implements AutoCloseable {
    private final InetAddress loopback = InetAddress.ofLiteral("127.0.0.1");
    private final ServerSocket listener = new ServerSocket(0, 64, loopback);
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();
    private final AtomicInteger accepted = new AtomicInteger();
    private volatile int deadUpTo;

    Tap(int target) throws IOException {
        Thread.startVirtualThread(() -> {
            try {
                while (true) {
                    Socket near = listener.accept();
                    Socket far = new Socket(loopback, target);
                    sockets.addAll(List.of(near, far));
                    int number = accepted.incrementAndGet();
                    Thread.startVirtualThread(() -> pump(near, far, number));
                    Thread.startVirtualThread(() -> pump(far, near, number));
                }
            } catch (IOException _) {
                // The tap was closed.
            }
        });
    }

    int port() {
        return listener.getLocalPort();
    }

    /** Silences every connection, and those to come. */
    void cut() {
        deadUpTo = Integer.MAX_VALUE;
    }

    /** Lets new connections work. The old ones stay dead. */
    void mend() {
        deadUpTo = accepted.get();
    }

    private void pump(Socket from, Socket to, int number) {
        try {
            byte[] buffer = new byte[1 << 14];
            for (int count = 0; count >= 0; count = from.getInputStream().read(buffer)) {
                if (number > deadUpTo) {
                    to.getOutputStream().write(buffer, 0, count);
                }
            }
            if (number > deadUpTo) {
                to.close();
            }
        } catch (IOException _) {
            // One end has gone.
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (Socket socket : sockets) {
            socket.close();
        }
    }
}
