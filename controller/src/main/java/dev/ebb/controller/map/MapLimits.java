package dev.ebb.controller.map;

/** Past {@code maxHalves}, of which an edge has one or two, new addresses are folded and the oldest edges dropped. */
public record MapLimits(int maxHalves) {
    /** How many edges all agents together may hold. Agents count by pod, and the map by workload. */
    public int maxAgentEdges() {
        return Math.max(maxHalves + maxHalves / 4, 100_000);
    }

    /** How many deltas can still be corrected. */
    public int maxDeltas() {
        return Math.max(maxHalves / 2, 1_000);
    }

    /** How many claims to an address or a port are remembered. Each takes about 400 bytes. */
    public int maxEndpoints() {
        return Math.max(maxHalves / 8, 10_000);
    }

    /** Of how many halves the rhythms are followed. Each takes up to 6 KiB. */
    public int maxFollowedHalves() {
        return Math.max(maxHalves / 48, 2_000);
    }

    /** How many containers of workloads have a history of their use. */
    public int maxContainers() {
        return Math.max(maxHalves / 25, 30_000);
    }

    /** How many of the halves may have a bare address. Those cost the most, and must not crowd out the others. */
    public int maxAddressHalves() {
        return Math.max(maxHalves / 5, 1_000);
    }
}
