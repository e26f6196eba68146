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
import org.jspecify.annotations.Nullable;

/** Remembers what the API server answered, so that few calls wait for it and an outage of it cuts nobody off. */
final class ReviewCache<K, V> {
    /** How long a yes stands before it is asked for again. */
    static final Duration FRESH = Duration.ofMinutes(1);

    /** How long a yes stands while the API server can't be asked. */
    static final Duration GRACE = Duration.ofMinutes(15);

    /** How long a no stands, and how long to wait after a failure. */
    static final Duration BRIEF = Duration.ofSeconds(5);

    /** How many questions that have no yes may be with the API server at once. */
    static final int MAX_STRANGERS = 32;

    /** And how many that have one. Each takes a connection of its own. For the others, the yes stands until a later call. */
    static final int MAX_RENEWALS = 16;

    private static final int MAX_REMEMBERED = 20_000;

    /** Empty is a no. */
    interface Question<V> {
        Optional<V> ask() throws IOException;
    }

    private record Yes<V>(V answer, Instant given, Instant askAgain) {}

    private final InstantSource clock;
    private final Outage outage;
    private final Semaphore strangers = new Semaphore(MAX_STRANGERS);
    private final Semaphore renewals = new Semaphore(MAX_RENEWALS);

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
        Yes<V> standing = known != null && now.isBefore(known.given.plus(GRACE)) ? known : null;
        Semaphore turns = standing == null ? strangers : renewals;
        if (!turns.tryAcquire()) {
            return answerOf(
                    standing,
                    Status.RESOURCE_EXHAUSTED.withDescription(
                            "more than " + MAX_STRANGERS + " new callers are being checked; try again"));
        }
        try {
            return remember(key, question.ask(), now);
        } catch (IOException e) {
            outage.failed(KubeClients.cause(e));
            if (standing != null) {
                Instant askAgain = clock.instant().plus(BRIEF);
                granted.asMap().replace(key, standing, new Yes<>(standing.answer, standing.given, askAgain));
            }
            return answerOf(
                    standing,
                    Status.UNAVAILABLE.withDescription(
                            "the controller can't check callers with the API server; see its log"));
        } finally {
            turns.release();
        }
    }

    private Optional<V> answerOf(@Nullable Yes<V> yes, Status otherwise) {
        if (yes == null) {
            throw otherwise.asRuntimeException();
        }
        return Optional.of(yes.answer);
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
