package dev.ebb.wire;

import io.grpc.ChannelCredentials;
import io.grpc.CompositeChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.netty.GrpcSslContexts;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettySslContextChannelCredentials;
import io.netty.handler.ssl.SslContext;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import javax.net.ssl.SSLException;

/**
 * Opens channels with TLS and a token. Either supplier may block, and throws a {@link Failure} if it has nothing.
 *
 * @param serverName what the controller's certificate must say, whatever its address
 * @param authorities PEM certificates, asked for at each handshake
 * @param token asked for at each call
 */
public record SecureDialer(String serverName, Supplier<String> authorities, Supplier<String> token) implements Dialer {
    /** Where a consumer's pod mounts its token for the audience {@code ebb} and, if it likes, Ebb's {@code ca.crt}. */
    public static final Path POD_FILES = Path.of("/var/run/ebb");

    /**
     * A channel from a pod to the controllers of its cluster, which are in {@code $EBB_SYSTEM_NAMESPACE} or else in {@code
     * ebb-system}. It follows the renewals of the token and of the authority, and moves to another replica when one goes.
     */
    public static ManagedChannel inPod() {
        String namespace = System.getenv().getOrDefault("EBB_SYSTEM_NAMESPACE", "ebb-system");
        String name = "ebb-controller." + namespace + ".svc";
        Path authority = POD_FILES.resolve("ca.crt");
        Supplier<String> token =
                () -> PodFiles.read(POD_FILES.resolve("token"), "project a token for the audience ebb there");
        var _ = token.get();
        return new SecureDialer(
                        name,
                        Files.exists(authority)
                                ? authoritiesIn(authority)
                                : () -> PodFiles.publishedAuthorities(namespace),
                        token)
                .dial(name, 7447);
    }

    /** The authorities in a file, as it is at each handshake. Throws a {@link Failure} if it holds none now. */
    public static Supplier<String> authoritiesIn(Path file) {
        read(file);
        return () -> read(file);
    }

    private static String read(Path file) {
        try {
            String pem = Files.readString(file, StandardCharsets.ISO_8859_1);
            if (!pem.contains("-----BEGIN CERTIFICATE-----")) {
                throw new Failure(file + " holds no PEM certificate");
            }
            return pem;
        } catch (IOException e) {
            throw new Failure("can't read the certificate authority in " + file + ": check its path and mode", e);
        }
    }

    // An agent runs without the compiler that uses the processor's AES, and there ChaCha20 costs a quarter as much.
    private SslContext context() {
        try {
            return GrpcSslContexts.forClient()
                    .trustManager(new TrustAnchors(authorities))
                    .protocols("TLSv1.3")
                    .ciphers(List.of("TLS_CHACHA20_POLY1305_SHA256"))
                    .build();
        } catch (SSLException e) {
            throw new Failure("can't set up TLS: " + e.getMessage(), e);
        }
    }

    @Override
    public ManagedChannel dial(InetSocketAddress address) {
        return build(NettyChannelBuilder.forAddress(address, credentials()));
    }

    /** A channel to whichever address of the name answers. It looks the name up again when that one goes. */
    public ManagedChannel dial(String host, int port) {
        return build(NettyChannelBuilder.forAddress(host, port, credentials()));
    }

    private ChannelCredentials credentials() {
        return CompositeChannelCredentials.create(
                NettySslContextChannelCredentials.create(context()), new BearerToken(token));
    }

    private ManagedChannel build(NettyChannelBuilder channel) {
        return channel.overrideAuthority(serverName)
                // A window that is not fixed is tuned by pings, which would wake an agent as often as its reports do.
                .flowControlWindow(NettyChannelBuilder.DEFAULT_FLOW_CONTROL_WINDOW)
                .keepAliveTime(30, TimeUnit.SECONDS)
                .maxInboundMessageSize(Integer.MAX_VALUE)
                .build();
    }
}
