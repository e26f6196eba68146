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
    /** Say until when it is down. */
    TURN_AWAY,
    CLOSE;

    static Verdict of(Phase phase, Caller caller, boolean hasBackend, Intent intent) {
        if (hasBackend && (phase == Phase.AWAKE || phase == Phase.WAKING || caller == Caller.MEMBER)) {
            return PASS;
        }
        if (phase == Phase.AWAKE) {
            return HOLD;
        }
        if (caller == Caller.MEMBER) {
            return phase == Phase.WAKING ? HOLD : CLOSE;
        }
        boolean ignored = caller == Caller.IGNORED;
        Verdict wanted = phase == Phase.FORCED ? TURN_AWAY : HOLD;
        return switch (intent) {
            case UNKNOWN -> LISTEN;
            case HEALTH_CHECK -> REASSURE;
            case NAVIGATION -> ignored ? REASSURE : SHOW_PAGE;
            case READ -> ignored ? REASSURE : wanted;
            case OTHER -> ignored ? CLOSE : wanted;
        };
    }

    /** Whether an outsider who gets this wanted the application, and did not reach it. */
    boolean isUnmet() {
        return this == HOLD || this == SHOW_PAGE || this == TURN_AWAY;
    }

    boolean isDemandIn(Phase phase) {
        return phase == Phase.ASLEEP && isUnmet();
    }
}
