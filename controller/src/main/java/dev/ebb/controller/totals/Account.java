package dev.ebb.controller.totals;

import dev.ebb.v1.Peer;

/**
 * What totals are kept for: a workload or a volume in a node pool or, with no name, the pool itself.
 *
 * @param pool empty for the nodes that are in none
 */
public record Account(String namespace, String kind, String name, String pool) {
    public static Account of(Peer workload, String pool) {
        return new Account(workload.getNamespace(), workload.getKind(), workload.getName(), pool);
    }

    public static Account ofPool(String pool) {
        return new Account("", "", "", pool);
    }

    public boolean isPool() {
        return name.isEmpty();
    }

    /** For the workloads of its namespace that a day has no room to name. */
    Account others() {
        return new Account(namespace, "", "(others)", pool);
    }
}
