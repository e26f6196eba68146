package dev.ebb.demo;

import java.time.Duration;

/** What the shop's visitors are doing. */
enum Scene {
    SHOPPING("Visitors are shopping. Nobody calls reports but the kubelet's probes."),
    BROWSING("Visitors see only the front page. api stays connected to db, in silence."),
    ORDERING("Orders come in again.");

    /** How long a workload must go unused to be idle: short, so that it happens while one watches. */
    static final Duration IDLE_AFTER = Duration.ofSeconds(4);

    private static final Duration LENGTH = Duration.ofSeconds(7);

    final String caption;

    Scene(String caption) {
        this.caption = caption;
    }

    /** After the first scene, the other two take turns for as long as the demo runs. */
    static Scene at(Duration elapsed) {
        long number = elapsed.dividedBy(LENGTH);
        return number == 0 ? SHOPPING : number % 2 == 1 ? BROWSING : ORDERING;
    }
}
