package dev.ebb.daemon.monitor;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ebb.daemon.HttpListener;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.SimpleChannelInboundHandler;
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
final class MonitorServer implements AutoCloseable {
    static final int MAX_CONNECTIONS = 64;

    private static final int CONNECTION_SECONDS = 30;
    private static final Logger LOG = LoggerFactory.getLogger(MonitorServer.class);

    record Answer(int status, String type, ByteBuffer body) {
        static CompletableFuture<Answer> line(int status, String text) {
            return CompletableFuture.completedFuture(
                    new Answer(status, "text/plain; charset=utf-8", UTF_8.encode(text + "\n")));
        }
    }

    private final Consumer<ChannelPipeline> prepare;
    private final BiFunction<InetAddress, HttpRequest, CompletableFuture<Answer>> answers;
    private final HttpListener listener;
    private final SequencedSet<Channel> connections = new LinkedHashSet<>();

    /** {@code prepare} may put TLS under a new connection, and {@code answers} is told who asks. Neither may block. */
    MonitorServer(
            InetSocketAddress address,
            Consumer<ChannelPipeline> prepare,
            BiFunction<InetAddress, HttpRequest, CompletableFuture<Answer>> answers) {
        this.prepare = prepare;
        this.answers = answers;
        listener = new HttpListener("the metrics", "--metrics-listen", address, this::admit);
    }

    int port() {
        return listener.port();
    }

    private void admit(Channel connection) {
        if (connections.size() == MAX_CONNECTIONS) {
            var _ = connections.removeFirst().close();
        }
        connections.add(connection);
        Runnable close = () -> {
            var _ = connection.close();
        };
        Future<?> deadline = connection.eventLoop().schedule(close, CONNECTION_SECONDS, TimeUnit.SECONDS);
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
        listener.close();
    }
}
