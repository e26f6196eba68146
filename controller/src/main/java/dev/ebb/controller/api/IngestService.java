package dev.ebb.controller.api;

import dev.ebb.controller.Controller;
import dev.ebb.v1.IngestServiceGrpc;
import dev.ebb.v1.ReportRequest;
import dev.ebb.v1.ReportResponse;
import io.grpc.Status;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import org.jspecify.annotations.Nullable;

final class IngestService extends IngestServiceGrpc.IngestServiceImplBase {
    private final Controller controller;
    private final Access access;

    IngestService(Controller controller, Access access) {
        this.controller = controller;
        this.access = access;
    }

    @Override
    public StreamObserver<ReportRequest> report(StreamObserver<ReportResponse> responses) {
        return new Stream((ServerCallStreamObserver<ReportResponse>) responses);
    }

    private final class Stream implements StreamObserver<ReportRequest> {
        private final ServerCallStreamObserver<ReportResponse> responses;
        private Controller.@Nullable Ingest ingest;
        private boolean ended;

        Stream(ServerCallStreamObserver<ReportResponse> responses) {
            this.responses = responses;
            responses.setOnCancelHandler(this::end);
        }

        @Override
        public void onNext(ReportRequest report) {
            if (ended) {
                return;
            }
            try {
                if (ingest == null) {
                    if (!report.hasHello() || report.hasHeartbeat() || report.getEdgesCount() > 0) {
                        throw Status.INVALID_ARGUMENT
                                .withDescription("the first request holds only a hello")
                                .asRuntimeException();
                    }
                    access.requireNode(report.getHello().getNode());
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
