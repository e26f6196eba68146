package dev.ebb.testbed;

import java.net.InetSocketAddress;

/** A UDP socket. Java binds each one before its first datagram, if only to port 0. */
public final class UdpSocket extends Handle {
    UdpSocket(ActorPipes remote, int number) {
        super(remote, number);
    }

    public UdpSocket connect(InetSocketAddress peer) {
        remote.tell(sockets -> sockets.connectUdp(number, peer));
        return this;
    }

    /** Sends one datagram. A connected socket can send only to its peer. */
    public void sendTo(InetSocketAddress peer, int bytes) {
        remote.tell(sockets -> sockets.sendDatagram(number, peer, bytes));
    }

    /** Waits for one datagram. To reply, at any later time, send to its sender. */
    public Datagram receive() {
        return remote.ask(sockets -> sockets.receiveDatagram(number));
    }

    /** From now on answers every datagram in the background. */
    public UdpSocket serve(int replyBytes) {
        remote.tell(sockets -> sockets.answerDatagrams(number, replyBytes));
        return this;
    }
}
