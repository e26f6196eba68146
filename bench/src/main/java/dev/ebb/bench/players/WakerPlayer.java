package dev.ebb.bench.players;

import dev.ebb.operator.snapshot.WakerObjects;
import dev.ebb.v1.WakerPlan;
import dev.ebb.v1.WakerReport;
import dev.ebb.wire.TrustAnchors;
import java.io.IOException;
import java.io.OutputStream;
import java.net.ServerSocket;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;

/** Answers the controller's link at every pod's address, as a waker would that nobody calls until told. */
public final class WakerPlayer implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(WakerObjects.LINK_PORT, 1024);
    private final SSLContext tls = SSLContext.getInstance("TLSv1.3");

    /** By namespace. */
    private final Map<String, Link> links = new ConcurrentHashMap<>();

    private static final class Link {
        private final OutputStream out;
        private final long began = System.nanoTime();
        private WakerPlan plan = WakerPlan.getDefaultInstance();
        private boolean called;

        Link(OutputStream out) {
            this.out = out;
        }

        synchronized void follow(WakerPlan next) throws IOException {
            plan = next;
            WakerReport.Builder report = WakerReport.newBuilder().setRevision(plan.getRevision());
            for (WakerPlan.Application each : plan.getApplicationsList()) {
                report.addActivitiesBuilder()
                        .setApplication(each.getName())
                        .setKnownMillis((System.nanoTime() - began) / 1_000_000);
                each.getRoutesList().forEach(route -> report.addProbed(route.getPort()));
                called &= each.getPhase() == WakerPlan.Phase.ASLEEP;
                if (called) {
                    report.addDemandsBuilder()
                            .setApplication(each.getName())
                            .setClient("192.0.2.1")
                            .setService(PodPlayer.APP);
                }
            }
            report.build().writeDelimitedTo(out);
        }

        synchronized void call() throws IOException {
            called = true;
            follow(plan);
        }
    }

    /** {@code authorities} is PEM. */
    public WakerPlayer(String authorities) throws IOException, GeneralSecurityException {
        tls.init(null, new TrustManager[] {TrustAnchors.in(authorities)}, null);
        Thread.ofPlatform().daemon().start(this::accept);
    }

    private void accept() {
        try {
            while (true) {
                Socket socket = listener.accept();
                Thread.startVirtualThread(() -> serve(socket));
            }
        } catch (IOException _) {
            // It was closed.
        }
    }

    private void serve(Socket plain) {
        try (plain;
                Socket secure = tls.getSocketFactory().createSocket(plain, "controller", 0, true)) {
            plain.setTcpNoDelay(true);
            Link link = new Link(secure.getOutputStream());
            while (WakerPlan.parseDelimitedFrom(secure.getInputStream()) instanceof WakerPlan plan) {
                links.put(plan.getNamespace(), link);
                link.follow(plan);
            }
        } catch (IOException _) {
            // The controller has ended the link.
        }
    }

    public void call(String namespace) throws IOException {
        Objects.requireNonNull(links.get(namespace)).call();
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }
}
