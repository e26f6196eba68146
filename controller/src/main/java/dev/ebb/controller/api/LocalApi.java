package dev.ebb.controller.api;

import dev.ebb.controller.Controller;
import io.grpc.Channel;
import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.inprocess.InProcessChannelBuilder;
import io.grpc.inprocess.InProcessServerBuilder;
import java.io.IOException;
import java.io.UncheckedIOException;

/** A controller's services for readers, behind the same checks as on its port, but reached with no socket. */
public final class LocalApi implements AutoCloseable {
    private final Server server;
    private final ManagedChannel channel;

    public LocalApi(Controller controller, Access access) {
        String name = InProcessServerBuilder.generateName();
        try {
            server = InProcessServerBuilder.forName(name)
                    .addService(new MapService(controller, access))
                    .intercept(access.interceptor())
                    .build()
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        channel = InProcessChannelBuilder.forName(name).build();
    }

    public Channel channel() {
        return channel;
    }

    @Override
    public void close() {
        channel.shutdownNow();
        server.shutdownNow();
    }
}
