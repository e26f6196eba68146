package dev.ebb.controller.grpc;

import dev.ebb.controller.request.RequestRefused;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells a caller why its request failed. */
final class Statuses {
    private static final Logger LOG = LoggerFactory.getLogger(Statuses.class);

    private Statuses() {}

    static StatusRuntimeException of(RuntimeException e) {
        return switch (e) {
            case StatusRuntimeException status -> status;
            case RequestRefused refusal ->
                status(refusal.reason()).withDescription(refusal.getMessage()).asRuntimeException();
            default -> {
                LOG.error("a request failed", e);
                yield Status.INTERNAL
                        .withDescription("see the controller's log")
                        .asRuntimeException();
            }
        };
    }

    private static Status status(RequestRefused.Reason reason) {
        return switch (reason) {
            case MALFORMED -> Status.INVALID_ARGUMENT;
            case TOO_MUCH -> Status.RESOURCE_EXHAUSTED;
            case NOT_READY -> Status.UNAVAILABLE;
            case NOT_FOUND -> Status.NOT_FOUND;
            case NODE_TAKEN -> Status.ALREADY_EXISTS;
            case RUN_ENDED -> Status.FAILED_PRECONDITION;
            case STREAM_REPLACED -> Status.ABORTED;
        };
    }
}
