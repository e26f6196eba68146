package dev.ebb.waker;

/** A socket on which the waker listens for one route at a time. */
sealed interface Port permits TcpPort, UdpPort {
    /** From now on it serves this route, which may be another application's. */
    void replan(Route route);

    void close();
}
