package dev.ebb.controller.trust;

import io.grpc.ForwardingServerCall.SimpleForwardingServerCall;
import io.grpc.ForwardingServerCallListener.SimpleForwardingServerCallListener;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/** A call whose token was accepted. It remembers the rights that it has used, and ends when it loses one. */
final class Visit<Q, A> extends SimpleForwardingServerCall<Q, A> {
    private final Reviews reviews;
    private final String token;
    private final Set<Right> used = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean checking = new AtomicBoolean();
    private boolean closed;
    private volatile boolean evicted;

    Visit(ServerCall<Q, A> call, Reviews reviews, String token) {
        super(call);
        this.reviews = reviews;
        this.token = token;
    }

    Caller require(Right right) {
        Caller caller = reviews.caller(token);
        reviews.require(caller, right);
        used.add(right);
        return caller;
    }

    void recheck() {
        if (!checking.compareAndSet(false, true)) {
            return;
        }
        try {
            Caller caller = reviews.caller(token);
            used.forEach(right -> reviews.require(caller, right));
        } catch (StatusRuntimeException e) {
            evict(e.getStatus());
        } finally {
            checking.set(false);
        }
    }

    // A call is not thread-safe, and its service goes on writing to it until told that it has ended.
    private synchronized void evict(Status status) {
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
    Listener<Q> listen(Listener<Q> service, Runnable ended) {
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
