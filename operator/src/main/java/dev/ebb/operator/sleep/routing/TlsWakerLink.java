package dev.ebb.operator.sleep.routing;

import com.google.protobuf.CodedInputStream;
import dev.ebb.kube.KubeClients;
import dev.ebb.operator.sleep.WakerLink;
import dev.ebb.v1.WakerPlan;
import dev.ebb.v1.WakerReport;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A link over TLS. It connects again until it is closed. */
public final class TlsWakerLink implements WakerLink {

    private static final Logger LOG = LoggerFactory.getLogger(TlsWakerLink.class);
    private static final int MAX_MESSAGE_BYTES = 4 << 20;
    private static final Duration BEAT = Duration.ofSeconds(1);
    private static final Duration SILENCE = Duration.ofSeconds(10);
    private static final Duration RETRY = Duration.ofMillis(200);

    private final InetSocketAddress address;
    private final InstantSource clock;
    private final SSLSocketFactory tls;
    private final Runnable changed;
    private final Semaphore news = new Semaphore(0);
    private final Thread thread;
    private volatile WakerPlan plan;
    private volatile @Nullable Latest latest;
    private volatile @Nullable Socket socket;
    private volatile String trouble = "it has not answered yet";

    public TlsWakerLink(
            InetSocketAddress address, SSLSocketFactory tls, WakerPlan plan, InstantSource clock, Runnable changed) {
        this.clock = clock;
        this.address = address;
        this.tls = tls;
        this.plan = plan;
        this.changed = changed;
        thread = Thread.ofVirtual().name("waker-link").start(this::run);
    }

    @Override
    public void send(WakerPlan next) {
        if (!next.equals(plan)) {
            plan = next;
            news.release();
        }
    }

    @Override
    public @Nullable Latest latest() {
        return latest;
    }

    @Override
    public String trouble() {
        return trouble;
    }

    private void run() {
        try {
            while (true) {
                try (Socket plain = new Socket()) {
                    socket = plain;
                    plain.connect(address, 2_000);
                    converse(plain);
                } catch (IOException e) {
                    trouble = "the controller can't talk to it on port " + address.getPort() + ": "
                            + KubeClients.cause(e);
                    LOG.debug("{}: {}", address, trouble);
                }
                heard(null);
                Thread.sleep(RETRY);
            }
        } catch (InterruptedException _) {
            // The link was closed.
        }
    }

    private void converse(Socket plain) throws IOException {
        plain.setTcpNoDelay(true);
        plain.setSoTimeout((int) SILENCE.toMillis());
        SSLSocket secure = (SSLSocket) tls.createSocket(plain, null, true);
        secure.setEnabledProtocols(new String[] {"TLSv1.3"});
        secure.startHandshake();
        OutputStream out = new BufferedOutputStream(secure.getOutputStream());
        Thread writer = Thread.ofVirtual().start(() -> write(out));
        try {
            InputStream in = new BufferedInputStream(secure.getInputStream());
            for (int first = in.read(); first >= 0; first = in.read()) {
                int length = CodedInputStream.readRawVarint32(first, in);
                if (length < 0 || length > MAX_MESSAGE_BYTES) {
                    throw new IOException("it sent a message of over 4 MiB");
                }
                byte[] bytes = in.readNBytes(length);
                if (bytes.length == length) {
                    heard(WakerReport.parseFrom(bytes));
                }
            }
            throw new IOException("it closed the link");
        } finally {
            writer.interrupt();
        }
    }

    private void write(OutputStream out) {
        try {
            while (true) {
                news.drainPermits();
                plan.writeDelimitedTo(out);
                out.flush();
                var _ = news.tryAcquire(BEAT.toMillis(), TimeUnit.MILLISECONDS);
            }
        } catch (IOException | InterruptedException _) {
            // The reader has ended the link, or soon will.
        }
    }

    private void heard(@Nullable WakerReport next) {
        WakerReport before = report();
        latest = next == null ? null : new Latest(next, clock.instant());
        if (!Objects.equals(gist(before), gist(next))) {
            changed.run();
        }
    }

    private static @Nullable WakerReport gist(@Nullable WakerReport report) {
        return report == null
                ? null
                : report.toBuilder()
                        .clearActivities()
                        .setConnections(Math.min(1, report.getConnections()))
                        .build();
    }

    @Override
    public void close() {
        thread.interrupt();
        try (Socket _ = socket) {
            latest = null;
        } catch (IOException e) {
            LOG.debug("{}: {}", address, KubeClients.cause(e));
        }
    }
}
