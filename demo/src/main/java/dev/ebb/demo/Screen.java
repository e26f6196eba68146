package dev.ebb.demo;

/** Shows the demo as it goes. */
sealed interface Screen permits Animation, Narration {
    void show(View view);

    /** Leaves the final map and timers to be read. */
    void finish(View view);
}
