package dev.ebb.waker;

/** What to do with a caller now. */
enum Verdict {
    PASS,
    HOLD,
    /** Wait for more of its first bytes. */
    LISTEN,
    /** Answer with an empty 200. */
    REASSURE,
    SHOW_PAGE,
    CLOSE;

    static Verdict of(Phase phase, Caller caller, boolean hasBackend, Intent intent) {
        if (hasBackend && (phase != Phase.ASLEEP || caller == Caller.MEMBER)) {
            return PASS;
        }
        if (phase == Phase.AWAKE) {
            return HOLD;
        }
        if (caller == Caller.MEMBER) {
            return phase == Phase.WAKING ? HOLD : CLOSE;
        }
        boolean ignored = caller == Caller.IGNORED;
        return switch (intent) {
            case UNKNOWN -> LISTEN;
            case HEALTH_CHECK -> REASSURE;
            case NAVIGATION -> ignored ? REASSURE : SHOW_PAGE;
            case READ -> ignored ? REASSURE : HOLD;
            case OTHER -> ignored ? CLOSE : HOLD;
        };
    }

    boolean isDemandIn(Phase phase) {
        return phase == Phase.ASLEEP && (this == HOLD || this == SHOW_PAGE);
    }
}
