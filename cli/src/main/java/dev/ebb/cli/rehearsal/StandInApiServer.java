package dev.ebb.cli.rehearsal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.net.InetAddresses;
import dev.ebb.daemon.HttpListener;
import dev.ebb.kube.json.KubeJson;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.websocketx.BinaryWebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocketServerHandshakerFactory;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** Answers on loopback what a command asks of an API server on its way to a controller, and forwards its port. */
final class StandInApiServer implements AutoCloseable {
    private final byte[] answer;
    private final InetSocketAddress controller;
    private final HttpListener listener;

    StandInApiServer(SSLContext tls, String authority, InetSocketAddress controller) {
        // One answer serves as the list of controllers, a token and the published authority.
        this.answer = """
            {"status": {"token": "rehearsal"}, "data": {"ca.crt": %s}, "items": [{
              "metadata": {"name": "rehearsal"},
              "status": {"conditions": [{"type": "Ready", "status": "True", "lastTransitionTime": "2026-01-01T00:00:00Z"}]}}]}
            """.formatted(KubeJson.canonical(authority)).getBytes(UTF_8);
        this.controller = controller;
        listener = new HttpListener(
                "a rehearsal", "port", new InetSocketAddress(InetAddresses.forString("127.0.0.1"), 0), connection -> {
                    SslHandler secure = HttpListener.tls(tls);
                    secure.engine().setWantClientAuth(true);
                    connection
                            .pipeline()
                            .addLast(secure, new HttpServerCodec(), new HttpObjectAggregator(1 << 16), new Call());
                });
    }

    int port() {
        return listener.port();
    }

    private final class Call extends SimpleChannelInboundHandler<Object> {
        private @Nullable Socket forwarded;

        @Override
        protected void channelRead0(ChannelHandlerContext context, Object message) throws IOException {
            if (message instanceof BinaryWebSocketFrame frame && forwarded != null) {
                ByteBuf data = frame.content().skipBytes(1);
                data.readBytes(forwarded.getOutputStream(), data.readableBytes());
            } else if (message instanceof FullHttpRequest request) {
                if (request.headers().contains("upgrade")) {
                    forward(context.channel(), request);
                } else {
                    FullHttpResponse response = new DefaultFullHttpResponse(
                            HttpVersion.HTTP_1_1, HttpResponseStatus.OK, Unpooled.wrappedBuffer(answer));
                    response.headers().setInt("content-length", answer.length);
                    var _ = context.writeAndFlush(response);
                }
            }
        }

        // Each frame starts with its channel: 0 for data and 1 for errors. The first of each holds the port.
        private void forward(Channel client, FullHttpRequest request) throws IOException {
            var _ = new WebSocketServerHandshakerFactory(request.uri(), "v4.channel.k8s.io", false)
                    .newHandshaker(request)
                    .handshake(client, request);
            send(client, 0, new byte[2], 2);
            send(client, 1, new byte[2], 2);
            Socket socket = new Socket(controller.getAddress(), controller.getPort());
            forwarded = socket;
            Thread.ofVirtual().start(() -> {
                byte[] bytes = new byte[1 << 14];
                try (socket) {
                    for (int count; (count = socket.getInputStream().read(bytes)) > 0; ) {
                        send(client, 0, bytes, count);
                    }
                } catch (IOException _) {
                    var _ = client.close();
                }
            });
        }

        private static void send(Channel client, int channel, byte[] bytes, int count) {
            var _ = client.writeAndFlush(new BinaryWebSocketFrame(
                    Unpooled.buffer().writeByte(channel).writeBytes(bytes, 0, count)));
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            var _ = context.close();
        }
    }

    @Override
    public void close() {
        listener.close();
    }
}
