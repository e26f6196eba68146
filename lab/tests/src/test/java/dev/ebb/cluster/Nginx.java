package dev.ebb.cluster;

import dev.ebb.harness.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Assertions;

/**
 * A real nginx on the control host, which reaches pods but has no kube-proxy. It has a port for each upstream, and is
 * reloaded whenever one changes, as an ingress controller would. It tries no second server, which would hide a fault.
 */
final class Nginx implements AutoCloseable {
    private final Path folder;
    private final Map<Integer, Callable<Set<String>>> upstreams;
    private final ProcessHandle master;
    private final ScheduledExecutorService controller = Executors.newSingleThreadScheduledExecutor();
    private final Future<?> syncing;
    private String written = "";

    /** Each upstream gives its servers, as {@code ADDRESS:PORT}. */
    Nginx(Cluster cluster, Path folder, Map<Integer, Callable<Set<String>>> upstreams) throws IOException {
        this.folder = folder;
        this.upstreams = new TreeMap<>(upstreams);
        configure();
        String pid = cluster.onHost(
                "control",
                "cd %s; nginx -p . -e errors -c nginx.conf; until cat pid; do sleep 0.1; done".formatted(folder));
        master = ProcessHandle.of(Long.parseLong(pid.strip())).orElseThrow();
        syncing = controller.scheduleWithFixedDelay(
                () -> {
                    if (configure()) {
                        Run.of("kill", "-HUP", Long.toString(master.pid())).output();
                    }
                },
                0,
                400,
                TimeUnit.MILLISECONDS);
    }

    static String address(int port) {
        return "10.77.0.2:" + port;
    }

    private boolean configure() {
        StringBuilder text = new StringBuilder("""
                user root; pid pid; events {}
                http { access_log off; proxy_next_upstream off; proxy_read_timeout 100s;
                  client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
                """);
        upstreams.forEach((port, upstream) -> {
            Set<String> servers = new TreeSet<>(Assertions.assertDoesNotThrow(upstream::call));
            text.append("upstream u%d { server 127.0.0.1:1 down; %s }%n"
                    .formatted(
                            port,
                            servers.stream()
                                    .map("server %s max_fails=0;"::formatted)
                                    .collect(Collectors.joining(" "))));
            text.append("server { listen %d; location / { proxy_pass http://u%1$d; } }%n".formatted(port));
        });
        String next = text + "}";
        if (next.equals(written)) {
            return false;
        }
        written = next;
        Assertions.assertDoesNotThrow(() -> Files.move(
                Files.writeString(folder.resolve("next"), next),
                folder.resolve("nginx.conf"),
                StandardCopyOption.ATOMIC_MOVE));
        return true;
    }

    @Override
    public void close() {
        boolean failed = syncing.isDone();
        controller.close();
        master.destroy();
        if (failed) {
            throw new AssertionError("nginx was not kept up to date", syncing.exceptionNow());
        }
    }
}
