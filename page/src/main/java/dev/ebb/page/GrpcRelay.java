package dev.ebb.page;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.protobuf.util.JsonFormat;
import dev.ebb.common.ProtoJson;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.PrototypeMarshaller;
import io.grpc.Status;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultLastHttpContent;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.RejectedExecutionException;

/**
 * One gRPC call on a browser's behalf, with JSON on the browser's side. A stream is read only as fast as the browser
 * reads, so what is unread waits in the controller's bounded queue. Its last line is the status that ended it.
 */
final class GrpcRelay<Q extends Message, A extends Message> extends ClientCall.Listener<A> {
    private static final Duration ANSWER_LIMIT = Duration.ofSeconds(30);

    private final Channel browser;
    private final ClientCall<Q, A> call;
    private final boolean streams;
    private boolean answered;

    private GrpcRelay(Channel browser, ClientCall<Q, A> call, boolean streams) {
        this.browser = browser;
        this.call = call;
        this.streams = streams;
    }

    /** Call it on the browser's event loop. Throws a status if {@code json} is no request of this method. */
    static <Q extends Message, A extends Message> void start(
            Channel browser, io.grpc.Channel api, MethodDescriptor<Q, A> method, CallOptions options, String json) {
        Q request = parse((PrototypeMarshaller<Q>) method.getRequestMarshaller(), json);
        boolean streams = !method.getType().serverSendsOneMessage();
        ClientCall<Q, A> call = api.newCall(method, streams ? options : options.withDeadlineAfter(ANSWER_LIMIT));
        call.start(new GrpcRelay<>(browser, call, streams), new Metadata());
        call.request(1);
        call.sendMessage(request);
        call.halfClose();
        var _ = browser.closeFuture().addListener(_ -> call.cancel("the browser has gone", null));
    }

    private static <Q extends Message> Q parse(PrototypeMarshaller<Q> type, String json) {
        Message.Builder request =
                Objects.requireNonNull(type.getMessagePrototype()).newBuilderForType();
        try {
            JsonFormat.parser().merge(json, request);
        } catch (InvalidProtocolBufferException e) {
            throw Status.INVALID_ARGUMENT.withDescription(e.getMessage()).asRuntimeException();
        }
        return type.getMessageClass().cast(request.build());
    }

    @Override
    public void onMessage(A message) {
        byte[] line = (ProtoJson.line(message) + "\n").getBytes(UTF_8);
        onLoop(() -> {
            if (streams) {
                stream(line);
            } else {
                PageReplies.send(browser, HttpResponseStatus.OK, PageReplies.JSON, line);
            }
            answered = true;
        });
    }

    private void stream(byte[] line) {
        if (!answered) {
            var _ = browser.write(PageReplies.streamHead());
        }
        ChannelFuture written = browser.writeAndFlush(new DefaultHttpContent(Unpooled.wrappedBuffer(line)));
        if (browser.isWritable()) {
            call.request(1);
        } else {
            var _ = written.addListener(_ -> call.request(1));
        }
    }

    @Override
    public void onClose(Status status, Metadata trailers) {
        onLoop(() -> {
            if (!answered) {
                PageReplies.fail(browser, status);
            } else if (streams) {
                var _ = browser.writeAndFlush(
                                new DefaultLastHttpContent(Unpooled.wrappedBuffer(PageReplies.line(status))))
                        .addListener(ChannelFutureListener.CLOSE);
            }
        });
    }

    /** JSON is printed on gRPC's threads, so that a large answer holds nobody up. Only the writing is done here. */
    private void onLoop(Runnable write) {
        try {
            browser.eventLoop().execute(write);
        } catch (RejectedExecutionException _) {
            // The server has stopped, and closed this connection.
        }
    }
}
