package dev.ebb.testbed;

import java.util.concurrent.CompletableFuture;

/** One end of a TCP connection. */
public final class Connection extends Handle {
    Connection(ActorPipes remote, int number) {
        super(remote, number);
    }

    /** Writes this many bytes. More than the kernel buffers needs a reader: see {@link #sendTo}. */
    public void send(long bytes) {
        remote.tell(sockets -> sockets.send(number, bytes));
    }

    /** Reads exactly this many bytes. */
    public void receive(long bytes) {
        remote.tell(sockets -> sockets.receive(number, bytes));
    }

    /** Writes any number of bytes while the other end, which another actor holds, reads them. */
    public void sendTo(Connection otherEnd, long bytes) {
        var received = CompletableFuture.runAsync(() -> otherEnd.receive(bytes), Thread::startVirtualThread);
        send(bytes);
        received.join();
    }

    /** Sends a request to a listener that serves, and reads the reply. */
    public void exchange(Exchange exchange) {
        send(exchange.requestBytes());
        receive(exchange.replyBytes());
    }

    /** Waits for the other end's FIN. */
    public void awaitEnd() {
        remote.tell(sockets -> sockets.awaitEnd(number));
    }

    /** Sends a FIN, and can still receive. */
    public void halfClose() {
        remote.tell(sockets -> sockets.halfClose(number));
    }

    /** Closes with a RST. */
    public void reset() {
        remote.tell(sockets -> sockets.reset(number));
    }
}
