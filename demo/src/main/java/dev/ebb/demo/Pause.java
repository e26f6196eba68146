package dev.ebb.demo;

import java.time.Duration;

/** How the demo waits, and learns that it is to end early. */
public interface Pause {
    /** Waits for at most this long, and says whether to stop. */
    boolean await(Duration limit);
}
