package dev.ebb.controller.grpc;

import dev.ebb.controller.Controller;
import dev.ebb.controller.RuleSource;
import dev.ebb.controller.auth.AccessPolicy;
import io.grpc.Channel;
import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.inprocess.InProcessChannelBuilder;
import io.grpc.inprocess.InProcessServerBuilder;
import io.grpc.util.MutableHandlerRegistry;
import java.io.IOException;
import java.io.UncheckedIOException;

/** A controller's services for readers, behind the same checks as on its port, but reached with no socket. */
public final class LocalApi implements AutoCloseable {
    private final Server server;
    private final ManagedChannel channel;

    /** With no checks, for a controller that has no server. */
    public LocalApi(Controller controller) {
        this(controller, RuleSource.NONE);
    }

    public LocalApi(Controller controller, RuleSource rules) {
        this(controller, rules, AccessPolicy.LOOPBACK, new AdmissionInterceptor());
    }

    LocalApi(Controller controller, RuleSource rules, AccessPolicy access, AdmissionInterceptor admission) {
        MutableHandlerRegistry services = new MutableHandlerRegistry();
        services.addService(new MapService(controller, access, admission.largeAnswers));
        services.addService(new ApplicationService(controller, rules, access));
        services.addService(new RuleService(controller, rules, access));
        services.addService(new UsageService(controller, access));
        services.addService(new CostService(controller, access));
        String name = InProcessServerBuilder.generateName();
        try {
            server = InProcessServerBuilder.forName(name)
                    .fallbackHandlerRegistry(services)
                    .intercept(access.interceptor())
                    .intercept(admission)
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
