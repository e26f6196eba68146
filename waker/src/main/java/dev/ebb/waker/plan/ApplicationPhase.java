package dev.ebb.waker.plan;

import dev.ebb.v1.WakerPlan;

/** An application's phase, as far as the waker tells them apart. */
public enum ApplicationPhase {
    AWAKE,
    ASLEEP,
    /** Asleep, and no call wakes it. */
    FORCED,
    WAKING;

    static ApplicationPhase of(WakerPlan.Phase phase) {
        return switch (phase) {
            case AWAKE -> AWAKE;
            case WAKING -> WAKING;
            case STOPPING, ASLEEP, PHASE_UNSPECIFIED, UNRECOGNIZED -> ASLEEP;
        };
    }
}
