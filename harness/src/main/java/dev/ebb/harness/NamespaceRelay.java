package dev.ebb.harness;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;

/** A loopback port that leads into a network namespace: each connection is piped through its own run of a command. */
public final class NamespaceRelay implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 128, InetAddress.ofLiteral("127.0.0.1"));
    private final List<String> command;

    public NamespaceRelay(List<String> command) throws IOException {
        this.command = command;
        Thread.ofPlatform().daemon().start(this::accept);
    }

    public int port() {
        return listener.getLocalPort();
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }

    private void accept() {
        try {
            while (true) {
                Socket socket = listener.accept();
                socket.setTcpNoDelay(true);
                Process process = new ProcessBuilder(command)
                        .redirectError(ProcessBuilder.Redirect.DISCARD)
                        .start();
                pump(socket.getInputStream(), process.getOutputStream(), process);
                pump(process.getInputStream(), socket.getOutputStream(), process);
            }
        } catch (IOException e) {
            if (!listener.isClosed()) {
                System.err.println("The relay into the lab has stopped: " + e);
            }
        }
    }

    private static void pump(InputStream from, OutputStream to, Process process) {
        Thread.ofPlatform().daemon().start(() -> {
            try (to) {
                byte[] buffer = new byte[16 * 1024];
                for (int length = from.read(buffer); length >= 0; length = from.read(buffer)) {
                    to.write(buffer, 0, length);
                    to.flush();
                }
            } catch (IOException _) {
                // One end has gone, and closing tells the other.
            } finally {
                // Through the handle, which leaves what the process has written there to be read.
                process.toHandle().destroy();
            }
        });
    }
}
