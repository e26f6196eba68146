package dev.ebb.controller.grpc;

import com.google.common.io.Closeables;
import com.google.protobuf.ByteString;
import dev.ebb.common.Times;
import dev.ebb.controller.auth.AccessPolicy;
import dev.ebb.controller.store.Store;
import dev.ebb.v1.CopyStoreRequest;
import dev.ebb.v1.CopyStoreResponse;
import dev.ebb.v1.ReplicaServiceGrpc;
import io.grpc.Status;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

final class ReplicaService extends ReplicaServiceGrpc.ReplicaServiceImplBase {
    private static final int PART_BYTES = 256 << 10;

    private final Store store;
    private final AccessPolicy access;

    ReplicaService(Store store, AccessPolicy access) {
        this.store = store;
        this.access = access;
    }

    @Override
    public void copyStore(CopyStoreRequest request, StreamObserver<CopyStoreResponse> responses) {
        try {
            access.requireReplica();
            store.controller().costs().flush();
            if (store.whyNoCopy(request.getVersion(), request.hasOrigin() ? Times.instant(request.getOrigin()) : null)
                    instanceof String why) {
                throw Status.FAILED_PRECONDITION.withDescription(why).asRuntimeException();
            }
            new Transfer(store.copy(), (ServerCallStreamObserver<CopyStoreResponse>) responses).start();
        } catch (RuntimeException e) {
            responses.onError(Statuses.of(e));
        }
    }

    /** Reads only as fast as the caller does. gRPC runs a call's handlers one at a time. */
    private static final class Transfer {
        private final InputStream file;
        private final ServerCallStreamObserver<CopyStoreResponse> responses;
        private boolean ended;

        Transfer(InputStream file, ServerCallStreamObserver<CopyStoreResponse> responses) {
            this.file = file;
            this.responses = responses;
        }

        void start() {
            responses.setOnCancelHandler(this::end);
            responses.setOnReadyHandler(this::send);
            send();
        }

        private void send() {
            try {
                while (!ended && responses.isReady()) {
                    byte[] part = file.readNBytes(PART_BYTES);
                    responses.onNext(CopyStoreResponse.newBuilder()
                            .setPart(ByteString.copyFrom(part))
                            .build());
                    if (part.length < PART_BYTES) {
                        end();
                        responses.onCompleted();
                    }
                }
            } catch (IOException e) {
                end();
                responses.onError(Statuses.of(new UncheckedIOException(e)));
            }
        }

        private void end() {
            ended = true;
            Closeables.closeQuietly(file);
        }
    }
}
