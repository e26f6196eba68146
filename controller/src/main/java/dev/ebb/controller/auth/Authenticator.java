package dev.ebb.controller.auth;

import dev.ebb.controller.tls.Certificates;
import dev.ebb.controller.tls.ServerTls;
import dev.ebb.kube.ApiTransport;
import dev.ebb.kube.Installation;
import dev.ebb.wire.BearerToken;
import dev.ebb.wire.Failure;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerCredentials;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Serves TLS, and lets a call through only with a token. A service then asks for the right that the call needs. */
public final class Authenticator implements AccessPolicy, AutoCloseable {
    private static final Context.Key<AuthorizedCall<?, ?>> CALL = Context.key("authorized-call");
    private static final Duration ROUND = Duration.ofSeconds(15);

    private final Certificates certificates;
    private final Installation installation;
    private final TokenReviews reviews;
    private final long roundMillis;
    private final ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(
            2, Thread.ofPlatform().daemon().name("trust").factory());

    /** Returns once a certificate is in hand: the user's from {@code directory}, or else Ebb's own. */
    public static Authenticator open(KubernetesClient client, Installation installation, @Nullable Path directory) {
        try {
            return new Authenticator(client, installation, directory, InstantSource.system(), ROUND);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new Failure("stopped while waiting for a certificate", e);
        }
    }

    Authenticator(
            KubernetesClient client,
            Installation installation,
            @Nullable Path directory,
            InstantSource clock,
            Duration round)
            throws InterruptedException {
        ApiTransport api = new ApiTransport(client, Duration.ofSeconds(10));
        this.installation = installation;
        reviews = new TokenReviews(api, clock);
        certificates = new Certificates(api, installation, Certificates.Use.CONTROLLER, directory, clock);
        certificates.awaitFirst();
        roundMillis = round.toMillis();
        timer.setRemoveOnCancelPolicy(true);
        var _ = eachRound(certificates::refresh);
    }

    private Future<?> eachRound(Runnable task) {
        return timer.scheduleWithFixedDelay(task, roundMillis, roundMillis, TimeUnit.MILLISECONDS);
    }

    @Override
    public ServerCredentials credentials() {
        return certificates.credentials();
    }

    public ServerTls tls() {
        return new ServerTls(installation, certificates.tls(), certificates::authorities);
    }

    @Override
    public ServerInterceptor interceptor() {
        return this::admit;
    }

    private <Q, A> ServerCall.Listener<Q> admit(ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
        try {
            String token = BearerToken.tokenIn(headers)
                    .orElseThrow(() -> Status.UNAUTHENTICATED
                            .withDescription("the call needs the header 'authorization: Bearer TOKEN'")
                            .asRuntimeException());
            reviews.caller(token);
            AuthorizedCall<Q, A> authorized = new AuthorizedCall<>(call, reviews, token);
            ServerCall.Listener<Q> service =
                    Contexts.interceptCall(Context.current().withValue(CALL, authorized), authorized, headers, next);
            // Each call has rounds of its own, or the API server would be asked about all agents at once.
            Future<?> rechecks = eachRound(() -> Thread.startVirtualThread(authorized::recheck));
            return authorized.listen(service, () -> rechecks.cancel(false));
        } catch (StatusRuntimeException e) {
            call.close(e.getStatus(), new Metadata());
            return new ServerCall.Listener<>() {};
        }
    }

    @Override
    public Consumer<String> requireAgent() {
        TokenIdentity caller = CALL.get().require(Permission.REPORT);
        return node -> requireNode(caller, node);
    }

    private static void requireNode(TokenIdentity caller, String node) {
        if (caller.node().isEmpty() || !caller.node().equals(node)) {
            throw Status.PERMISSION_DENIED
                    .withDescription(
                            caller.node().isEmpty()
                                    ? "the token is not that of a pod on a node, so it can report for none"
                                    : "the token can report only for the node " + caller.node())
                    .asRuntimeException();
        }
    }

    @Override
    public void requireRead(String namespace) {
        if (!namespace.isEmpty() && !Installation.isNamespace(namespace)) {
            throw Status.INVALID_ARGUMENT
                    .withDescription("the filter's namespace is not a valid name")
                    .asRuntimeException();
        }
        CALL.get().require(Permission.read(namespace));
    }

    @Override
    public void requireReplica() {
        CALL.get().require(Permission.COPY_STORE);
    }

    /**
     * For a request that is no gRPC call. It may wait for the API server, and throws the {@link StatusRuntimeException}
     * that a call to read all namespaces would get.
     */
    public void requireReadAll(String token) {
        reviews.require(reviews.caller(token), Permission.read(""));
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }
}
