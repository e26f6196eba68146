package dev.ebb.demo;

import dev.ebb.controller.Controller;
import dev.ebb.controller.grpc.LocalApi;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.MethodDescriptor;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Leads to the latest of a series of controllers. A change ends the open streams, and the page then asks again. */
final class LatestApi extends Channel implements AutoCloseable {
    private @Nullable LocalApi latest;

    synchronized void answerFrom(Controller controller) {
        close();
        latest = new LocalApi(controller);
    }

    @Override
    public synchronized <Q, A> ClientCall<Q, A> newCall(MethodDescriptor<Q, A> method, CallOptions options) {
        return Objects.requireNonNull(latest).channel().newCall(method, options);
    }

    @Override
    public String authority() {
        return "localhost";
    }

    @Override
    public synchronized void close() {
        if (latest != null) {
            latest.close();
        }
    }
}
