package dev.ebb.page;

import dev.ebb.v1.Peer;
import java.time.Duration;
import java.util.List;

/**
 * All that the page can change, with the permissions of the user who serves it. A call may take a while. It throws an
 * {@link IllegalArgumentException} for a bad argument, and a {@code Failure} if it is refused.
 */
public interface Controls {
    void sleep(String namespace, String rule);

    void wake(String namespace, String rule);

    void keepAwake(String namespace, String rule, Duration time);

    void endKeepAwake(String namespace, String rule);

    void enforce(String namespace, String rule);

    void setIdleAfter(String namespace, String rule, Duration idleAfter);

    /** Makes a rule in DryRun mode. */
    void create(String namespace, String rule, List<Peer> workloads, Duration idleAfter, boolean ignoresClockwork);
}
