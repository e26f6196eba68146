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
        ChannelCredentials tls = NettySslContextChannelCredentials.create(context());
        return NettyChannelBuilder.forAddress(address, CompositeChannelCredentials.create(tls, new BearerToken(token)))
                .overrideAuthority(serverName)
                // A window that is not fixed is tuned by pings, which would wake an agent as often as its reports do.
                .flowControlWindow(NettyChannelBuilder.DEFAULT_FLOW_CONTROL_WINDOW)
                .keepAliveTime(30, TimeUnit.SECONDS)
                .maxInboundMessageSize(Integer.MAX_VALUE)
                .build();
    }
}
