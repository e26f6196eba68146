package dev.ebb.kube;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;

/** An HTTP proxy on loopback that leads each CONNECT to one server, and keeps its head. */
final class Tunnel implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
    private final List<String> requests = new CopyOnWriteArrayList<>();
    private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();

    Tunnel(InetSocketAddress server) throws IOException {
        start(() -> {
            while (true) {
                Socket client = listener.accept();
                start(() -> relay(client, server));
            }
        });
    }

    private void start(Callable<?> work) {
        var _ = threads.submit(work);
    }

    private long relay(Socket client, InetSocketAddress server) throws IOException {
        try (client;
                Socket upstream = new Socket(server.getAddress(), server.getPort())) {
            requests.add(new BufferedReader(new InputStreamReader(client.getInputStream(), US_ASCII))
                    .lines()
                    .takeWhile(line -> !line.isEmpty())
                    .collect(Collectors.joining("\n")));
            client.getOutputStream().write("HTTP/1.1 200 Connection established\r\n\r\n".getBytes(US_ASCII));
            start(() -> upstream.getInputStream().transferTo(client.getOutputStream()));
            return client.getInputStream().transferTo(upstream.getOutputStream());
        }
    }

    int port() {
        return listener.getLocalPort();
    }

    List<String> requests() {
        return requests;
    }

    @Override
    public void close() throws IOException {
        threads.shutdownNow();
        listener.close();
    }
}
