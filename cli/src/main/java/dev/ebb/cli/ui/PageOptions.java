package dev.ebb.cli.ui;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableMap;
import dev.ebb.controller.auth.AccessPolicy;
import dev.ebb.daemon.StopSignal;
import dev.ebb.page.Controls;
import dev.ebb.page.PageAccess;
import dev.ebb.page.PageServer;
import dev.ebb.page.Site;
import dev.ebb.v1.Filter;
import dev.ebb.wire.Failure;
import io.grpc.Channel;
import io.grpc.TlsServerCredentials;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLEncoder;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import picocli.CommandLine.TypeConversionException;

/** Where the page is served. */
public final class PageOptions implements AutoCloseable {
    private static final int CONTROLLER_PORT = 7480;

    @Spec(Spec.Target.MIXEE)
    private CommandSpec command;

    @Option(
            names = "--ui-port",
            paramLabel = "PORT",
            converter = Ports.class,
            description =
                    "The page's port. Default: any that is free; a controller tries " + CONTROLLER_PORT + " first.")
    private @Nullable Integer port;

    private @Nullable PageServer server;

    public static void requirePage() {
        if (!PageServer.isBundled()) {
            throw new Failure(PageServer.NOT_BUNDLED);
        }
    }

    /** Serves a controller's page on the host of its API, and behind the same checks. */
    public void serveBeside(InetSocketAddress grpc, Channel api, AccessPolicy access) {
        if (port == null && !PageServer.isBundled()) {
            command.commandLine().getErr().println("ebb: " + PageServer.NOT_BUNDLED);
            return;
        }
        PageAccess pageAccess = access.credentials() instanceof TlsServerCredentials tls
                ? new PageAccess.Token(tls.getKeyManagers())
                : new PageAccess.Open();
        server = listen(
                grpc.getAddress(),
                grpc.getPort() == 0 ? 0 : CONTROLLER_PORT,
                new Site(api, Site.Source.LIVE, pageAccess));
        command.commandLine().getErr().println("the page is at " + server.url(""));
    }

    /** Serves the page to this user alone, prints its address and opens it. Returns when it is time to stop. */
    public void show(Channel api, Site.Source source, Filter filter, StopSignal stop) {
        show(api, source, null, filter, stop);
    }

    void show(Channel api, Site.Source source, @Nullable Controls controls, Filter filter, StopSignal stop) {
        try (PageServer page = listen(
                InetAddress.getLoopbackAddress(), 0, new Site(api, source, PageAccess.Link.random(), controls))) {
            String url = page.url(query(source, filter));
            command.commandLine().getOut().println(url);
            command.commandLine().getOut().flush();
            command.commandLine().getErr().println("serving the page until Ctrl-C");
            DesktopBrowser.open(url, command.commandLine().getErr());
            stop.await();
        }
    }

    /** A port that the user did not ask for may be taken, as by a second controller, and that must stop nothing. */
    private PageServer listen(InetAddress host, int preferred, Site site) {
        try {
            return new PageServer(new InetSocketAddress(host, port == null ? preferred : port), site);
        } catch (Failure e) {
            if (port != null || preferred == 0) {
                throw e;
            }
            return listen(host, 0, site);
        }
    }

    private static String query(Site.Source source, Filter filter) {
        StringJoiner query = new StringJoiner("&");
        ImmutableMap.of(
                        "tab", source == Site.Source.LIVE ? "overview" : "",
                        "namespace", filter.getNamespace(),
                        "workload", filter.getWorkload(),
                        "selector", filter.getSelector())
                .forEach((name, value) -> {
                    if (!value.isEmpty()) {
                        query.add(name + "=" + URLEncoder.encode(value, UTF_8));
                    }
                });
        return query.toString();
    }

    @Override
    public void close() {
        if (server != null) {
            server.close();
        }
    }

    static final class Ports implements ITypeConverter<Integer> {
        @Override
        public Integer convert(String text) {
            if (!text.matches("\\d{1,5}") || Integer.parseInt(text) > 65_535) {
                throw new TypeConversionException("'" + text + "' is not a port from 0 to 65535");
            }
            return Integer.valueOf(text);
        }
    }
}
