package dev.ebb.controller.auth;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.ebb.kube.KubeClients;
import dev.ebb.kube.Outage;
import io.grpc.Status;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;
import java.util.concurrent.Semaphore;

/** Remembers what the API server answered, so that few calls wait for it and an outage of it cuts nobody off. */
final class ReviewCache<K, V> {
    /** How long a yes stands before it is asked for again. */
    static final Duration FRESH = Duration.ofMinutes(1);

    /** How long a yes stands while the API server can't be asked. */
    static final Duration GRACE = Duration.ofMinutes(15);

    /** How long a no stands, and how long to wait after a failure. */
    static final Duration BRIEF = Duration.ofSeconds(5);

    /** How many questions that never had a yes may be with the API server at once. */
    static final int MAX_STRANGERS = 32;

    private static final int MAX_REMEMBERED = 20_000;

    /** Empty is a no. */
    interface Question<V> {
        Optional<V> ask() throws IOException;
    }

    private record Yes<V>(V answer, Instant given, Instant askAgain) {}

    private final InstantSource clock;
    private final Outage outage;
    private final Semaphore strangers = new Semaphore(MAX_STRANGERS);

    // Apart, so that a flood of bad tokens pushes out no good one.
    private final Cache<K, Yes<V>> granted = CacheBuilder.newBuilder()
            .maximumSize(MAX_REMEMBERED)
            .expireAfterWrite(GRACE)
            .build();
    private final Cache<K, Instant> denied =
            CacheBuilder.newBuilder().maximumSize(1000).build();

    ReviewCache(InstantSource clock, Outage outage) {
        this.clock = clock;
        this.outage = outage;
    }

    /** Throws the status for the caller if there is no answer to be had. */
    Optional<V> get(K key, Question<V> question) {
        Instant now = clock.instant();
        if (denied.getIfPresent(key) instanceof Instant until && now.isBefore(until)) {
            return Optional.empty();
        }
        Yes<V> known = granted.getIfPresent(key);
        if (known != null && now.isBefore(known.askAgain)) {
            return Optional.of(known.answer);
        }
        if (known == null && !strangers.tryAcquire()) {
            throw Status.RESOURCE_EXHAUSTED
                    .withDescription("more than " + MAX_STRANGERS + " new callers are being checked; try again")
                    .asRuntimeException();
        }
        try {
            return remember(key, question.ask(), now);
        } catch (IOException e) {
            outage.failed(KubeClients.cause(e));
            if (known == null || !now.isBefore(known.given.plus(GRACE))) {
                throw Status.UNAVAILABLE
                        .withDescription("the controller can't check callers with the API server; see its log")
                        .asRuntimeException();
            }
            granted.asMap()
                    .replace(
                            key,
                            known,
                            new Yes<>(known.answer, known.given, clock.instant().plus(BRIEF)));
            return Optional.of(known.answer);
        } finally {
            if (known == null) {
                strangers.release();
            }
        }
    }

    private Optional<V> remember(K key, Optional<V> answer, Instant now) {
        outage.over();
        if (answer.isPresent()) {
            granted.put(key, new Yes<>(answer.get(), now, now.plus(FRESH)));
        } else {
            granted.invalidate(key);
            denied.put(key, now.plus(BRIEF));
        }
        return answer;
    }
}
