package dev.ebb.controller.trust;

import dev.ebb.v1.GetMapRequest;
import dev.ebb.v1.GetMapResponse;
import dev.ebb.v1.IngestServiceGrpc;
import dev.ebb.v1.MapServiceGrpc;
import dev.ebb.v1.ReportRequest;
import dev.ebb.v1.ReportResponse;
import dev.ebb.v1.WatchRequest;
import dev.ebb.v1.WatchResponse;
import io.grpc.Server;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.protobuf.services.HealthStatusManager;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.atomic.AtomicInteger;

/** A server behind a gate, whose services ask for rights as the controller's do and then answer with nothing. */
final class Guarded implements AutoCloseable {
    final AtomicInteger openStreams = new AtomicInteger();
    private final Gate gate;
    private final Server server;

    Guarded(Gate gate) throws IOException {
        this.gate = gate;
        server = NettyServerBuilder.forAddress(
                        new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), gate.credentials())
                .intercept(gate)
                .addService(new HealthStatusManager().getHealthService())
                .addService(new Maps())
                .addService(new Ingest())
                .build()
                .start();
    }

    InetSocketAddress address() {
        return new InetSocketAddress(InetAddress.getLoopbackAddress(), server.getPort());
    }

    @Override
    public void close() {
        server.shutdownNow();
        gate.close();
    }

    private final class Maps extends MapServiceGrpc.MapServiceImplBase {
        @Override
        public void getMap(GetMapRequest request, StreamObserver<GetMapResponse> responses) {
            gate.requireRead(request.getFilter().getNamespace());
            responses.onNext(GetMapResponse.getDefaultInstance());
            responses.onCompleted();
        }

        @Override
        public void watch(WatchRequest request, StreamObserver<WatchResponse> responses) {
            gate.requireRead(request.getFilter().getNamespace());
            openStreams.incrementAndGet();
            ((ServerCallStreamObserver<WatchResponse>) responses).setOnCancelHandler(openStreams::decrementAndGet);
            responses.onNext(WatchResponse.getDefaultInstance());
        }
    }

    private final class Ingest extends IngestServiceGrpc.IngestServiceImplBase {
        @Override
        public StreamObserver<ReportRequest> report(StreamObserver<ReportResponse> responses) {
            openStreams.incrementAndGet();
            return new StreamObserver<>() {
                @Override
                public void onNext(ReportRequest request) {
                    gate.requireNode(request.getHello().getNode());
                    responses.onNext(ReportResponse.getDefaultInstance());
                }

                @Override
                public void onError(Throwable error) {
                    openStreams.decrementAndGet();
                }

                @Override
                public void onCompleted() {
                    responses.onCompleted();
                }
            };
        }
    }
}
