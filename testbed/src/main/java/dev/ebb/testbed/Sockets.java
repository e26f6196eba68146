package dev.ebb.testbed;

import java.io.IOException;
import java.net.InetSocketAddress;

/** The calls that cross from an {@link Actor} to its process. A socket is known by a number. */
interface Sockets {
    int listen(InetSocketAddress local) throws IOException;

    void serve(int listener, Exchange exchange) throws IOException;

    void awaitServed(int listener, int connections) throws IOException;

    int accept(int listener) throws IOException;

    int connect(Dial dial) throws IOException;

    void connectRefused(Dial dial) throws IOException;

    void call(Dial dial, Exchange exchange, int times) throws IOException;

    void callFromEach(Dial dial, int firstAddress, int addresses, Exchange exchange) throws IOException;

    void send(int connection, long bytes) throws IOException;

    void receive(int connection, long bytes) throws IOException;

    void awaitEnd(int connection) throws IOException;

    void halfClose(int connection) throws IOException;

    void reset(int connection) throws IOException;

    int openUdp(InetSocketAddress local) throws IOException;

    void connectUdp(int socket, InetSocketAddress remote) throws IOException;

    void sendDatagram(int socket, InetSocketAddress remote, int bytes) throws IOException;

    Datagram receiveDatagram(int socket) throws IOException;

    void answerDatagrams(int socket, int replyBytes) throws IOException;

    void query(InetSocketAddress server, int queryBytes, int times, boolean connected) throws IOException;

    InetSocketAddress localAddress(int socket) throws IOException;

    void close(int socket) throws IOException;
}
