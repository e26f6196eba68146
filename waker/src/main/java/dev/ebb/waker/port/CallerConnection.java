package dev.ebb.waker.port;

/** A caller's TCP connection, in one of its three stages: a {@code HeldConnection}, then a {@code ProxiedConnection} or an {@code AnsweredConnection}. */
public interface CallerConnection {
    /** The waker is about to exit. */
    void abandon();
}
