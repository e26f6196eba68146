package dev.ebb.page;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.Struct;
import com.google.protobuf.util.Structs;
import com.google.protobuf.util.Values;
import dev.ebb.common.ProtoJson;
import dev.ebb.wire.Failure;
import io.grpc.Status;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import java.util.Objects;

/** Writes replies. Each is the last on its connection, so no client can queue up more than one. */
final class PageReplies {
    static final String JSON = "application/json";

    /** Nothing inline, nothing from elsewhere, and no string ever becomes markup. */
    private static final String POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
            + " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
            + " require-trusted-types-for 'script'; trusted-types 'none'";

    private PageReplies() {}

    static void send(Channel browser, HttpResponseStatus status, String type, byte[] body) {
        var reply = new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, status, Unpooled.wrappedBuffer(body));
        HttpUtil.setContentLength(reply, body.length);
        var _ = browser.writeAndFlush(withHeaders(reply, type)).addListener(ChannelFutureListener.CLOSE);
    }

    static void refuse(Channel browser, HttpResponseStatus status, String message) {
        send(browser, status, "text/plain", (message + "\n").getBytes(UTF_8));
    }

    static void fail(Channel browser, Status status) {
        send(browser, httpStatus(status.getCode()), JSON, line(status));
    }

    /** The head of a reply that goes on, a JSON value to a line. */
    static HttpResponse streamHead() {
        var head = new DefaultHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.OK);
        HttpUtil.setTransferEncodingChunked(head, true);
        head.headers().set("x-accel-buffering", "no"); // for an nginx in front
        return withHeaders(head, "application/x-ndjson");
    }

    static byte[] line(Status status) {
        Struct error = Structs.of(
                "code", Values.of(status.getCode().name()),
                "message", Values.of(message(status)));
        return (ProtoJson.line(Structs.of("error", Values.of(error))) + "\n").getBytes(UTF_8);
    }

    /** A status with a cause is this side's own, and its description is gRPC's word for what broke. */
    private static String message(Status status) {
        return switch (status.getCause()) {
            case null -> Objects.requireNonNullElse(status.getDescription(), "");
            case Failure failure -> String.valueOf(failure.getMessage());
            default -> "the connection to the controller was lost, or can't be made";
        };
    }

    private static HttpResponse withHeaders(HttpResponse reply, String type) {
        reply.headers()
                .set("content-type", type + "; charset=utf-8")
                .set("connection", "close")
                .set("cache-control", "no-store")
                .set("content-security-policy", POLICY)
                .set("cross-origin-opener-policy", "same-origin")
                .set("cross-origin-resource-policy", "same-origin")
                .set("referrer-policy", "same-origin")
                .set("x-content-type-options", "nosniff");
        return reply;
    }

    private static HttpResponseStatus httpStatus(Status.Code code) {
        return switch (code) {
            case INVALID_ARGUMENT -> HttpResponseStatus.BAD_REQUEST;
            case UNAUTHENTICATED -> HttpResponseStatus.UNAUTHORIZED;
            case PERMISSION_DENIED -> HttpResponseStatus.FORBIDDEN;
            case NOT_FOUND -> HttpResponseStatus.NOT_FOUND;
            case FAILED_PRECONDITION -> HttpResponseStatus.CONFLICT;
            case RESOURCE_EXHAUSTED -> HttpResponseStatus.TOO_MANY_REQUESTS;
            case UNIMPLEMENTED -> HttpResponseStatus.NOT_IMPLEMENTED;
            case UNAVAILABLE, DEADLINE_EXCEEDED, CANCELLED -> HttpResponseStatus.SERVICE_UNAVAILABLE;
            default -> HttpResponseStatus.INTERNAL_SERVER_ERROR;
        };
    }
}
