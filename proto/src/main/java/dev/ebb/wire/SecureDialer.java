package dev.ebb.wire;

import io.grpc.ChannelCredentials;
import io.grpc.CompositeChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.TlsChannelCredentials;
import io.grpc.netty.NettyChannelBuilder;
import java.net.InetSocketAddress;
import java.util.function.Supplier;

/**
 * Opens channels with TLS and a token. Either supplier may block, and throws a {@link Failure} if it has nothing.
 *
 * @param serverName what the controller's certificate must say, whatever its address
 * @param authorities PEM certificates, asked for at each handshake
 * @param token asked for at each call
 */
public record SecureDialer(String serverName, Supplier<String> authorities, Supplier<String> token) {
    public ManagedChannel dial(InetSocketAddress address) {
        ChannelCredentials tls = TlsChannelCredentials.newBuilder()
                .trustManager(new Anchors(authorities))
                .build();
        return NettyChannelBuilder.forAddress(address, CompositeChannelCredentials.create(tls, new Bearer(token)))
                .overrideAuthority(serverName)
                .maxInboundMessageSize(Integer.MAX_VALUE)
                .build();
    }
}
