package dev.ebb.controller.trust;

import dev.ebb.controller.api.Access;
import dev.ebb.inventory.kube.Api;
import dev.ebb.inventory.kube.Installation;
import dev.ebb.wire.Bearer;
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
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/** Serves TLS, and lets a call through only with a token. A service then asks for the right that the call needs. */
public final class Gate implements Access, AutoCloseable {
    private static final Context.Key<Visit<?, ?>> VISIT = Context.key("visit");
    private static final Duration ROUND = Duration.ofSeconds(15);

    private final Certificates certificates;
    private final Installation installation;
    private final Reviews reviews;
    private final Set<Visit<?, ?>> visits = ConcurrentHashMap.newKeySet();
    private final ScheduledExecutorService timer = Executors.newScheduledThreadPool(
            2, Thread.ofPlatform().daemon().name("trust").factory());

    /** Returns once a certificate is in hand: the user's from {@code directory}, or else Ebb's own. */
    public static Gate open(KubernetesClient client, Installation installation, @Nullable Path directory) {
        try {
            return new Gate(client, installation, directory, InstantSource.system(), ROUND);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new Failure("stopped while waiting for a certificate", e);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Neither task throws.
    Gate(
            KubernetesClient client,
            Installation installation,
            @Nullable Path directory,
            InstantSource clock,
            Duration round)
            throws InterruptedException {
        Api api = new Api(client, Duration.ofSeconds(10));
        this.installation = installation;
        reviews = new Reviews(api, clock);
        certificates = new Certificates(api, installation, Certificates.Use.CONTROLLER, directory, clock);
        certificates.awaitFirst();
        long millis = round.toMillis();
        timer.scheduleWithFixedDelay(certificates::refresh, millis, millis, TimeUnit.MILLISECONDS);
        timer.scheduleWithFixedDelay(
                () -> visits.forEach(visit -> Thread.startVirtualThread(visit::recheck)),
                millis,
                millis,
                TimeUnit.MILLISECONDS);
    }

    @Override
    public ServerCredentials credentials() {
        return certificates.credentials();
    }

    public Installation installation() {
        return installation;
    }

    /** For being the server of TLS on a connection that the controller has made. */
    public SSLSocketFactory serverSockets() {
        return certificates.tls().getSocketFactory();
    }

    /** For serving the controller's certificate on another port. It follows each renewal. */
    public SSLContext tls() {
        return certificates.tls();
    }

    /** Those that a client has to trust, as PEM. */
    public String authorities() {
        return certificates.authorities();
    }

    @Override
    public ServerInterceptor interceptor() {
        return this::admit;
    }

    private <Q, A> ServerCall.Listener<Q> admit(ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
        try {
            String token = Bearer.tokenIn(headers)
                    .orElseThrow(() -> Status.UNAUTHENTICATED
                            .withDescription("the call needs the header 'authorization: Bearer TOKEN'")
                            .asRuntimeException());
            reviews.caller(token);
            Visit<Q, A> visit = new Visit<>(call, reviews, token);
            ServerCall.Listener<Q> service =
                    Contexts.interceptCall(Context.current().withValue(VISIT, visit), visit, headers, next);
            visits.add(visit);
            return visit.listen(service, () -> visits.remove(visit));
        } catch (StatusRuntimeException e) {
            call.close(e.getStatus(), new Metadata());
            return new ServerCall.Listener<>() {};
        }
    }

    @Override
    public void requireNode(String node) {
        Caller caller = VISIT.get().require(Right.REPORT);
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
        VISIT.get().require(Right.read(namespace));
    }

    /**
     * For a request that is no gRPC call. It may wait for the API server, and throws the {@link StatusRuntimeException}
     * that a call to read all namespaces would get.
     */
    public void requireReadAll(String token) {
        reviews.require(reviews.caller(token), Right.read(""));
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }
}
