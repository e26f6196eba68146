package dev.ebb.daemon;

import dev.ebb.wire.Failure;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.ssl.SslHandler;
import java.net.InetSocketAddress;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;

/** A port that is served on one thread of its own. Whoever opens it adds HTTP's handlers to each connection. */
public final class HttpListener implements AutoCloseable {
    private final EventLoopGroup thread;
    private final int port;

    /**
     * Starts listening, or throws a {@link Failure}.
     *
     * @param what what is served, such as "the page"
     * @param option the one by which the user can choose another port
     * @param accept sets up a new connection, and must not block
     */
    public HttpListener(String what, String option, InetSocketAddress address, Consumer<Channel> accept) {
        thread = new MultiThreadIoEventLoopGroup(
                1,
                Thread.ofPlatform()
                        .name("ebb-http-" + address.getPort())
                        .daemon()
                        .factory(),
                NioIoHandler.newFactory());
        ChannelFuture bound = new ServerBootstrap()
                .group(thread)
                .channel(NioServerSocketChannel.class)
                // A pool would keep memory for a request every few seconds.
                .childOption(ChannelOption.ALLOCATOR, new UnpooledByteBufAllocator(false))
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel connection) {
                        accept.accept(connection);
                    }
                })
                .bind(address)
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            close();
            throw new Failure(
                    "can't serve %s on %s (%s): pass another %s"
                            .formatted(
                                    what,
                                    HostAndPorts.text(address.getHostString(), address.getPort()),
                                    bound.cause().getMessage(),
                                    option),
                    bound.cause());
        }
        port = ((InetSocketAddress) bound.channel().localAddress()).getPort();
    }

    /** Closes a new connection while this many are open, and passes the others on. */
    public static Consumer<Channel> atMost(int connections, Consumer<Channel> accept) {
        Semaphore places = new Semaphore(connections);
        return connection -> {
            if (places.tryAcquire()) {
                var _ = connection.closeFuture().addListener(_ -> places.release());
                accept.accept(connection);
            } else {
                var _ = connection.close();
            }
        };
    }

    public static SslHandler tls(SSLContext context) {
        SSLEngine engine = context.createSSLEngine();
        engine.setUseClientMode(false);
        return new SslHandler(engine);
    }

    public int port() {
        return port;
    }

    @Override
    public void close() {
        var _ = thread.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly(2, TimeUnit.SECONDS);
    }
}
