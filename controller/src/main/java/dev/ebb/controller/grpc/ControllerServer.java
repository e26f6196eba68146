package dev.ebb.controller.grpc;

import dev.ebb.controller.Controller;
import dev.ebb.controller.RuleSource;
import dev.ebb.controller.auth.AccessPolicy;
import dev.ebb.controller.store.Store;
import dev.ebb.v1.IngestServiceGrpc;
import dev.ebb.wire.Failure;
import io.grpc.InsecureServerCredentials;
import io.grpc.Metadata;
import io.grpc.Server;
import io.grpc.ServerCall;
import io.grpc.ServerInterceptors;
import io.grpc.health.v1.HealthCheckResponse.ServingStatus;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.protobuf.services.HealthStatusManager;
import io.grpc.protobuf.services.ProtoReflectionServiceV1;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a controller: serves it over gRPC, with health and reflection, steps it, and stores it. */
public final class ControllerServer implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ControllerServer.class);
    private static final int STEP_MILLIS = 100;
    private static final int FLUSH_MILLIS = 250;
    private static final int HISTORY_MILLIS = 250;
    private static final int METER_MILLIS = 1_000;
    private static final int DRAIN_SECONDS = 5;
    private static final int MAX_REQUEST_BYTES = 4 << 20;

    /**
     * What each agent may send ahead, and so what waits here while the controller is behind. It is fixed, as tuning it would send each
     * agent a ping for each report.
     */
    private static final int WINDOW_BYTES = 64 << 10;

    private final Store store;
    private final RuleSource rules;
    private final Server server;
    private final AdmissionInterceptor admission = new AdmissionInterceptor();
    private final HealthStatusManager health = new HealthStatusManager();
    private final ScheduledExecutorService threads = Executors.newScheduledThreadPool(
            4, Thread.ofPlatform().name("ebb-controller-", 1).factory());

    private final IngestExecutor ingesting = new IngestExecutor();

    /** Starts serving, and owns the store from here on. Throws a {@link Failure} if it can't listen. */
    public ControllerServer(Store store, InetSocketAddress address, AccessPolicy access) {
        this(store, address, access, () -> false);
    }

    /**
     * A server that is watched over.
     *
     * @param stepped is called after each step, and says whether to turn new consumers away
     */
    public ControllerServer(Store store, InetSocketAddress address, AccessPolicy access, BooleanSupplier stepped) {
        this(store, RuleSource.NONE, address, access, stepped);
    }

    /** A server that also tells of a cluster's rules. */
    public ControllerServer(
            Store store, RuleSource rules, InetSocketAddress address, AccessPolicy access, BooleanSupplier stepped) {
        this.store = store;
        this.rules = rules;
        Controller controller = store.controller();
        try {
            server = listen(controller, address, access);
        } catch (RuntimeException e) {
            store.close();
            throw e;
        }
        every(STEP_MILLIS, () -> {
            showHealth(controller);
            controller.stepMap();
            admission.shed(stepped.getAsBoolean());
        });
        every(FLUSH_MILLIS, store::flushIfDue);
        every(HISTORY_MILLIS, controller::stepHistories);
        every(METER_MILLIS, controller.costs()::step);
    }

    private Server listen(Controller controller, InetSocketAddress address, AccessPolicy access) {
        String where = address.getHostString() + ":" + address.getPort();
        if (access.credentials() instanceof InsecureServerCredentials
                && !address.getAddress().isLoopbackAddress()) {
            throw new Failure("without TLS the controller listens on loopback only, not on " + where
                    + ": configure TLS, or use 127.0.0.1");
        }
        showHealth(controller);
        try {
            return NettyServerBuilder.forAddress(address, access.credentials())
                    .addService(ServerInterceptors.intercept(
                            new IngestService(controller, access, ingesting), access.interceptor()))
                    .addService(ServerInterceptors.intercept(
                            new MapService(controller, access, admission.largeAnswers), access.interceptor()))
                    .addService(ServerInterceptors.intercept(
                            new ApplicationService(controller, rules, access), access.interceptor()))
                    .addService(ServerInterceptors.intercept(
                            new RuleService(controller, rules, access), access.interceptor()))
                    .addService(
                            ServerInterceptors.intercept(new UsageService(controller, access), access.interceptor()))
                    .addService(ServerInterceptors.intercept(new CostService(controller, access), access.interceptor()))
                    .addService(ServerInterceptors.intercept(new ReplicaService(store, access), access.interceptor()))
                    .addService(health.getHealthService())
                    .addService(ProtoReflectionServiceV1.newInstance())
                    .intercept(admission)
                    .callExecutor(this::executorOf)
                    .maxInboundMessageSize(MAX_REQUEST_BYTES)
                    .flowControlWindow(WINDOW_BYTES)
                    .maxConcurrentCallsPerConnection(512)
                    .keepAliveTime(30, TimeUnit.SECONDS)
                    .permitKeepAliveTime(10, TimeUnit.SECONDS)
                    .build()
                    .start();
        } catch (IOException e) {
            String cause = (e.getCause() == null ? e : e.getCause()).getMessage();
            throw new Failure("can't listen on " + where + " (" + cause + "): pass another --listen", e);
        }
    }

    private <Q, A> @Nullable Executor executorOf(ServerCall<Q, A> call, Metadata headers) {
        return IngestServiceGrpc.SERVICE_NAME.equals(call.getMethodDescriptor().getServiceName())
                ? ingesting.forStream()
                : null;
    }

    private void showHealth(Controller controller) {
        health.setStatus(
                HealthStatusManager.SERVICE_NAME_ALL_SERVICES,
                controller.isReady() ? ServingStatus.SERVING : ServingStatus.NOT_SERVING);
    }

    private void every(int millis, Runnable work) {
        Runnable guarded = () -> {
            try {
                work.run();
            } catch (RuntimeException e) { // which would silently end the schedule
                LOG.error("a step failed", e);
            }
        };
        var _ = threads.scheduleWithFixedDelay(guarded, millis, millis, TimeUnit.MILLISECONDS);
    }

    /** For the page, whose calls are shed like those on the port. */
    public LocalApi openLocalApi(AccessPolicy access) {
        return new LocalApi(store.controller(), rules, access, admission);
    }

    public int port() {
        return server.getPort();
    }

    public boolean isShedding() {
        return admission.isShedding();
    }

    /** How many calls were refused to shed load. */
    public long turnedAway() {
        return admission.turnedAway();
    }

    /** Takes no new calls, ends the streams, lets the answers under way finish, and then stores all that it holds. */
    @Override
    public void close() {
        health.enterTerminalState();
        server.shutdown();
        admission.endStreams();
        awaitEnd(DRAIN_SECONDS);
        server.shutdownNow();
        awaitEnd(1);
        threads.close();
        ingesting.close();
        if (!store.flush()) {
            LOG.error("the last changes could not be stored; agents that stay up will report them again");
        }
        store.close();
        store.controller().costs().flush();
    }

    private void awaitEnd(int seconds) {
        try {
            var _ = server.awaitTermination(seconds, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
