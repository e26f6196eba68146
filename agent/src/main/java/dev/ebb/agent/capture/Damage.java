package dev.ebb.agent.capture;

import java.io.IOException;

/** A file's structure makes no sense from here on. */
final class Damage extends IOException {
    Damage(String message) {
        super(message);
    }
}
