package dev.ebb.operator.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ebb.daemon.HttpListener;
import dev.ebb.kube.installation.WebhookProbe;
import dev.ebb.kube.json.Tree;
import dev.ebb.wire.Failure;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.timeout.ReadTimeoutHandler;
import io.netty.util.ReferenceCountUtil;
import java.net.InetSocketAddress;
import java.security.MessageDigest;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.json.JsonMapper;

/** Answers the API server's AdmissionReviews and takes its audit events, on one thread of its own. It allows every request but the {@link WebhookProbe}. */
final class WebhookServer implements AutoCloseable {
    /** Twice the API server's own limit, as a change comes with the object before and after. */
    static final int MAX_REQUEST_BYTES = 7 << 20;

    private static final Logger LOG = LoggerFactory.getLogger(WebhookServer.class);
    private static final int MAX_CONNECTIONS = 128;
    private static final int IDLE_SECONDS = 120;

    private static final String AUDIT_PATH = "/audit";

    /** The API server shows the token with each batch of events, which must not block. */
    record Audit(Supplier<String> token, Consumer<Tree> events) {}

    private final SSLContext tls;
    private final @Nullable Audit audit;
    private final Supplier<String> path;
    private final Consumer<Tree> requests;

    private final HttpListener listener;

    /**
     * Throws a {@link Failure} if it can't listen.
     *
     * @param path known only to the API server, which shows no other proof of who it is
     * @param requests must not block
     * @param audit null to take no audit events
     */
    WebhookServer(
            InetSocketAddress address,
            SSLContext tls,
            Supplier<String> path,
            Consumer<Tree> requests,
            @Nullable Audit audit) {
        this.tls = tls;
        this.audit = audit;
        this.path = path;
        this.requests = requests;
        listener = new HttpListener(
                "the webhook", "--webhook-port", address, HttpListener.atMost(MAX_CONNECTIONS, this::accept));
    }

    int port() {
        return listener.port();
    }

    private void accept(Channel caller) {

        caller.pipeline()
                .addLast(
                        new ReadTimeoutHandler(IDLE_SECONDS),
                        HttpListener.tls(tls),
                        new HttpServerCodec(),
                        new PathCheck(),
                        new HttpObjectAggregator(MAX_REQUEST_BYTES, true),
                        new ReviewHandler());
    }

    private static String path(HttpRequest head) {
        return head.uri().split("\\?", 2)[0];
    }

    private static boolean isSame(String given, String secret) {
        return MessageDigest.isEqual(given.getBytes(UTF_8), secret.getBytes(UTF_8));
    }

    private static FullHttpResponse response(HttpResponseStatus status, byte[] json) {
        FullHttpResponse response =
                new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, status, Unpooled.wrappedBuffer(json));
        response.headers().set(HttpHeaderNames.CONTENT_TYPE, "application/json");
        HttpUtil.setContentLength(response, json.length);
        return response;
    }

    /** Hangs up on a stranger before any of its body is kept. */
    private final class PathCheck extends ChannelInboundHandlerAdapter {
        private boolean admitted;

        @Override
        public void channelRead(ChannelHandlerContext context, Object part) {
            if (part instanceof HttpRequest head) {
                admitted = isSame(path(head), path.get())
                        || (audit != null
                                && path(head).equals(AUDIT_PATH)
                                && isSame(
                                        head.headers().get(HttpHeaderNames.AUTHORIZATION, ""),
                                        "Bearer " + audit.token.get()));
                if (!admitted && audit != null && path(head).equals(AUDIT_PATH)) {
                    FullHttpResponse refusal = response(HttpResponseStatus.UNAUTHORIZED, new byte[0]);
                    HttpUtil.setKeepAlive(refusal, false);
                    var _ = context.writeAndFlush(refusal);
                }
            }
            if (admitted) {
                context.fireChannelRead(part);
            } else {
                ReferenceCountUtil.release(part);
                var _ = context.close();
            }
        }
    }

    private final class ReviewHandler extends SimpleChannelInboundHandler<FullHttpRequest> {
        @Override
        protected void channelRead0(ChannelHandlerContext context, FullHttpRequest call) {
            Tree body = Tree.parse(call.content().toString(UTF_8));
            if (audit != null && path(call).equals(AUDIT_PATH)) {
                boolean isList = body.text("kind").equals("EventList");
                var _ = context.writeAndFlush(
                        response(isList ? HttpResponseStatus.OK : HttpResponseStatus.BAD_REQUEST, new byte[0]));
                body.each("items").forEach(audit.events);
                return;
            }
            Tree request = body.at("request");
            Map<String, Object> verdict = WebhookProbe.isProbe(request)
                    ? Map.of(
                            "uid",
                            request.text("uid"),
                            "allowed",
                            false,
                            "status",
                            Map.of("message", WebhookProbe.ANSWER))
                    : Map.of("uid", request.text("uid"), "allowed", true);
            byte[] answer = JsonMapper.shared()
                    .writeValueAsBytes(Map.of(
                            "apiVersion", "admission.k8s.io/v1",
                            "kind", "AdmissionReview",
                            "response", verdict));
            var _ = context.writeAndFlush(response(HttpResponseStatus.OK, answer));
            requests.accept(request);
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            LOG.debug("a call to the webhook failed", cause);
            var _ = context.close();
        }
    }

    @Override
    public void close() {
        listener.close();
    }
}
