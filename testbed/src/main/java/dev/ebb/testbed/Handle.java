package dev.ebb.testbed;

import java.net.InetSocketAddress;

/** A socket in an {@link Actor}. */
public abstract sealed class Handle implements AutoCloseable permits Listener, Connection, UdpSocket {
    final ActorPipes remote;
    final int number;

    Handle(ActorPipes remote, int number) {
        this.remote = remote;
        this.number = number;
    }

    public InetSocketAddress localAddress() {
        return remote.ask(sockets -> sockets.localAddress(number));
    }

    @Override
    public void close() {
        remote.tell(sockets -> sockets.close(number));
    }
}
