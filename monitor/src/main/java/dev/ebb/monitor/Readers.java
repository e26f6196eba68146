package dev.ebb.monitor;

import dev.ebb.controller.api.Access;
import dev.ebb.controller.trust.Gate;
import io.netty.channel.ChannelPipeline;
import java.net.InetAddress;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Decides who may read the series that name a workload, a rule, a namespace or an edge. */
public interface Readers {
    sealed interface Verdict {}

    record Granted(boolean names) implements Verdict {}

    record Refused(int status, String cause) implements Verdict {}

    /** Those whom the controller's API would let read all namespaces. */
    static Readers of(Access access) {
        return access instanceof Gate gate
                ? new TokenReaders(gate::requireReadAll, new OptionalTls(gate.tls()))
                : (from, _) -> CompletableFuture.completedFuture(new Granted(from.isLoopbackAddress()));
    }

    /** It must not block. {@code authorization} is that header's value. */
    CompletableFuture<Verdict> check(InetAddress from, @Nullable String authorization);

    /** Sets up a new connection, before HTTP is added to it. */
    default void prepare(ChannelPipeline connection) {}
}
