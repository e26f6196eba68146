package dev.ebb.controller.grpc;

import dev.ebb.controller.Controller;
import dev.ebb.controller.ReportStream;
import dev.ebb.controller.auth.AccessPolicy;
import dev.ebb.v1.IngestServiceGrpc;
import dev.ebb.v1.ReportRequest;
import dev.ebb.v1.ReportResponse;
import io.grpc.BindableService;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.Marshaller;
import io.grpc.ServerServiceDefinition;
import io.grpc.ServiceDescriptor;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import java.io.InputStream;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

final class IngestService implements BindableService {
    /** Stands for bytes that can't be parsed. Left to gRPC, each would cost a stack trace and tell the agent nothing. */
    private static final ReportRequest UNREADABLE =
            ReportRequest.newBuilder().addForgottenEdges(0).build();

    private final Controller controller;
    private final AccessPolicy access;
    private final IngestExecutor executor;

    IngestService(Controller controller, AccessPolicy access, IngestExecutor executor) {
        this.executor = executor;
        this.controller = controller;
        this.access = access;
    }

    @Override
    public ServerServiceDefinition bindService() {
        MethodDescriptor<ReportRequest, ReportResponse> strict = IngestServiceGrpc.getReportMethod();
        MethodDescriptor<ReportRequest, ReportResponse> method = strict.toBuilder()
                .setRequestMarshaller(new Lenient(strict.getRequestMarshaller()))
                .build();
        return ServerServiceDefinition.builder(ServiceDescriptor.newBuilder(IngestServiceGrpc.SERVICE_NAME)
                        .setSchemaDescriptor(
                                IngestServiceGrpc.getServiceDescriptor().getSchemaDescriptor())
                        .addMethod(method)
                        .build())
                .addMethod(method, ServerCalls.asyncBidiStreamingCall(this::begin))
                .build();
    }

    private Stream begin(StreamObserver<ReportResponse> responses) {
        Consumer<String> nodeCheck = access.requireAgent();
        executor.awaitRoom();
        return new Stream((ServerCallStreamObserver<ReportResponse>) responses, nodeCheck);
    }

    private record Lenient(Marshaller<ReportRequest> strict) implements Marshaller<ReportRequest> {
        @Override
        public InputStream stream(ReportRequest report) {
            return strict.stream(report);
        }

        @Override
        public ReportRequest parse(InputStream bytes) {
            try {
                return strict.parse(bytes);
            } catch (StatusRuntimeException _) {
                return UNREADABLE;
            }
        }
    }

    private final class Stream implements StreamObserver<ReportRequest> {
        private final ServerCallStreamObserver<ReportResponse> responses;
        private final Consumer<String> nodeCheck;
        private @Nullable ReportStream ingest;
        private boolean ended;

        Stream(ServerCallStreamObserver<ReportResponse> responses, Consumer<String> nodeCheck) {
            this.nodeCheck = nodeCheck;
            this.responses = responses;
            responses.setOnCancelHandler(this::end);
        }

        @Override
        @SuppressWarnings("ReferenceEquality")
        public void onNext(ReportRequest report) {
            if (ended) {
                return;
            }
            try {
                if (report == UNREADABLE) {
                    throw Status.INVALID_ARGUMENT
                            .withDescription("a request is no ReportRequest, or unpacks to more than 4 MiB")
                            .asRuntimeException();
                }
                if (ingest == null) {
                    if (!report.hasHello() || report.hasHeartbeat() || report.getEdgesCount() > 0) {
                        throw Status.INVALID_ARGUMENT
                                .withDescription("the first request holds only a hello")
                                .asRuntimeException();
                    }
                    nodeCheck.accept(report.getHello().getNode());
                    ingest = controller.ingest(report.getHello());
                    responses.onNext(ingest.response());
                    return;
                }
                ingest.accept(report);
                if (responses.isReady()) { // an agent that does not read is not owed a backlog
                    responses.onNext(ingest.response());
                }
            } catch (RuntimeException e) {
                end();
                responses.onError(Statuses.of(e));
            }
        }

        @Override
        public void onError(Throwable error) {
            end();
        }

        @Override
        public void onCompleted() {
            if (!ended) {
                end();
                responses.onCompleted();
            }
        }

        private void end() {
            ended = true;
            if (ingest != null) {
                ingest.close();
            }
        }
    }
}
