package dev.ebb.operator.sleep.run;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;

/** Lets the rules of a policy that is edited or deleted wake a few at a time, so that the cluster can start their pods. */
final class WakePacer {
    static final int AT_ONCE = 10;

    /** One that takes longer holds up no other. */
    static final Duration TURN = Duration.ofSeconds(30);

    private final InstantSource clock;

    /** By the rule's UID. */
    private final Map<String, Instant> admitted = new HashMap<>();

    WakePacer(InstantSource clock) {
        this.clock = clock;
    }

    /** Takes a turn, if one is free. */
    synchronized boolean admits(String uid) {
        Instant now = clock.instant();
        admitted.values().removeIf(since -> since.plus(TURN).isBefore(now));
        if (admitted.size() < AT_ONCE) {
            admitted.putIfAbsent(uid, now);
        }
        return admitted.containsKey(uid);
    }

    /** The rule is awake, or has gone. */
    synchronized void done(String uid) {
        admitted.remove(uid);
    }
}
