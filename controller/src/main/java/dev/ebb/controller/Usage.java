package dev.ebb.controller;

import dev.ebb.v1.Peer;
import java.time.Instant;
import java.util.List;

/**
 * The use of a set of workloads, taken as one.
 *
 * @param doubt why one of them is not covered now; empty if all are, from {@code coveredFrom} to {@code coveredTo}
 */
public record Usage(
        String doubt,
        Instant coveredFrom,
        Instant coveredTo,
        List<Traffic> inbound,
        List<Traffic> outbound,
        List<Traffic> internal) {

    /**
     * The calls from a client to one port of a server.
     *
     * @param open whether a TCP connection is
     * @param service the one that it called, if the client is a workload and neither an ingress controller nor a collector
     */
    public record Traffic(Peer client, Peer server, int port, Instant last, boolean open, String service) {}
}
