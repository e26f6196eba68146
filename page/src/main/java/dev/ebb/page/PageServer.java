package dev.ebb.page;

import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import dev.ebb.wire.Failure;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.flush.FlushConsolidationHandler;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.timeout.WriteTimeoutHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;

/** Serves a {@link Site} over HTTP, on one thread of its own. */
public final class PageServer implements AutoCloseable {
    public static final String NOT_BUNDLED = "this build of Ebb has no page: install Node.js and npm, and build again";

    static final int MAX_CONNECTIONS = 128;
    static final int MAX_REQUEST_BYTES = 16 << 10;

    private static final int WRITE_LIMIT_SECONDS = 60;

    private final Site site;
    private final Assets assets = new Assets();
    private final Semaphore connections = new Semaphore(MAX_CONNECTIONS);
    private final @Nullable Orders orders;
    private final @Nullable SSLContext tls;
    private final EventLoopGroup thread;
    private final InetSocketAddress address;

    /** False for a build that was made without Node.js. */
    public static boolean isBundled() {
        return Assets.areBundled();
    }

    /** Starts serving. Throws a {@link Failure} if it can't listen. */
    public PageServer(InetSocketAddress wanted, Site site) {
        if (!isBundled()) {
            throw new Failure(NOT_BUNDLED);
        }
        this.site = site;
        orders = site.controls() instanceof Controls controls ? new Orders(controls) : null;
        tls = site.entrance() instanceof Entrance.Token token ? tls(token) : null;
        if (tls == null && !wanted.getAddress().isLoopbackAddress()) {
            throw new Failure("without TLS the page is served on loopback only, not on " + text(wanted));
        }
        thread = new MultiThreadIoEventLoopGroup(
                1, new DefaultThreadFactory("ebb-page", true), NioIoHandler.newFactory());
        ChannelFuture bound = new ServerBootstrap()
                .group(thread)
                .channel(NioServerSocketChannel.class)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel browser) {
                        accept(browser);
                    }
                })
                .bind(wanted)
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            close();
            throw new Failure(
                    "can't serve the page on " + text(wanted) + " ("
                            + bound.cause().getMessage() + "): pass another --ui-port",
                    bound.cause());
        }
        address = new InetSocketAddress(
                wanted.getAddress(), ((InetSocketAddress) bound.channel().localAddress()).getPort());
    }

    private static SSLContext tls(Entrance.Token entrance) {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(entrance.keys().toArray(KeyManager[]::new), null, null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("every JDK has TLS", e);
        }
    }

    private void accept(Channel browser) {
        if (!connections.tryAcquire()) {
            var _ = browser.close();
            return;
        }
        var _ = browser.closeFuture().addListener(_ -> connections.release());
        if (tls != null) {
            SSLEngine engine = tls.createSSLEngine();
            engine.setUseClientMode(false);
            browser.pipeline().addLast(new SslHandler(engine));
        }
        browser.pipeline()
                .addLast(
                        new FlushConsolidationHandler(256, true),
                        new WriteTimeoutHandler(WRITE_LIMIT_SECONDS),
                        new HttpServerCodec(new HttpDecoderConfig()
                                .setMaxInitialLineLength(MAX_REQUEST_BYTES)
                                .setMaxHeaderSize(MAX_REQUEST_BYTES)),
                        new HttpObjectAggregator(MAX_REQUEST_BYTES, true),
                        new Exchange(site, assets, orders));
    }

    private static String text(InetSocketAddress address) {
        return HostAndPort.fromParts(InetAddresses.toAddrString(address.getAddress()), address.getPort())
                .toString();
    }

    /** What to open. {@code query} is empty, or the page's state, such as {@code namespace=shop}, already encoded. */
    public String url(String query) {
        return (tls == null ? "http://" : "https://") + text(address) + "/" + (query.isEmpty() ? "" : "?" + query)
                + (site.entrance() instanceof Entrance.Link link ? "#key=" + link.key() : "");
    }

    @Override
    public void close() {
        var _ = thread.shutdownGracefully(0, 2, TimeUnit.SECONDS).awaitUninterruptibly();
    }
}
