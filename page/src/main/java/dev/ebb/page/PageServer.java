package dev.ebb.page;

import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import dev.ebb.daemon.HttpListener;
import dev.ebb.wire.Failure;
import io.netty.channel.Channel;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.flush.FlushConsolidationHandler;
import io.netty.handler.timeout.WriteTimeoutHandler;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** Serves a {@link Site} over HTTP, on one thread of its own. */
public final class PageServer implements AutoCloseable {
    public static final String NOT_BUNDLED = "this build of Ebb has no page: install Node.js and npm, and build again";

    static final int MAX_CONNECTIONS = 128;
    static final int MAX_REQUEST_BYTES = 16 << 10;

    private static final int WRITE_LIMIT_SECONDS = 60;

    private final Site site;
    private final Assets assets = new Assets();

    private final @Nullable ControlRequests controls;
    private final @Nullable SSLContext tls;
    private final HttpListener listener;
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
        controls = site.controls() instanceof Controls given ? new ControlRequests(given) : null;
        tls = site.access() instanceof PageAccess.Token token ? tls(token) : null;
        if (tls == null && !wanted.getAddress().isLoopbackAddress()) {
            throw new Failure("without TLS the page is served on loopback only, not on " + text(wanted));
        }
        listener =
                new HttpListener("the page", "--ui-port", wanted, HttpListener.atMost(MAX_CONNECTIONS, this::accept));
        address = new InetSocketAddress(wanted.getAddress(), listener.port());
    }

    private static SSLContext tls(PageAccess.Token access) {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(access.keys().toArray(KeyManager[]::new), null, null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("every JDK has TLS", e);
        }
    }

    private void accept(Channel browser) {
        if (tls != null) {
            browser.pipeline().addLast(HttpListener.tls(tls));
        }
        browser.pipeline()
                .addLast(
                        new FlushConsolidationHandler(256, true),
                        new WriteTimeoutHandler(WRITE_LIMIT_SECONDS),
                        new HttpServerCodec(new HttpDecoderConfig()
                                .setMaxInitialLineLength(MAX_REQUEST_BYTES)
                                .setMaxHeaderSize(MAX_REQUEST_BYTES)),
                        new HttpObjectAggregator(MAX_REQUEST_BYTES, true),
                        new PageRequestHandler(site, assets, controls));
    }

    private static String text(InetSocketAddress address) {
        return HostAndPort.fromParts(InetAddresses.toAddrString(address.getAddress()), address.getPort())
                .toString();
    }

    /** What to open. {@code query} is empty, or the page's state, such as {@code namespace=shop}, already encoded. */
    public String url(String query) {
        return (tls == null ? "http://" : "https://") + text(address) + "/" + (query.isEmpty() ? "" : "?" + query)
                + (site.access() instanceof PageAccess.Link link ? "#key=" + link.key() : "");
    }

    @Override
    public void close() {
        listener.close();
    }
}
