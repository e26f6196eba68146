package dev.ebb.daemon.monitor;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.ebb.wire.BearerToken;
import io.grpc.StatusRuntimeException;
import io.netty.channel.ChannelPipeline;
import java.net.InetAddress;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Shows names for a token that passes review. Where a request comes from counts for nothing: a port can be forwarded. */
public final class TokenScrapeAuthorizer implements ScrapeAuthorizer {
    /** Twice what the review lets strangers keep waiting, so that they can't take a known collector's place. */
    public static final int MAX_REVIEWS = 128;

    private final Consumer<String> review;
    private final Consumer<ChannelPipeline> tls;
    private final Semaphore places = new Semaphore(MAX_REVIEWS);

    /** {@code review} may block, and refuses a token by throwing a {@link StatusRuntimeException}. */
    public TokenScrapeAuthorizer(Consumer<String> review, Consumer<ChannelPipeline> tls) {
        this.review = review;
        this.tls = tls;
    }

    @Override
    public void prepare(ChannelPipeline connection) {
        tls.accept(connection);
    }

    @Override
    public CompletableFuture<Verdict> check(InetAddress from, @Nullable String authorization) {
        if (authorization == null) {
            return completedFuture(new Granted(false));
        }
        Optional<String> token = BearerToken.tokenIn(authorization);
        if (token.isEmpty()) {
            return completedFuture(
                    new Refused(401, "the header must be 'Authorization: Bearer TOKEN', or be left out"));
        }
        if (!places.tryAcquire()) {
            return completedFuture(new Refused(429, MAX_REVIEWS + " tokens are being checked already; try again"));
        }
        return CompletableFuture.supplyAsync(() -> verdict(token.get()), Thread::startVirtualThread);
    }

    private Verdict verdict(String token) {
        try {
            review.accept(token);
            return new Granted(true);
        } catch (StatusRuntimeException e) {
            int status = switch (e.getStatus().getCode()) {
                case UNAUTHENTICATED -> 401;
                case PERMISSION_DENIED -> 403;
                case RESOURCE_EXHAUSTED -> 429;
                default -> 503;
            };
            return new Refused(status, String.valueOf(e.getStatus().getDescription()));
        } finally {
            places.release();
        }
    }
}
