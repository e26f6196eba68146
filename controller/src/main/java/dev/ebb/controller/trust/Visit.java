package dev.ebb.controller.trust;

import dev.ebb.controller.api.Evictable;
import io.grpc.ServerCall;
import io.grpc.StatusRuntimeException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/** A call whose token was accepted. It remembers the rights that it has used, and ends when it loses one. */
final class Visit<Q, A> extends Evictable<Q, A> {
    private final Reviews reviews;
    private final String token;
    private final Set<Right> used = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean checking = new AtomicBoolean();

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
}
