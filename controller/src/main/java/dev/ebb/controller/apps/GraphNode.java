package dev.ebb.controller.apps;

import dev.ebb.v1.Peer;
import java.util.ArrayList;
import java.util.List;

/** A workload with its neighbours, while it is being grouped. The lists may have repeats. */
final class GraphNode {
    final Peer peer;
    final WorkloadTraits traits;
    final String label;
    final List<Peer> entryPoints = new ArrayList<>(0);

    /** The workloads of its own namespace that it uses, and that use it. */
    final List<GraphNode> callees = new ArrayList<>(0);

    final List<GraphNode> callers = new ArrayList<>(0);

    /** The same, of other namespaces. Only their names may be used, as a viewer of this one sees no more of them. */
    final List<Peer> foreignCallees = new ArrayList<>(0);

    final List<Peer> foreignCallers = new ArrayList<>(0);

    /** Those that it stays with, whatever the edges say, as they came together or their application is stopped. */
    final List<GraphNode> companions = new ArrayList<>(0);

    /** Whether it has an edge from, or to, anything that is not a workload. */
    boolean calledByOthers;

    boolean callsOthers;

    /** Why it is shared, or empty. */
    String shared = "";

    /** The number of its group, or -1. */
    int group = -1;

    GraphNode(Peer peer, WorkloadTraits traits) {
        this.peer = peer;
        this.traits = traits;
        label = traits.label();
    }

    void join(GraphNode other) {
        companions.add(other);
        other.companions.add(this);
    }

    boolean isShared() {
        return !shared.isEmpty();
    }

    boolean hasEntryPoint() {
        return !entryPoints.isEmpty();
    }

    boolean hasNeighbours() {
        return !callers.isEmpty() || !callees.isEmpty();
    }

    boolean isCalledFromOutside() {
        return calledByOthers || !foreignCallers.isEmpty();
    }

    boolean hasEdges() {
        return hasNeighbours() || isCalledFromOutside() || callsOthers || !foreignCallees.isEmpty();
    }
}
