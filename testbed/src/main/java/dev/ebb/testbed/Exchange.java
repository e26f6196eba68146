package dev.ebb.testbed;

import java.io.Serializable;

/** A request and its reply over TCP, by their sizes, and the end that then closes first. Give both ends the same. */
public record Exchange(int requestBytes, int replyBytes, boolean serverClosesFirst) implements Serializable {
    public Exchange {
        if (requestBytes < 0 || replyBytes < 0) {
            throw new IllegalArgumentException("a size is negative");
        }
    }

    /** The server answers one request after another until the client closes. */
    public static Exchange clientCloses(int requestBytes, int replyBytes) {
        return new Exchange(requestBytes, replyBytes, false);
    }

    /** The server closes after one reply. */
    public static Exchange serverCloses(int requestBytes, int replyBytes) {
        return new Exchange(requestBytes, replyBytes, true);
    }
}
