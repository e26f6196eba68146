package dev.ebb.wire;

import io.grpc.ManagedChannel;
import io.grpc.netty.NettyChannelBuilder;
import java.net.InetSocketAddress;

/** Opens channels to a controller, with whatever proof of identity that takes. */
public interface Dialer {
    /** No TLS and no identity, as a controller on loopback expects. */
    Dialer PLAINTEXT = address -> NettyChannelBuilder.forAddress(address)
            .usePlaintext()
            .maxInboundMessageSize(Integer.MAX_VALUE)
            .build();

    /** The address is resolved, and its host string is the name that the user gave. */
    ManagedChannel dial(InetSocketAddress address);
}
