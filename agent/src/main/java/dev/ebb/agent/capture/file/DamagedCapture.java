package dev.ebb.agent.capture.file;

import java.io.IOException;

/** A file's structure makes no sense from here on. */
public final class DamagedCapture extends IOException {
    public DamagedCapture(String message) {
        super(message);
    }
}
