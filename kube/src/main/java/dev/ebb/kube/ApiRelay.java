package dev.ebb.kube;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Strings;
import com.google.common.net.HostAndPort;
import dev.ebb.common.Throttle;
import io.fabric8.kubernetes.api.model.Cluster;
import io.fabric8.kubernetes.client.Config;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Map;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An HTTP proxy on loopback that leads to one API server, whatever host it is asked for. The JDK's client knows neither
 * SOCKS, nor a proxy with TLS or a password, nor a {@code tls-server-name}, and through this it need not. TLS runs from end to end.
 */
final class ApiRelay {
    private static final Logger LOG = LoggerFactory.getLogger(ApiRelay.class);
    private static final int TIMEOUT_MILLIS = 10_000;

    private final URI server;
    private final @Nullable URI proxy;
    private final Throttle warnings = new Throttle(Duration.ofMinutes(1));

    private ApiRelay(URI server, @Nullable URI proxy) {
        this.server = server;
        this.proxy = proxy;
    }

    /** Starts one for the life of the process, if the cluster needs it. */
    static void route(Config config, Cluster cluster, Map<String, String> environment) throws IOException {
        URI server = URI.create(
                cluster.getServer().contains("://") ? cluster.getServer() : "https://" + cluster.getServer());
        String name = Strings.nullToEmpty(cluster.getTlsServerName());
        String proxy = Strings.isNullOrEmpty(cluster.getProxyUrl())
                ? ProxyVariables.proxyFor(server.getHost(), port(server), environment)
                : cluster.getProxyUrl();
        config.setMasterUrl(server.toString());
        if (!server.getScheme().equals("https") || (name.isEmpty() && proxy.isEmpty())) {
            return;
        }
        ServerSocket listener = new ServerSocket(0, 0, InetAddress.ofLiteral("127.0.0.1"));
        ApiRelay relay = new ApiRelay(
                server, proxy.isEmpty() ? null : URI.create(proxy.contains("://") ? proxy : "http://" + proxy));
        Thread.ofVirtual().name("api-relay").start(() -> relay.accept(listener));
        config.setHttpProxy(null);
        config.setHttpsProxy("http://127.0.0.1:" + listener.getLocalPort());
        config.setTlsServerName(null);
        if (!name.isEmpty()) {
            config.setMasterUrl("https://" + HostAndPort.fromParts(name, port(server)) + server.getRawPath());
        }
    }

    private static int port(URI address) {
        return address.getPort() > 0
                ? address.getPort()
                : switch (address.getScheme()) {
                    case "https" -> 443;
                    case "http" -> 80;
                    default -> 1080;
                };
    }

    private void accept(ServerSocket listener) {
        try (listener) {
            while (true) {
                Socket client = listener.accept();
                Thread.ofVirtual().start(() -> relay(client));
            }
        } catch (IOException e) {
            LOG.warn("Can't reach {} any more: {}", server, KubeClients.cause(e));
        }
    }

    private void relay(Socket client) {
        try (client) {
            var _ = firstLine(client);
            try (Socket upstream = dialOrSayWhy()) {
                client.getOutputStream().write("HTTP/1.1 200 OK\r\n\r\n".getBytes(US_ASCII));
                Thread.ofVirtual().start(() -> copy(client, upstream));
                copy(upstream, client);
            }
        } catch (IOException e) {
            LOG.debug("A relayed connection failed", e);
        }
    }

    private static void copy(Socket from, Socket to) {
        try (to) {
            to.setTcpNoDelay(true);
            from.getInputStream().transferTo(to.getOutputStream());
        } catch (IOException e) {
            LOG.debug("A relayed connection ended", e);
        }
    }

    /** Reads all of an HTTP head, and nothing past it. */
    private static String firstLine(Socket socket) throws IOException {
        socket.setSoTimeout(TIMEOUT_MILLIS);
        StringBuilder head = new StringBuilder();
        while (head.indexOf("\r\n\r\n", Math.max(0, head.length() - 4)) < 0) {
            int next = socket.getInputStream().read();
            if (next < 0 || head.length() > 1 << 16) {
                throw new IOException("its answer is not HTTP");
            }
            head.append((char) next);
        }
        socket.setSoTimeout(0);
        return head.substring(0, head.indexOf("\r\n"));
    }

    private Socket dialOrSayWhy() throws IOException {
        try {
            return dial();
        } catch (IOException e) {
            synchronized (warnings) {
                if (warnings.allows(Instant.now())) {
                    LOG.warn(
                            "Can't reach {}{}: {}",
                            server,
                            proxy == null ? "" : " through the proxy " + proxy.getHost() + ":" + port(proxy),
                            KubeClients.cause(e));
                }
            }
            throw e;
        }
    }

    private Socket dial() throws IOException {
        if (proxy == null) {
            return connect(new Socket(), new InetSocketAddress(server.getHost(), port(server)));
        }
        InetSocketAddress via = new InetSocketAddress(proxy.getHost(), port(proxy));
        if (proxy.getScheme().startsWith("socks")) {
            if (proxy.getUserInfo() instanceof String user) {
                String[] parts = (user + ":").split(":", 3);
                System.setProperty("java.net.socks.username", parts[0]);
                System.setProperty("java.net.socks.password", parts[1]);
            }
            return connect(
                    new Socket(new Proxy(Proxy.Type.SOCKS, via)),
                    InetSocketAddress.createUnresolved(server.getHost(), port(server)));
        }
        Socket socket = connect(proxy.getScheme().equals("https") ? verifying() : new Socket(), via);
        try {
            String password = proxy.getUserInfo() instanceof String user
                    ? "Proxy-Authorization: Basic " + Base64.getEncoder().encodeToString(user.getBytes(UTF_8)) + "\r\n"
                    : "";
            socket.getOutputStream()
                    .write("CONNECT %s:%d HTTP/1.1\r\nHost: %1$s:%2$d\r\n%3$s\r\n"
                            .formatted(server.getHost(), port(server), password)
                            .getBytes(US_ASCII));
            String answer = firstLine(socket);
            if (!answer.matches("HTTP/\\S+ 2\\d\\d.*")) {
                throw new IOException("it answers " + answer);
            }
            return socket;
        } catch (IOException e) {
            socket.close();
            throw e;
        }
    }

    private static Socket verifying() throws IOException {
        SSLSocket socket = (SSLSocket) SSLSocketFactory.getDefault().createSocket();
        SSLParameters parameters = socket.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        socket.setSSLParameters(parameters);
        return socket;
    }

    private static Socket connect(Socket socket, InetSocketAddress address) throws IOException {
        socket.connect(address, TIMEOUT_MILLIS);
        return socket;
    }
}
