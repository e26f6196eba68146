package dev.ebb.agent.table;

import dev.ebb.agent.flow.Flow;
import org.jspecify.annotations.Nullable;

/** Where a flow's last sighting went. A source that keeps one for a flow spares the agent naming it again each time. */
public final class FlowCursor {
    public final Flow flow;

    public EdgeTable.@Nullable Entry entry;

    /** Of all that the name was worked out from. */
    public long version;

    /** The name by which its latest connection had found the server. It outlasts the DNS answer. */
    public String hostname = "";

    public FlowCursor(Flow flow) {
        this.flow = flow;
    }
}
