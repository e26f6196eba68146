package dev.ebb.wire;

import org.jspecify.annotations.Nullable;

/** A fault that the user can mend. Its message is one line with the cause and the cure, shown with no stack trace. */
public final class Failure extends RuntimeException {
    public Failure(String message) {
        super(message);
    }

    public Failure(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
