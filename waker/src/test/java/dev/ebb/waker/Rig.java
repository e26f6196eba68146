package dev.ebb.waker;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.v1.WakerPlan;
import dev.ebb.v1.WakerReport;
import dev.ebb.waker.port.ConnectionBudget;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A waker on loopback, linked to a controller, that stands in for the sleeping application "shop" with one route. */
public abstract class Rig {
    static final InetAddress HOST = InetAddress.ofLiteral("127.0.0.1");
    static final Duration TIMEOUT = Duration.ofSeconds(30);
    static final String POST = "POST /orders HTTP/1.1\r\nHost: shop\r\nContent-Length: 5\r\n\r\nhello";
    static final String GET = "GET /orders HTTP/1.1\r\nHost: shop\r\nAccept: */*\r\n\r\n";
    static final String NAVIGATION = "GET /cart?a=1 HTTP/1.1\r\nHost: shop\r\nSec-Fetch-Mode: navigate\r\n\r\n";
    static final String HEALTH_CHECK = "GET /healthz?deep HTTP/1.1\r\nHost: shop\r\n\r\n";

    /** On a busy machine, a test may be slow between connecting and sending. */
    static final int SPEAK_MILLIS = 1000;

    /** Below those that the kernel gives to clients, one of which could take a port before the waker does. */
    private static final AtomicInteger ports = new AtomicInteger(12_000 + new Random().nextInt(15_000));

    private final Deque<AutoCloseable> open = new ArrayDeque<>();

    final int port = freePort();
    final WakerPlan.Application.Builder shop = application("shop", port);
    final WakerPlan.Route.Builder route = shop.getRoutesBuilder(0);
    Waker waker;
    Controller controller;
    ServerSocket backend;

    @BeforeEach
    void start() throws IOException {
        backend = listener();
        start(Identity.AUTHORITY.pem(), new ConnectionBudget.Limits(2000, 2 << 20, 256, SPEAK_MILLIS));
    }

    void start(String authorities, ConnectionBudget.Limits limits) throws IOException {
        if (waker != null) {
            waker.close();
        }
        waker = own(new Waker(new InetSocketAddress(HOST, 0), authorities, Identity.NAME, "", limits));
        controller = own(new Controller(waker.port(), Identity.CONTROLLER));
        assertThat(enforce().getFailure()).isEmpty();
    }

    @AfterEach
    void stop() throws Exception {
        while (!open.isEmpty()) {
            open.pop().close();
        }
    }

    synchronized <T extends AutoCloseable> T own(T resource) {
        open.push(resource);
        return resource;
    }

    public static WakerPlan.Application.Builder application(String name, int port) {
        return WakerPlan.Application.newBuilder()
                .setName(name)
                .setPhase(WakerPlan.Phase.ASLEEP)
                .setHoldMillis(120_000)
                .setMaxHeld(1000)
                .addHealthPaths("/healthz")
                .addHealthAgents("ELB-HealthChecker/")
                .addRoutes(WakerPlan.Route.newBuilder().setPort(port).setService("web"));
    }

    static WakerPlan.Backend at(int port) {
        return WakerPlan.Backend.newBuilder()
                .setAddress(HOST.getHostAddress())
                .setPort(port)
                .build();
    }

    WakerReport enforce() throws IOException {
        return controller.enforce(shop);
    }

    void wake() throws IOException {
        wake(backend.getLocalPort());
    }

    void wake(int... backends) throws IOException {
        route.clearBackends();
        for (int each : backends) {
            route.addBackends(at(each));
        }
        shop.setPhase(WakerPlan.Phase.WAKING);
        enforce();
    }

    WakerReport awaitDemand() throws IOException {
        return controller.await(report -> report.getDemandsCount() > 0);
    }

    WakerReport awaitConnections(int count) throws IOException {
        return controller.await(report -> report.getConnections() == count);
    }

    void assertNoDemand() throws IOException {
        assertThat(controller.ask().getDemandsList()).isEmpty();
    }

    Socket call(String text) throws IOException {
        Socket socket = own(connect(port));
        send(socket, text);
        return socket;
    }

    ServerSocket listener() throws IOException {
        ServerSocket listener = own(new ServerSocket(0, 1000, HOST));
        listener.setSoTimeout((int) TIMEOUT.toMillis());
        return listener;
    }

    Socket accept() throws IOException {
        return accept(backend);
    }

    Socket accept(ServerSocket listener) throws IOException {
        Socket socket = own(listener.accept());
        socket.setSoTimeout((int) TIMEOUT.toMillis());
        return socket;
    }

    /** A connection made now is the next that the backend accepts. */
    void assertNothingElseArrived() throws IOException {
        Socket marker = own(connect(backend.getLocalPort()));
        assertThat(accept().getPort()).isEqualTo(marker.getLocalPort());
    }

    static Socket connect(int port) throws IOException {
        Socket socket = new Socket(HOST, port);
        socket.setSoTimeout((int) TIMEOUT.toMillis());
        socket.setTcpNoDelay(true);
        return socket;
    }

    static void send(Socket socket, String text) throws IOException {
        socket.getOutputStream().write(text.getBytes(ISO_8859_1));
    }

    static void expect(Socket socket, String text) throws IOException {
        assertThat(new String(socket.getInputStream().readNBytes(text.length()), ISO_8859_1))
                .isEqualTo(text);
    }

    static String rest(Socket socket) throws IOException {
        return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }

    static void reset(Socket socket) throws IOException {
        socket.setSoLinger(true, 0);
        socket.close();
    }

    static void assertReset(Socket socket) {
        assertThatThrownBy(() -> socket.getInputStream().read())
                .isInstanceOf(SocketException.class)
                .hasMessageContaining("reset");
    }

    static byte[] noise(long seed, int length) {
        byte[] bytes = new byte[length];
        new Random(seed).nextBytes(bytes);
        return bytes;
    }

    static <T> Future<T> meanwhile(Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work);
        Thread.ofPlatform().daemon().start(task);
        return task;
    }

    /** Begins a drain, and checks that it goes on after its grace. */
    Future<?> drainPastItsGrace() {
        Future<?> drained = meanwhile(() -> {
            waker.drain(Duration.ofMillis(100), Duration.ofHours(1));
            return null;
        });
        assertThatThrownBy(() -> drained.get(500, TimeUnit.MILLISECONDS)).isInstanceOf(TimeoutException.class);
        return drained;
    }

    /** Sends these bytes and half-closes. */
    static Future<?> upload(Socket socket, byte[] bytes) {
        return meanwhile(() -> {
            socket.getOutputStream().write(bytes);
            socket.shutdownOutput();
            return null;
        });
    }

    static int freePort() {
        while (true) {
            int port = ports.getAndIncrement();
            try (var _ = new ServerSocket(port, 1, HOST);
                    var _ = new DatagramSocket(port, HOST)) {
                return port;
            } catch (IOException _) {
                // It is taken.
            }
        }
    }
}
