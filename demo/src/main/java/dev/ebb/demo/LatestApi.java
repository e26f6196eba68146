package dev.ebb.demo;

import dev.ebb.controller.Controller;
import dev.ebb.controller.grpc.LocalApi;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.Context;
import io.grpc.MethodDescriptor;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Leads to the latest of a series of controllers. A change cancels the open calls, and the page then asks again. The
 * server stays, because gRPC's in-process transport throws if it is shut down while a call starts.
 */
final class LatestApi extends Channel implements AutoCloseable {
    private @Nullable LocalApi api;
    private Context.CancellableContext calls = Context.ROOT.withCancellation();

    synchronized void answerFrom(Controller controller) {
        if (api == null) {
            api = new LocalApi(controller);
        } else {
            api.answerFrom(controller);
        }
        calls.close();
        calls = Context.ROOT.withCancellation();
    }

    @Override
    public synchronized <Q, A> ClientCall<Q, A> newCall(MethodDescriptor<Q, A> method, CallOptions options) {
        Context before = calls.attach();
        try {
            return Objects.requireNonNull(api).channel().newCall(method, options);
        } finally {
            calls.detach(before);
        }
    }

    @Override
    public String authority() {
        return "localhost";
    }

    @Override
    public synchronized void close() {
        if (api != null) {
            api.close();
        }
    }
}
