package dev.ebb.testbed;

/** A listening TCP socket. The connections that it accepted outlive it. */
public final class Listener extends Handle {
    Listener(ActorPipes remote, int number) {
        super(remote, number);
    }

    /** Takes the next connection. The kernel completes handshakes by itself, so connect first and accept after. */
    public Connection accept() {
        return new Connection(remote, remote.ask(sockets -> sockets.accept(number)));
    }

    /** From now on accepts and answers every connection in the background. */
    public Listener serve(Exchange exchange) {
        remote.tell(sockets -> sockets.serve(number, exchange));
        return this;
    }

    /** Waits until this many connections in all have been served and closed. */
    public void awaitServed(int connections) {
        remote.tell(sockets -> sockets.awaitServed(number, connections));
    }
}
