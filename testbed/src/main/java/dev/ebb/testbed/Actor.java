package dev.ebb.testbed;

import java.net.InetAddress;
import java.net.InetSocketAddress;

/**
 * A process on a {@link Host} that makes exactly the traffic it is told to.
 *
 * <p>Each method returns when its system calls have, and throws {@link java.io.UncheckedIOException} if one fails or
 * waits for 30 seconds. An actor does one thing at a time, besides serving. A local IPv4 address makes an AF_INET
 * socket, and {@code ::} a dual-stack one.
 */
public final class Actor implements AutoCloseable {
    private static final InetAddress ANY_IPV4 = InetAddress.ofLiteral("0.0.0.0");
    private static final InetAddress ANY = InetAddress.ofLiteral("::");

    private final Process process;
    private final ActorPipes remote;

    private Actor(Process process, ActorPipes remote) {
        this.process = process;
        this.remote = remote;
    }

    static Actor start(Host host) {
        Process process =
                LocalPrograms.start(host.java(ActorProcess.class).redirectError(ProcessBuilder.Redirect.INHERIT));
        return new Actor(process, ActorPipes.to(process, host.name()));
    }

    /** The same process, acting under a thread name such as {@code kubelet}, which the kernel sees as its comm. */
    public Actor as(String threadName) {
        return new Actor(process, remote.as(threadName));
    }

    public long pid() {
        return process.pid();
    }

    /** Listens on every IPv4 address, with an AF_INET socket. */
    public Listener listen(int port) {
        return listen(new InetSocketAddress(ANY_IPV4, port));
    }

    public Listener listen(InetSocketAddress local) {
        return new Listener(remote, remote.ask(sockets -> sockets.listen(local)));
    }

    /** Listens on every IPv4 and IPv6 address, with an AF_INET6 socket. */
    public Listener listenDualStack(int port) {
        return listen(new InetSocketAddress(ANY, port));
    }

    public Connection connect(InetSocketAddress server) {
        return connect(Dial.to(server));
    }

    public Connection connect(Dial dial) {
        return new Connection(remote, remote.ask(sockets -> sockets.connect(dial)));
    }

    /** Makes one attempt, and throws unless it is refused. */
    public void connectRefused(InetSocketAddress server) {
        remote.tell(sockets -> sockets.connectRefused(Dial.to(server)));
    }

    /** Makes short connections, one after another, to a listener that {@linkplain Listener#serve serves} them. */
    public void call(InetSocketAddress server, Exchange exchange, int times) {
        call(Dial.to(server), exchange, times);
    }

    public void call(Dial dial, Exchange exchange, int times) {
        remote.tell(sockets -> sockets.call(dial, exchange, times));
    }

    void callFromEach(InetSocketAddress server, int firstAddress, int addresses, Exchange exchange) {
        remote.tell(sockets -> sockets.callFromEach(Dial.to(server), firstAddress, addresses, exchange));
    }

    /** An AF_INET socket on a port that the kernel picks. */
    public UdpSocket udp() {
        return udp(0);
    }

    /** An AF_INET socket on every IPv4 address. */
    public UdpSocket udp(int port) {
        return udp(new InetSocketAddress(ANY_IPV4, port));
    }

    public UdpSocket udp(InetSocketAddress local) {
        return new UdpSocket(remote, remote.ask(sockets -> sockets.openUdp(local)));
    }

    /** An AF_INET6 socket on every IPv4 and IPv6 address; with port 0 the kernel picks one. */
    public UdpSocket udpDualStack(int port) {
        return udp(new InetSocketAddress(ANY, port));
    }

    /** Sends each query from a new, unconnected UDP socket, and waits for its reply. */
    public void query(InetSocketAddress server, int queryBytes, int times) {
        remote.tell(sockets -> sockets.query(server, queryBytes, times, false));
    }

    /** Sends each query from a new, connected UDP socket, as most resolvers do, and waits for its reply. */
    public void queryConnected(InetSocketAddress server, int queryBytes, int times) {
        remote.tell(sockets -> sockets.query(server, queryBytes, times, true));
    }

    /** Kills the process, so that the kernel closes its sockets. */
    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
