package dev.ebb.controller.ingest;
import dev.ebb.controller.map.SideTotals;
import dev.ebb.controller.table.StoredTable;

import dev.ebb.controller.naming.Call;
import dev.ebb.controller.table.Column;
/** The edges of all agents, in one table. The owner of a row is the name of its node. */
public final class AgentEdges {
    public final StoredTable<String> table = new StoredTable<>(AgentEdge.WIDTH, AgentEdge.ID);
    final Column<Call> calls = new Column<>();
    final Column<SideTotals> sides = new Column<>();

    AgentEdge get(int row) {
        return new AgentEdge(this, row);
    }

    AgentEdge add(String node, long id) {
        AgentEdge edge = get(table.add(_ -> node));
        edge.begin(id);
        return edge;
    }

    /** Its row stays for as long as one of its deltas may be corrected. */
    void remove(AgentEdge edge) {
        table.remove(edge.row);
        freeIfUnused(edge);
    }

    void freeIfUnused(AgentEdge edge) {
        if (edge.latestDelta() < 0 && table.isRemoved(edge.row)) {
            calls.set(edge.row, null);
            sides.set(edge.row, null);
            table.free(edge.row);
        }
    }
}
