package dev.ebb.agent.flow;

import dev.ebb.common.Address;
import dev.ebb.v1.EdgeReport.Side;
import dev.ebb.v1.Protocol;
import org.jspecify.annotations.Nullable;

/**
 * An edge as a source knows it, before anything has a name. The client's port is no part of it.
 *
 * @param side whose socket it was seen on; a capture reports each connection once, as {@code SERVER}
 * @param cgroup the id of that socket's cgroup, or 0
 * @param originCgroup the id of the client's cgroup, if this is the server's side and both are on one node; else 0
 * @param kubelet whether the client looks like the kubelet; the port decides whether that makes it a probe
 * @param dialled where the client sent its packets, if a capture shows that they were translated on the way
 */
public record Flow(
        Side side,
        long cgroup,
        long originCgroup,
        boolean kubelet,
        Address client,
        Address server,
        int port,
        Protocol protocol,
        @Nullable Dialled dialled) {

    public record Dialled(Address address, int port) {}
}
