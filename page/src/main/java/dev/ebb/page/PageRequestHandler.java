package dev.ebb.page;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.Message;
import com.google.protobuf.util.Structs;
import com.google.protobuf.util.Values;
import dev.ebb.common.ProtoJson;
import dev.ebb.v1.ApplicationServiceGrpc;
import dev.ebb.v1.CostServiceGrpc;
import dev.ebb.v1.MapServiceGrpc;
import dev.ebb.v1.RuleServiceGrpc;
import dev.ebb.v1.UsageServiceGrpc;
import dev.ebb.wire.BearerToken;
import io.grpc.CallOptions;
import io.grpc.MethodDescriptor;
import io.grpc.StatusRuntimeException;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.util.AsciiString;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One connection: it reads one request, and routes it. */
final class PageRequestHandler extends SimpleChannelInboundHandler<FullHttpRequest> {
    private static final Logger LOG = LoggerFactory.getLogger(PageRequestHandler.class);
    private static final Duration REQUEST_LIMIT = Duration.ofSeconds(10);
    private static final String API = "/api/";
    private static final String CONTROLS = API + "controls/";

    /**
     * All that a browser may call. A method that writes must not simply join them: behind an {@link PageAccess.Link},
     * the channel has a viewer's identity and not the user's own. Writes go through {@link ControlRequests}.
     */
    private static final List<MethodDescriptor<? extends Message, ? extends Message>> READS = List.of(
            MapServiceGrpc.getGetMapMethod(),
            MapServiceGrpc.getGetIdlenessMethod(),
            MapServiceGrpc.getWatchMethod(),
            ApplicationServiceGrpc.getGetApplicationsMethod(),
            ApplicationServiceGrpc.getGetRecommendationsMethod(),
            ApplicationServiceGrpc.getGetExplanationMethod(),
            ApplicationServiceGrpc.getGetDiagnosesMethod(),
            ApplicationServiceGrpc.getGetActivityMethod(),
            RuleServiceGrpc.getGetRulesMethod(),
            UsageServiceGrpc.getGetUsageMethod(),
            CostServiceGrpc.getGetSavingsMethod(),
            CostServiceGrpc.getGetCostsMethod(),
            CostServiceGrpc.getGetNodesMethod());

    private final Site site;
    private final Assets assets;
    private final @Nullable ControlRequests controls;
    private boolean asked;

    PageRequestHandler(Site site, Assets assets, @Nullable ControlRequests controls) {
        this.site = site;
        this.assets = assets;
        this.controls = controls;
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
        Runnable giveUp = () -> {
            if (!asked) {
                var _ = context.close();
            }
        };
        var timer = context.executor().schedule(giveUp, REQUEST_LIMIT.toMillis(), TimeUnit.MILLISECONDS);
        var _ = context.channel().closeFuture().addListener(_ -> timer.cancel(false));
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request) {
        if (asked) {
            return;
        }
        asked = true;
        Channel browser = context.channel();
        if (request.decoderResult().isFailure()) {
            PageReplies.refuse(
                    browser, HttpResponseStatus.BAD_REQUEST, "the request is not HTTP, or its head is too long");
            return;
        }
        OriginCheck.objection(request.headers(), site.access() instanceof PageAccess.Token)
                .ifPresentOrElse(
                        reason -> PageReplies.refuse(browser, HttpResponseStatus.FORBIDDEN, reason),
                        () -> route(browser, request));
    }

    private void route(Channel browser, FullHttpRequest request) {
        String path = request.uri().split("\\?", 2)[0];
        HttpMethod expected = path.startsWith(API) ? HttpMethod.POST : HttpMethod.GET;
        if (!request.method().equals(expected)) {
            PageReplies.refuse(browser, HttpResponseStatus.METHOD_NOT_ALLOWED, "this address takes only " + expected);
        } else if (path.startsWith(CONTROLS) && controls instanceof ControlRequests taken) {
            admit(browser, request, (_, json) -> taken.start(browser, path.substring(CONTROLS.length()), json));
        } else if (path.startsWith(API)) {
            READS.stream()
                    .filter(method -> path.equals(API + method.getFullMethodName()))
                    .findAny()
                    .ifPresentOrElse(method -> call(browser, method, request), () -> notFound(browser));
        } else if (path.equals("/about.json")) {
            PageReplies.send(browser, HttpResponseStatus.OK, PageReplies.JSON, about().getBytes(UTF_8));
        } else {
            assets.at(path)
                    .ifPresentOrElse(
                            asset -> PageReplies.send(browser, HttpResponseStatus.OK, asset.type(), asset.bytes()),
                            () -> notFound(browser));
        }
    }

    private void call(
            Channel browser, MethodDescriptor<? extends Message, ? extends Message> method, FullHttpRequest request) {
        admit(browser, request, (options, json) -> GrpcRelay.start(browser, site.api(), method, options, json));
    }

    /** {@code start} gets the body, and may throw a status. */
    private void admit(Channel browser, FullHttpRequest request, BiConsumer<CallOptions, String> start) {
        // No form can send this type, and another site's script may only after a preflight, which is refused.
        if (!AsciiString.contentEqualsIgnoreCase(PageReplies.JSON, HttpUtil.getMimeType(request))) {
            PageReplies.refuse(
                    browser, HttpResponseStatus.UNSUPPORTED_MEDIA_TYPE, "the body must be " + PageReplies.JSON);
            return;
        }
        try {
            String token = BearerToken.tokenIn(request.headers().get("authorization", ""))
                    .orElse("");
            CallOptions options = site.access().admit(token);
            start.accept(options, request.content().toString(UTF_8));
        } catch (StatusRuntimeException e) {
            PageReplies.fail(browser, e.getStatus());
        }
    }

    private String about() {
        return ProtoJson.line(Structs.of(
                "source", Values.of(site.source().name().toLowerCase(Locale.ROOT)),
                "hasControls", Values.of(controls != null),
                "takesTokens", Values.of(site.access() instanceof PageAccess.Token)));
    }

    private static void notFound(Channel browser) {
        PageReplies.refuse(browser, HttpResponseStatus.NOT_FOUND, "there is nothing at this address");
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        LOG.debug("a connection to the page failed", cause);
        var _ = context.close();
    }
}
