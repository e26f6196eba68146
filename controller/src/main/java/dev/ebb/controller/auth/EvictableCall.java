package dev.ebb.controller.auth;

import io.grpc.ForwardingServerCall.SimpleForwardingServerCall;
import io.grpc.ForwardingServerCallListener.SimpleForwardingServerCallListener;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;

/** A call that any thread may end, behind its service's back. */
public class EvictableCall<Q, A> extends SimpleForwardingServerCall<Q, A> {
    private boolean closed;
    private volatile boolean evicted;

    public EvictableCall(ServerCall<Q, A> call) {
        super(call);
    }

    // A call is not thread-safe, and its service goes on writing to it until told that it has ended.
    public final synchronized void evict(Status status) {
        evicted |= !closed;
        close(status, new Metadata());
    }

    @Override
    public synchronized void sendHeaders(Metadata headers) {
        if (!closed) {
            super.sendHeaders(headers);
        }
    }

    @Override
    public synchronized void sendMessage(A message) {
        if (!closed) {
            super.sendMessage(message);
        }
    }

    @Override
    public synchronized void close(Status status, Metadata trailers) {
        if (!closed) {
            closed = true;
            super.close(status, trailers);
        }
    }

    /** To the service, an eviction looks as if the client had gone, which it knows how to clean up after. */
    public final Listener<Q> listen(Listener<Q> service, Runnable ended) {
        return new SimpleForwardingServerCallListener<>(service) {
            @Override
            public void onMessage(Q message) {
                unlessEvicted(() -> super.onMessage(message));
            }

            @Override
            public void onHalfClose() {
                unlessEvicted(super::onHalfClose);
            }

            @Override
            public void onCancel() {
                ended.run();
                super.onCancel();
            }

            @Override
            public void onComplete() {
                ended.run();
                if (evicted) {
                    super.onCancel();
                } else {
                    super.onComplete();
                }
            }
        };
    }

    private void unlessEvicted(Runnable step) {
        try {
            if (!evicted) {
                step.run();
            }
        } catch (StatusRuntimeException e) {
            evict(e.getStatus());
        }
    }
}
