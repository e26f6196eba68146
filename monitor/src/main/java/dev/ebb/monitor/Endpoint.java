package dev.ebb.monitor;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ebb.wire.Failure;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpVersion;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.LinkedHashSet;
import java.util.SequencedSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * HTTP on one thread that never blocks, with one request to a connection. Past the limit it is the oldest
 * connection that goes, so clients that hang can't make the kubelet's probe fail.
 */
final class Endpoint implements AutoCloseable {
    static final int MAX_CONNECTIONS = 64;

    private static final int CONNECTION_SECONDS = 30;
    private static final Logger LOG = LoggerFactory.getLogger(Endpoint.class);

    record Answer(int status, String type, ByteBuffer body) {
        static CompletableFuture<Answer> line(int status, String text) {
            return CompletableFuture.completedFuture(
                    new Answer(status, "text/plain; charset=utf-8", UTF_8.encode(text + "\n")));
        }
    }

    private final Consumer<ChannelPipeline> prepare;
    private final BiFunction<InetAddress, HttpRequest, CompletableFuture<Answer>> answers;
    private final EventLoopGroup thread = new MultiThreadIoEventLoopGroup(
            1, Thread.ofPlatform().name("ebb-http").daemon().factory(), NioIoHandler.newFactory());
    private final SequencedSet<Channel> connections = new LinkedHashSet<>();
    private final int port;

    /** {@code prepare} may put TLS under a new connection, and {@code answers} is told who asks. Neither may block. */
    Endpoint(
            InetSocketAddress address,
            Consumer<ChannelPipeline> prepare,
            BiFunction<InetAddress, HttpRequest, CompletableFuture<Answer>> answers) {
        this.prepare = prepare;
        this.answers = answers;
        ChannelFuture bound = new ServerBootstrap()
                .group(thread)
                .channel(NioServerSocketChannel.class)
                // A pool would keep memory for a request every few seconds.
                .childOption(ChannelOption.ALLOCATOR, new UnpooledByteBufAllocator(false))
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel connection) {
                        admit(connection);
                    }
                })
                .bind(address)
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            close();
            throw new Failure(
                    "can't listen on %s:%d (%s): pass another --metrics-listen"
                            .formatted(
                                    address.getHostString(),
                                    address.getPort(),
                                    bound.cause().getMessage()),
                    bound.cause());
        }
        port = ((InetSocketAddress) bound.channel().localAddress()).getPort();
    }

    int port() {
        return port;
    }

    private void admit(Channel connection) {
        if (connections.size() == MAX_CONNECTIONS) {
            var _ = connections.removeFirst().close();
        }
        connections.add(connection);
        Runnable close = () -> {
            var _ = connection.close();
        };
        Future<?> deadline = thread.schedule(close, CONNECTION_SECONDS, TimeUnit.SECONDS);
        var _ = connection.closeFuture().addListener(_ -> {
            deadline.cancel(false);
            connections.remove(connection);
        });
        prepare.accept(connection.pipeline());
        connection.pipeline().addLast(new HttpServerCodec(), new Exchange());
    }

    private CompletableFuture<Answer> answer(Channel connection, HttpRequest request) {
        if (request.decoderResult().isFailure()) {
            return Answer.line(400, "not HTTP, or its head is too long");
        }
        if (!request.method().equals(HttpMethod.GET) && !request.method().equals(HttpMethod.HEAD)) {
            return Answer.line(405, "only GET and HEAD are served");
        }
        return answers.apply(((InetSocketAddress) connection.remoteAddress()).getAddress(), request);
    }

    private static void send(Channel connection, CompletableFuture<Answer> pending) {
        var _ = pending.whenComplete((answer, failure) -> {
            if (failure != null) {
                LOG.error("a scrape failed", failure);
                send(connection, Answer.line(500, "see the log"));
                return;
            }
            FullHttpResponse response = new DefaultFullHttpResponse(
                    HttpVersion.HTTP_1_1,
                    HttpResponseStatus.valueOf(answer.status),
                    Unpooled.wrappedBuffer(answer.body));
            response.headers()
                    .set("content-type", answer.type)
                    .setInt("content-length", answer.body.remaining())
                    .set("allow", "GET, HEAD")
                    .set("connection", "close");
            if (answer.status == 401) {
                response.headers().set("www-authenticate", "Bearer");
            }
            var _ = connection.writeAndFlush(response).addListener(ChannelFutureListener.CLOSE);
        });
    }

    private final class Exchange extends SimpleChannelInboundHandler<HttpObject> {
        private boolean asked;

        @Override
        protected void channelRead0(ChannelHandlerContext context, HttpObject message) {
            if (!asked && message instanceof HttpRequest request) {
                asked = true;
                context.channel().config().setAutoRead(false);
                send(context.channel(), answer(context.channel(), request));
            }
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            LOG.debug("a connection to the metrics port broke", cause);
            var _ = context.close();
        }
    }

    @Override
    public void close() {
        var _ = thread.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly(2, TimeUnit.SECONDS);
    }
}
