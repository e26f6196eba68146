package dev.ebb.controller.request;

/** A request that the controller won't carry out. Nothing of it has been applied. */
public final class RequestRefused extends RuntimeException {
    public enum Reason {
        MALFORMED,
        TOO_MUCH,
        NOT_READY,
        NOT_FOUND,
        /** Another agent is reporting for the node. */
        NODE_TAKEN,
        /** A later run has taken this one's place for good. */
        RUN_ENDED,
        /** The same run has opened a later stream, or this one was silent for too long. */
        STREAM_REPLACED
    }

    private final Reason reason;

    public RequestRefused(Reason reason, String message) {
        super(message);
        this.reason = reason;
    }

    public Reason reason() {
        return reason;
    }
}
