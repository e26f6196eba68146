package dev.ebb.agent;

import org.jspecify.annotations.Nullable;

/** Where a flow's last sighting went. A source that keeps one for a flow spares the agent naming it again each time. */
final class Trail {
    final Flow flow;

    EdgeTable.@Nullable Entry entry;

    /** Of all that the name was worked out from. */
    long version;

    Trail(Flow flow) {
        this.flow = flow;
    }
}
