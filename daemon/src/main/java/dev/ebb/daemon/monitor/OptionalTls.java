package dev.ebb.daemon.monitor;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.IdentityCipherSuiteFilter;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.OptionalSslHandler;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslHandler;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import javax.net.ssl.SSLContext;

/** Lets a connection be TLS or plain, as its client begins. Handshakes are computed apart, so they hold up no probe. */
final class OptionalTls implements Consumer<ChannelPipeline> {
    private final SslContext context;

    /** Its thread ends when it is idle, so there is nothing to close. */
    private final Executor handshakes = new ThreadPoolExecutor(
            0,
            1,
            1,
            TimeUnit.MINUTES,
            new ArrayBlockingQueue<>(MonitorServer.MAX_CONNECTIONS),
            Thread.ofPlatform().name("ebb-handshake").daemon().factory());

    OptionalTls(SSLContext tls) {
        context = new JdkSslContext(
                tls, false, null, IdentityCipherSuiteFilter.INSTANCE, null, ClientAuth.NONE, null, false);
    }

    @Override
    public void accept(ChannelPipeline connection) {
        connection.addLast(new OptionalSslHandler(context) {
            @Override
            protected SslHandler newSslHandler(ChannelHandlerContext channel, SslContext tls) {
                return tls.newHandler(channel.alloc(), handshakes);
            }
        });
    }
}
