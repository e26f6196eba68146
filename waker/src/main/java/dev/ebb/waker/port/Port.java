package dev.ebb.waker.port;

import dev.ebb.waker.plan.Route;

/** A socket on which the waker listens for one route at a time. */
public interface Port {
    /** Takes in those that have called under the plan that is about to end. */
    void catchUp();

    /** From now on it serves this route, which may be another application's. */
    void replan(Route route);

    void close();
}
