package dev.ebb.controller.grpc;

import dev.ebb.controller.auth.EvictableCall;
import dev.ebb.v1.IngestServiceGrpc;
import dev.ebb.v1.ReplicaServiceGrpc;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Stands before every service. Under load it turns new consumers away, before their tokens cost anything, but never an
 * agent. At shutdown it ends the streams, which would not end by themselves.
 */
final class AdmissionInterceptor implements ServerInterceptor {
    private static final Status SHEDDING = Status.RESOURCE_EXHAUSTED.withDescription(
            "it is above its --cpu-threshold and takes no new consumers: try again later");
    private static final Status STOPPING = Status.UNAVAILABLE.withDescription("it is shutting down");

    final LargeAnswers largeAnswers = new LargeAnswers();

    private final Set<EvictableCall<?, ?>> streams = ConcurrentHashMap.newKeySet();
    private final AtomicLong turnedAway = new AtomicLong();
    private volatile boolean shedding;
    private volatile boolean stopping;

    @Override
    public <Q, A> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
        MethodDescriptor<Q, A> method = call.getMethodDescriptor();
        if (shedding && isForConsumers(method)) {
            turnedAway.incrementAndGet();
            call.close(SHEDDING, new Metadata());
            return new ServerCall.Listener<>() {};
        }
        if (method.getType().serverSendsOneMessage()) {
            return next.startCall(call, headers);
        }
        EvictableCall<Q, A> stream = new EvictableCall<>(call);
        ServerCall.Listener<Q> listener = stream.listen(next.startCall(stream, headers), () -> streams.remove(stream));
        streams.add(stream);
        if (stopping) {
            stream.evict(STOPPING);
        }
        return listener;
    }

    private static boolean isForConsumers(MethodDescriptor<?, ?> method) {
        return method.getFullMethodName().startsWith("ebb.")
                && !IngestServiceGrpc.SERVICE_NAME.equals(method.getServiceName())
                && !ReplicaServiceGrpc.SERVICE_NAME.equals(method.getServiceName());
    }

    void shed(boolean on) {
        shedding = on;
    }

    boolean isShedding() {
        return shedding;
    }

    long turnedAway() {
        return turnedAway.get();
    }

    void endStreams() {
        stopping = true;
        streams.forEach(stream -> stream.evict(STOPPING));
    }
}
