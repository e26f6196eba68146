package dev.ebb.controller.auth;

import io.grpc.ServerCall;
import io.grpc.StatusRuntimeException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/** A call whose token was accepted. It remembers the rights that it has used, and ends when it loses one. */
final class AuthorizedCall<Q, A> extends EvictableCall<Q, A> {
    private final TokenReviews reviews;
    private final String token;
    private final Set<Permission> used = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean checking = new AtomicBoolean();

    AuthorizedCall(ServerCall<Q, A> call, TokenReviews reviews, String token) {
        super(call);
        this.reviews = reviews;
        this.token = token;
    }

    TokenIdentity require(Permission right) {
        TokenIdentity caller = reviews.caller(token);
        reviews.require(caller, right);
        used.add(right);
        return caller;
    }

    void recheck() {
        if (!checking.compareAndSet(false, true)) {
            return;
        }
        try {
            TokenIdentity caller = reviews.caller(token);
            used.forEach(right -> reviews.require(caller, right));
        } catch (StatusRuntimeException e) {
            evict(e.getStatus());
        } finally {
            checking.set(false);
        }
    }
}
