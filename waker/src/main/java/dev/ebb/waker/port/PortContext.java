package dev.ebb.waker.port;

import dev.ebb.waker.io.SelectorLoop;

/**
 * What the ports and their callers share.
 *
 * @param changed has a report sent at once
 */
public record PortContext(
        SelectorLoop loop,
        ConnectionBudget budget,
        WakeDemands demands,
        LastUse activities,
        DialQueue dialQueue,
        Runnable changed) {}
