package dev.ebb.waker;

/** A caller's TCP connection, in one of its three stages: a {@link Call}, then a {@link Splice} or an {@link Answer}. */
interface Connection {
    /** The waker is about to exit. */
    void abandon();
}
