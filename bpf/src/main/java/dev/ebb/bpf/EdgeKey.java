package dev.ebb.bpf;

import static dev.ebb.bpf.Layout.EDGE_KEY;
import static dev.ebb.bpf.Layout.NETWORK_LONG;
import static dev.ebb.bpf.Layout.offset;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.lang.foreign.MemorySegment;

/**
 * What the kernel counts by. An address is 128 bits, with IPv4 mapped, and zero if it was folded.
 *
 * @param serverSide whether it was seen on the server's socket rather than the client's
 * @param cgroup the id of that socket's cgroup, which is its directory's inode; 0 if it is not known
 * @param originCgroup on the server's side, the id of the client's cgroup if the probe saw that end too; else 0
 * @param kubelet whether the client's process has the kubelet's name
 * @param clientPort 0, unless the sockets have not shown which side this is
 * @param netns tells the socket's network namespace from others; 0 if it is not known
 * @param originNetns that of the client's socket, as for {@code originCgroup}
 */
public record EdgeKey(
        boolean serverSide,
        long cgroup,
        long originCgroup,
        boolean kubelet,
        long clientHigh,
        long clientLow,
        long serverHigh,
        long serverLow,
        int port,
        boolean tcp,
        int clientPort,
        int netns,
        int originNetns) {

    private static final long CGROUP = offset(EDGE_KEY, "cgroup");
    private static final long ORIGIN_CGROUP = offset(EDGE_KEY, "origin_cgroup");
    private static final long CLIENT = offset(EDGE_KEY, "client");
    private static final long SERVER = offset(EDGE_KEY, "server");
    private static final long PORT = offset(EDGE_KEY, "port");
    private static final long PROTOCOL = offset(EDGE_KEY, "protocol");
    private static final long SIDE = offset(EDGE_KEY, "side");
    private static final long KUBELET = offset(EDGE_KEY, "kubelet");
    private static final long CLIENT_PORT = offset(EDGE_KEY, "client_port");
    private static final long NETNS = offset(EDGE_KEY, "netns");
    private static final long ORIGIN_NETNS = offset(EDGE_KEY, "origin_netns");

    static EdgeKey read(MemorySegment key) {
        return new EdgeKey(
                key.get(JAVA_BYTE, SIDE) == Layout.SIDE_SERVER,
                key.get(JAVA_LONG, CGROUP),
                key.get(JAVA_LONG, ORIGIN_CGROUP),
                key.get(JAVA_SHORT, KUBELET) != 0,
                key.get(NETWORK_LONG, CLIENT),
                key.get(NETWORK_LONG, CLIENT + Long.BYTES),
                key.get(NETWORK_LONG, SERVER),
                key.get(NETWORK_LONG, SERVER + Long.BYTES),
                Short.toUnsignedInt(key.get(JAVA_SHORT, PORT)),
                key.get(JAVA_BYTE, PROTOCOL) == Layout.IPPROTO_TCP,
                Short.toUnsignedInt(key.get(JAVA_SHORT, CLIENT_PORT)),
                key.get(JAVA_INT, NETNS),
                key.get(JAVA_INT, ORIGIN_NETNS));
    }
}
