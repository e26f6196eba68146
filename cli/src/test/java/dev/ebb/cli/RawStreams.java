package dev.ebb.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.Timestamp;
import dev.ebb.v1.IngestServiceGrpc;
import dev.ebb.v1.ReportResponse;
import dev.ebb.wire.Dialer;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerCall;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.netty.NettyServerBuilder;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;

/** Report streams whose messages are any bytes at all. */
final class RawStreams implements AutoCloseable {
    private static final MethodDescriptor.Marshaller<byte[]> BYTES = new MethodDescriptor.Marshaller<>() {
        @Override
        public InputStream stream(byte[] message) {
            return new ByteArrayInputStream(message);
        }

        @Override
        public byte[] parse(InputStream unread) {
            return new byte[0];
        }
    };
    private static final MethodDescriptor<byte[], byte[]> REPORT =
            IngestServiceGrpc.getReportMethod().toBuilder(BYTES, BYTES).build();

    private final ManagedChannel channel;

    RawStreams(InetSocketAddress controller) {
        channel = Dialer.PLAINTEXT.dial(controller);
    }

    /** Sends messages on a new stream, and returns how it ends. */
    Status report(byte[]... messages) {
        return report(CallOptions.DEFAULT, messages);
    }

    Status reportCompressed(byte[] message) {
        return report(CallOptions.DEFAULT.withCompression("gzip"), message);
    }

    private Status report(CallOptions options, byte[]... messages) {
        CompletableFuture<Status> end = new CompletableFuture<>();
        ClientCall<byte[], byte[]> call = channel.newCall(REPORT, options);
        call.start(
                new ClientCall.Listener<>() {
                    @Override
                    public void onClose(Status status, Metadata trailers) {
                        end.complete(status);
                    }
                },
                new Metadata());
        call.request(messages.length);
        List.of(messages).forEach(call::sendMessage);
        call.halfClose();
        return end.orTimeout(1, TimeUnit.MINUTES).join();
    }

    @Override
    public void close() {
        channel.shutdownNow();
    }

    /** Listens on loopback, and answers one stream after another with some other nonsense. */
    static final class Impostor implements AutoCloseable {
        private final Queue<byte[]> answers = new ConcurrentLinkedQueue<>(List.of(
                new byte[] {-1, -1, -1},
                ReportResponse.newBuilder()
                        .setTime(Timestamp.newBuilder()
                                .setSeconds(Long.MAX_VALUE)
                                .setNanos(-1))
                        .setStoredRevision(Long.MAX_VALUE)
                        .build()
                        .toByteArray(),
                new byte[5 << 20]));
        private final Server server;
        private volatile boolean exhausted;

        Impostor() throws IOException {
            server = NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0))
                    .addService(ServerServiceDefinition.builder(IngestServiceGrpc.SERVICE_NAME)
                            .addMethod(REPORT, (call, _) -> answer(call))
                            .build())
                    .build()
                    .start();
        }

        private ServerCall.Listener<byte[]> answer(ServerCall<byte[], byte[]> call) {
            call.sendHeaders(new Metadata());
            if (answers.poll() instanceof byte[] answer) {
                call.sendMessage(answer);
                call.sendMessage(answer);
            } else {
                exhausted = true;
            }
            call.close(Status.OK, new Metadata());
            return new ServerCall.Listener<>() {};
        }

        int port() {
            return server.getPort();
        }

        /** Whether the caller has come back after the last answer. */
        boolean hasSaidItAll() {
            return exhausted;
        }

        @Override
        public void close() {
            server.shutdownNow();
            Run.until(() -> assertThat(server.isTerminated()).isTrue());
        }
    }
}
