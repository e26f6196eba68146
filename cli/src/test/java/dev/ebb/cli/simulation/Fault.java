package dev.ebb.cli.simulation;

/** What may go wrong in a schedule. Each schedule draws some of these. Nodes' clocks are always wrong. */
enum Fault {
    /** Pods are killed, and the address of any that ends is free again within two seconds. */
    ADDRESS_REUSE,
    /** The controller's watch, or an agent's, falls up to 40 s behind. */
    LAGGING_WATCH,
    AGENT_CRASH,
    AGENT_PAUSE,
    /** An agent's table holds only a few edges. */
    SMALL_TABLE,
    CONTROLLER_CRASH,
    /** The controller crashes, and finds its file damaged. */
    DAMAGED_STORE,
    /** The controller crashes, and comes back on a machine whose clock is up to 30 s off. */
    CONTROLLER_CLOCK,
    /** A stream is reset, and what was on its way is lost. */
    RESET,
    /** Nothing gets through, in one direction or in both, and neither end is told. */
    PARTITION,
    /** Streams are held up one by one, so that old ones arrive after new, and earlier reports come again. */
    REORDERING,
    /** Nothing is called for so long that agents drop their edges. */
    LONG_QUIET,
    /** For seconds on end, the API server refuses some of the reconcilers' requests. */
    REFUSED_REQUEST,
    /** A write lands, and its answer is lost. */
    LOST_ANSWER,
    /** A write fails, and lands up to 10 s later. */
    LATE_WRITE,
    /** The owner sets a workload's replicas, in whichever phase its rule is. */
    USER_SCALES
}
