package dev.ebb.waker;

/** A socket on which the waker listens for one route at a time. */
sealed interface Port permits TcpPort, UdpPort {
    /** Takes in those that have called under the plan that is about to end. */
    void catchUp();

    /** From now on it serves this route, which may be another application's. */
    void replan(Route route);

    void close();
}
