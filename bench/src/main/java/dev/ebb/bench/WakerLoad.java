package dev.ebb.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ebb.v1.WakerPlan;
import dev.ebb.v1.WakerReport;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/**
 * {@code LAUNCHER KEYSTORE CONNECTIONS CYCLES}: plays controller, callers and application to a waker. In each cycle it
 * makes a new link, loads the page, has POSTs held, and wakes a backend that echoes them.
 */
final class WakerLoad {
    private static final InetAddress HOST = InetAddress.ofLiteral("127.0.0.1");
    private static final char[] PASSWORD = "controller".toCharArray();
    private static final int BODY_BYTES = 64 << 10;

    private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
    private final WakerPlan.Builder plan = WakerPlan.newBuilder();
    private final List<Double> demandMillis = new ArrayList<>();
    private final List<Double> passMillis = new ArrayList<>();
    private final ServerSocket backend = new ServerSocket(0, 4096, HOST);
    private final int port;

    private WakerLoad() throws IOException {
        try (ServerSocket free = new ServerSocket(0, 1, HOST)) {
            port = free.getLocalPort();
        }
        Thread.ofPlatform().daemon().start(this::echo);
    }

    static void main(String[] arguments) throws Exception {
        KeyManagerFactory managers = KeyManagerFactory.getInstance("PKIX");
        managers.init(KeyStore.getInstance(new File(arguments[1]), PASSWORD), PASSWORD);
        SSLContext tls = SSLContext.getInstance("TLSv1.3");
        tls.init(managers.getKeyManagers(), null, null);
        int connections = Integer.parseInt(arguments[2]);
        int cycles = Integer.parseInt(arguments[3]);
        WakerLoad load = new WakerLoad();

        long began = System.nanoTime();
        Process waker = new ProcessBuilder(arguments[0], "waker").start();
        try {
            String line = Objects.requireNonNullElse(waker.errorReader().readLine(), "the waker ended");
            if (!line.startsWith("listening on")) {
                throw new IOException(line);
            }
            System.out.printf("start to listening: %.0f ms%n", millisSince(began));
            Thread.ofPlatform()
                    .daemon()
                    .start(() -> waker.errorReader()
                            .lines()
                            .filter(logged -> !logged.contains(" INFO "))
                            .forEach(System.err::println));
            int linkPort = Integer.parseInt(line.substring(line.lastIndexOf(':') + 1));
            for (int cycle = 1; cycle <= cycles; cycle++) {
                try (Socket link = tls.getSocketFactory().createSocket(connect(linkPort), null, true)) {
                    load.cycle(link, connections);
                }
                if (cycle == 1 || cycle == cycles) {
                    System.out.printf("resident at most, after cycle %d: %.1f MiB%n", cycle, peakMebibytes(waker));
                }
            }
            print("first byte to demand reported", load.demandMillis);
            print("plan with a backend to first answer", load.passMillis);
        } finally {
            waker.destroyForcibly();
        }
    }

    private void cycle(Socket link, int connections) throws Exception {
        WakerPlan.Application.Builder shop = plan.addApplicationsBuilder()
                .setName("shop")
                .setHoldMillis(60_000)
                .setMaxHeld(connections)
                .addWorkloads(WakerPlan.Workload.newBuilder().setName("web").setWanted(1));
        WakerPlan.Route.Builder route = shop.addRoutesBuilder().setPort(port);
        enforce(link);

        long began = System.nanoTime();
        try (Socket browser = connect(port)) {
            browser.getOutputStream().write("GET / HTTP/1.1\r\nAccept: text/html\r\n\r\n".getBytes(UTF_8));
            await(link, report -> report.getDemandsCount() > 0);
            demandMillis.add(millisSince(began));
            browser.getInputStream().readAllBytes();
        }
        List<Future<Long>> answers = new ArrayList<>();
        for (int i = 0; i < connections; i++) {
            int seed = i;
            answers.add(threads.submit(() -> post(seed)));
        }
        await(link, report -> report.getConnections() == connections);

        shop.setPhase(WakerPlan.Phase.WAKING);
        route.addBackendsBuilder().setAddress("127.0.0.1").setPort(backend.getLocalPort());
        began = System.nanoTime();
        enforce(link);
        long first = Long.MAX_VALUE;
        for (Future<Long> answer : answers) {
            first = Math.min(first, answer.get());
        }
        passMillis.add((first - began) / 1e6);
        plan.clearApplications();
        enforce(link);
    }

    /** Returns the time at which the whole answer had come. */
    private long post(int seed) throws IOException {
        byte[] head = ("POST / HTTP/1.1\r\nContent-Length: " + BODY_BYTES + "\r\n\r\n").getBytes(UTF_8);
        byte[] request = new byte[head.length + BODY_BYTES];
        new Random(seed).nextBytes(request);
        System.arraycopy(head, 0, request, 0, head.length);
        try (Socket socket = connect(port)) {
            socket.getOutputStream().write(request);
            socket.shutdownOutput();
            if (!Arrays.equals(socket.getInputStream().readAllBytes(), request)) {
                throw new IOException("a request came back changed");
            }
        }
        return System.nanoTime();
    }

    private void echo() {
        try {
            while (true) {
                Socket socket = backend.accept();
                var _ = threads.submit(() -> {
                    try (socket) {
                        socket.getOutputStream().write(socket.getInputStream().readAllBytes());
                    }
                    return true;
                });
            }
        } catch (IOException e) {
            System.err.println("the backend has failed: " + e);
        }
    }

    private void enforce(Socket link) throws IOException {
        plan.setRevision(plan.getRevision() + 1).build().writeDelimitedTo(link.getOutputStream());
        String failure = await(link, report -> report.getRevision() == plan.getRevision())
                .getFailure();
        if (!failure.isEmpty()) {
            throw new IOException(failure);
        }
    }

    private static WakerReport await(Socket link, Predicate<WakerReport> condition) throws IOException {
        WakerReport report;
        do {
            report = Objects.requireNonNull(WakerReport.parseDelimitedFrom(link.getInputStream()), "the link ended");
        } while (!condition.test(report));
        return report;
    }

    private static Socket connect(int port) throws IOException {
        Socket socket = new Socket(HOST, port);
        socket.setTcpNoDelay(true);
        socket.setSoTimeout(60_000);
        return socket;
    }

    private static double peakMebibytes(Process process) throws IOException {
        String status = Files.readString(Path.of("/proc/" + process.pid() + "/status"));
        return Long.parseLong(status.replaceFirst("(?s).*VmHWM:\\s*(\\d+).*", "$1")) / 1024.0;
    }

    private static double millisSince(long nanos) {
        return (System.nanoTime() - nanos) / 1e6;
    }

    private static void print(String title, List<Double> millis) {
        List<Double> sorted = millis.stream().sorted().toList();
        System.out.printf(
                "%s: median %.1f ms, slowest %.1f ms%n", title, sorted.get(sorted.size() / 2), sorted.getLast());
    }
}
