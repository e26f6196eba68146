package dev.ebb.controller.grpc;

import dev.ebb.controller.Controller;
import dev.ebb.controller.WatchStream;
import dev.ebb.controller.auth.AccessPolicy;
import dev.ebb.v1.GetIdlenessRequest;
import dev.ebb.v1.GetIdlenessResponse;
import dev.ebb.v1.GetMapRequest;
import dev.ebb.v1.GetMapResponse;
import dev.ebb.v1.MapServiceGrpc;
import dev.ebb.v1.WatchRequest;
import dev.ebb.v1.WatchResponse;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

final class MapService extends MapServiceGrpc.MapServiceImplBase {
    private final Controller controller;
    private final AccessPolicy access;
    private final LargeAnswers largeAnswers;

    MapService(Controller controller, AccessPolicy access, LargeAnswers largeAnswers) {
        this.largeAnswers = largeAnswers;
        this.controller = controller;
        this.access = access;
    }

    @Override
    public void getMap(GetMapRequest request, StreamObserver<GetMapResponse> responses) {
        IntConsumer admit = largeAnswers.admitter(
                (ServerCallStreamObserver<GetMapResponse>) responses,
                controller.settings().maxHalves() / 3);
        answer(
                access,
                request.getFilter().getNamespace(),
                responses,
                () -> controller.mapQueries().getMap(request, admit));
    }

    @Override
    public void getIdleness(GetIdlenessRequest request, StreamObserver<GetIdlenessResponse> responses) {
        answer(
                access,
                request.getFilter().getNamespace(),
                responses,
                () -> controller.mapQueries().getIdleness(request));
    }

    /** Answers a caller who may read the namespace. */
    static <T> void answer(AccessPolicy access, String namespace, StreamObserver<T> responses, Supplier<T> answer) {
        try {
            access.requireRead(namespace);
            responses.onNext(answer.get());
            responses.onCompleted();
        } catch (RuntimeException e) {
            responses.onError(Statuses.of(e));
        }
    }

    @Override
    public void watch(WatchRequest request, StreamObserver<WatchResponse> responses) {
        try {
            access.requireRead(request.getFilter().getNamespace());
            new Stream((ServerCallStreamObserver<WatchResponse>) responses).start(request);
        } catch (RuntimeException e) {
            responses.onError(Statuses.of(e));
        }
    }

    /** Sends only while the consumer has room, so what it has not read waits in the controller's bounded queue. */
    private final class Stream {
        private final ServerCallStreamObserver<WatchResponse> responses;
        private @Nullable WatchStream watch;

        Stream(ServerCallStreamObserver<WatchResponse> responses) {
            this.responses = responses;
        }

        synchronized void start(WatchRequest request) {
            watch = controller.watch(request, this::send);
            responses.setOnCancelHandler(this::end);
            responses.setOnReadyHandler(this::send);
        }

        private synchronized void send() {
            while (watch != null && responses.isReady() && watch.poll() instanceof WatchResponse next) {
                responses.onNext(next);
            }
        }

        private synchronized void end() {
            if (watch != null) {
                watch.close();
                watch = null;
            }
        }
    }
}
