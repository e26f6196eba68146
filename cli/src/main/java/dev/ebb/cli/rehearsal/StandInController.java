package dev.ebb.cli.rehearsal;

import com.google.common.net.InetAddresses;
import dev.ebb.v1.ApplicationServiceGrpc;
import dev.ebb.v1.GetApplicationsRequest;
import dev.ebb.v1.GetApplicationsResponse;
import io.grpc.Server;
import io.grpc.TlsServerCredentials;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.net.InetSocketAddress;
import javax.net.ssl.KeyManager;

/** Serves a question with TLS on loopback. The real one would need a real API server for that. */
final class StandInController implements ApplicationServiceGrpc.AsyncService, AutoCloseable {
    private final Server server;

    StandInController(KeyManager[] keys) throws IOException {
        server = NettyServerBuilder.forAddress(
                        new InetSocketAddress(InetAddresses.forString("127.0.0.1"), 0),
                        TlsServerCredentials.newBuilder().keyManager(keys).build())
                .addService(ApplicationServiceGrpc.bindService(this))
                .build()
                .start();
    }

    InetSocketAddress address() {
        return new InetSocketAddress(InetAddresses.forString("127.0.0.1"), server.getPort());
    }

    @Override
    public void getApplications(GetApplicationsRequest request, StreamObserver<GetApplicationsResponse> responses) {
        GetApplicationsResponse.Builder response = GetApplicationsResponse.newBuilder();
        response.addApplicationsBuilder().setName("rehearsal").addWorkloadsBuilder();
        responses.onNext(response.build());
        responses.onCompleted();
    }

    @Override
    public void close() {
        server.shutdownNow();
    }
}
