package dev.ebb.kube;

import java.io.IOException;
import java.time.Duration;

/** The API server answered, with an error. */
public final class ApiException extends IOException {
    private final int code;
    private final Duration retryAfter;

    public ApiException(int code, String message) {
        this(code, message, Duration.ZERO);
    }

    ApiException(int code, String message, Duration retryAfter) {
        super(message.isEmpty() ? "HTTP status " + code : message);
        this.code = code;
        this.retryAfter = retryAfter;
    }

    /** How long the server has asked to be left alone. */
    Duration retryAfter() {
        return retryAfter;
    }

    public boolean isForbidden() {
        return code == 403;
    }

    public boolean isNotFound() {
        return code == 404;
    }

    /** Someone else changed the object first. */
    public boolean isConflict() {
        return code == 409;
    }

    /** Also what a JSON patch gets whose test fails. */
    public boolean isInvalid() {
        return code == 422;
    }

    /** The server is shedding load. */
    public boolean isOverloaded() {
        return code == 429;
    }

    /** The request itself is at fault, so the same one will fail again. */
    public boolean isFinal() {
        return code == 400 || code == 403 || code == 404 || code == 405 || code == 422;
    }

    /** The server no longer has the changes that a watch asked for. */
    boolean isExpired() {
        return code == 410;
    }

    /** It is about this client or this moment, and not about the object. */
    public boolean isPassing() {
        return code == 401 || code == 429;
    }
}
