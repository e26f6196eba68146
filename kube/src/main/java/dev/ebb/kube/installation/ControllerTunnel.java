package dev.ebb.kube.installation;

import dev.ebb.kube.ApiEndpoint;
import dev.ebb.kube.ApiException;
import dev.ebb.kube.ApiPaths;
import dev.ebb.kube.ApiTransport;
import dev.ebb.kube.Installation;
import dev.ebb.kube.Kind;
import dev.ebb.wire.Failure;
import io.fabric8.kubernetes.client.PortForward;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A loopback port that leads, through the API server, to a controller. Each connection goes to the next ready one. */
public final class ControllerTunnel implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(PortForward.class);

    private final ApiEndpoint client;
    private final ApiTransport api;
    private final Installation installation;
    private final ServerSocketChannel listener;
    private final List<PortForward> forwards = new CopyOnWriteArrayList<>();
    private String lastPod = "";

    private ControllerTunnel(ApiEndpoint client, Installation installation) throws IOException {
        this.client = client;
        this.api = new ApiTransport(client, Duration.ofSeconds(15));
        this.installation = installation;
        checkRight(readyPods().getFirst());
        this.listener = ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    }

    /** Throws a {@link Failure} if no controller is ready, or the user may not reach one. */
    public static ControllerTunnel open(ApiEndpoint client, Installation installation) {
        try {
            ControllerTunnel tunnel = new ControllerTunnel(client, installation);
            Thread.ofPlatform().daemon().name("tunnel").start(tunnel::accept);
            return tunnel;
        } catch (IOException e) {
            throw installation.failure("reach a controller", e);
        }
    }

    public InetSocketAddress address() {
        return (InetSocketAddress) listener.socket().getLocalSocketAddress();
    }

    /** The oldest first. Whoever may not read Ebb's pods gets them in any order, from its Service. */
    private List<String> listReadyPods() throws IOException {
        try {
            return new ControllerPods(api, installation)
                    .ready().stream().map(pod -> pod.text("metadata", "name")).toList();
        } catch (ApiException e) {
            if (!e.isForbidden()) {
                throw e;
            }
            return api.get(Kind.SLICE.path(installation.namespace(), "") + "?labelSelector="
                            + ApiPaths.escape("kubernetes.io/service-name=" + Installation.CONTROLLER))
                    .each("items")
                    .flatMap(slice -> slice.each("endpoints"))
                    .filter(each -> each.is("conditions", "ready"))
                    .map(each -> each.text("targetRef", "name"))
                    .distinct()
                    .toList();
        }
    }

    private List<String> readyPods() throws IOException {
        List<String> names = listReadyPods();
        if (names.isEmpty()) {
            throw new Failure("no controller is ready in the namespace " + installation.namespace()
                    + "; if Ebb is installed in another, pass --system-namespace");
        }
        return names;
    }

    // A forward that is refused only closes its socket. A plain request is refused with the reason, or is let through
    // and then fails for being no WebSocket.
    private void checkRight(String pod) throws IOException {
        try {
            api.get(ApiPaths.core(installation.namespace(), "pods", pod) + "/portforward");
        } catch (ApiException e) {
            if (e.isForbidden()) {
                throw e;
            }
        }
    }

    private void accept() {
        while (listener.isOpen()) {
            try {
                forward(listener.accept());
            } catch (IOException | RuntimeException e) {
                log.debug("Can't forward a connection", e);
            }
        }
    }

    private void forward(SocketChannel socket) throws IOException {
        try {
            List<String> pods = readyPods();
            lastPod = pods.get((pods.indexOf(lastPod) + 1) % pods.size());
            forwards.removeIf(forward -> !forward.isAlive());
            forwards.add(client.forward(
                    ApiPaths.core(installation.namespace(), "pods", lastPod), Installation.PORT, socket));
        } catch (IOException | RuntimeException e) {
            socket.close();
            throw e;
        }
    }

    @Override
    public void close() {
        try {
            listener.close();
            for (PortForward forward : forwards) {
                forward.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
