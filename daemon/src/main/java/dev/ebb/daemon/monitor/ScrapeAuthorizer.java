package dev.ebb.daemon.monitor;

import io.netty.channel.ChannelPipeline;
import java.net.InetAddress;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** Decides who may read the series that name a workload, a rule, a namespace or an edge. */
public interface ScrapeAuthorizer {
    sealed interface Verdict {}

    record Granted(boolean names) implements Verdict {}

    record Refused(int status, String cause) implements Verdict {}

    /** For a daemon that has no way to check a token. */
    ScrapeAuthorizer LOOPBACK = (from, _) -> CompletableFuture.completedFuture(new Granted(from.isLoopbackAddress()));

    /** See {@link TokenScrapeAuthorizer}. A connection may be TLS or plain. */
    static ScrapeAuthorizer byToken(Consumer<String> review, SSLContext tls) {
        return new TokenScrapeAuthorizer(review, new OptionalTls(tls));
    }

    /** It must not block. {@code authorization} is that header's value. */
    CompletableFuture<Verdict> check(InetAddress from, @Nullable String authorization);

    /** Sets up a new connection, before HTTP is added to it. */
    default void prepare(ChannelPipeline connection) {}
}
