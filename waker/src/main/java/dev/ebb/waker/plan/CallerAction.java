package dev.ebb.waker.plan;

/** What to do with a caller now. */
public enum CallerAction {
    PASS,
    HOLD,
    /** Wait for more of its first bytes. */
    LISTEN,
    /** Answer with an empty 200. */
    REASSURE,
    SHOW_PAGE,
    /** Say until when it is down. */
    TURN_AWAY,
    /** Say that it sleeps. */
    DECLINE,
    CLOSE;

    public static CallerAction of(ApplicationPhase phase, CallerKind caller, boolean hasBackend, RequestKind intent) {
        if (hasBackend
                && (phase == ApplicationPhase.AWAKE
                        || phase == ApplicationPhase.WAKING
                        || caller == CallerKind.MEMBER)) {
            return PASS;
        }
        if (phase == ApplicationPhase.AWAKE) {
            return HOLD;
        }
        if (caller == CallerKind.MEMBER) {
            return phase == ApplicationPhase.WAKING ? HOLD : CLOSE;
        }
        boolean ignored = caller == CallerKind.IGNORED;
        CallerAction wanted = phase == ApplicationPhase.FORCED ? TURN_AWAY : HOLD;
        return switch (intent) {
            case UNKNOWN -> LISTEN;
            case HEALTH_CHECK -> REASSURE;
            case NAVIGATION -> ignored ? REASSURE : SHOW_PAGE;
            case REFUSED_WEB_SOCKET -> phase == ApplicationPhase.WAKING ? HOLD : DECLINE;
            case READ -> ignored ? REASSURE : wanted;
            case OTHER -> ignored ? CLOSE : wanted;
        };
    }

    /** Whether an outsider who gets this wanted the application, and did not reach it. */
    public boolean isUnmet() {
        return this == HOLD || this == SHOW_PAGE || this == TURN_AWAY;
    }

    public boolean isDemandIn(ApplicationPhase phase) {
        return phase == ApplicationPhase.ASLEEP && isUnmet();
    }
}
