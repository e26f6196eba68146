package dev.ebb.agent.flow;

import dev.ebb.common.Address;
import dev.ebb.v1.EdgeReport.Side;
import dev.ebb.v1.Protocol;
import org.jspecify.annotations.Nullable;

/**
 * An edge as a source knows it, before anything has a name. As a rule, the client's port is no part of it.
 *
 * @param side whose socket it was seen on; a capture reports each connection once, as {@code SERVER}
 * @param socket that socket
 * @param origin the client's socket, if this is the server's side and both are on one node
 * @param kubelet whether the client looks like the kubelet; the port decides whether that makes it a probe
 * @param dialled where the client sent its packets, if a capture shows that they were translated on the way
 * @param clientPort 0, unless the sockets have not shown which side this is
 */
public record Flow(
        Side side,
        Socket socket,
        Socket origin,
        boolean kubelet,
        Address client,
        Address server,
        int port,
        Protocol protocol,
        @Nullable Dialled dialled,
        int clientPort) {

    /** Where a socket was made: the ids of its cgroup and its network namespace, each 0 if it is not known. */
    public record Socket(long cgroup, int netns) {
        public static final Socket UNKNOWN = new Socket(0, 0);
    }

    public record Dialled(Address address, int port) {}

    /** As a capture shows it. */
    public static Flow between(
            Address client, Address server, int port, Protocol protocol, boolean kubelet, @Nullable Dialled dialled) {
        return new Flow(
                Side.SERVER, Socket.UNKNOWN, Socket.UNKNOWN, kubelet, client, server, port, protocol, dialled, 0);
    }

    /** The address of {@link #socket}. */
    public Address local() {
        return side == Side.SERVER ? server : client;
    }
}
