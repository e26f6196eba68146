package dev.ebb.daemon.monitor;

import dev.ebb.common.Durations;
import dev.ebb.common.SteadyClock;
import dev.ebb.daemon.monitor.MonitorServer.Answer;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.http.HttpRequest;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Watches over a daemon, which calls {@link #step} from its main loop. The daemon is live unless that loop has hung:
 * what it waits for outside itself can only make it unready. A probe reads what the last step left, and takes no lock.
 */
public final class Monitor implements AutoCloseable {
    static final Duration HUNG_AFTER = Duration.ofMinutes(1);

    private record Need(BooleanSupplier met, String otherwise) {}

    private final String component;
    private final String version;
    private final InstantSource clock;
    private final @Nullable LoadShedding shedding;
    private final List<Need> needs = new CopyOnWriteArrayList<>();
    private final List<Metrics> parts = new CopyOnWriteArrayList<>();

    // Each keeps its own latest page, so one with names can't be handed to a reader of the other.
    private final Scraper unnamed;
    private final Scraper named;

    private volatile @Nullable ScrapeAuthorizer readers;
    private @Nullable MonitorServer endpoint;
    private volatile @Nullable Instant steppedAt;
    private volatile @Nullable String unmet = "starting";
    private volatile boolean stopping;

    public Monitor(String component, String version, @Nullable CpuThreshold threshold) {
        this(component, version, threshold, new SteadyClock());
    }

    Monitor(String component, String version, @Nullable CpuThreshold threshold, InstantSource clock) {
        this.component = component;
        this.version = version;
        this.clock = clock;
        this.shedding =
                threshold == null ? null : new LoadShedding(threshold, ProcessMetrics::cpuTime, clock.instant());
        this.unnamed = new Scraper(() -> scrape(false), clock);
        this.named = new Scraper(() -> scrape(true), clock);
    }

    /** Starts serving, and returns the port. Throws a {@code Failure} if it can't listen. */
    public int listen(InetSocketAddress address) {
        endpoint = new MonitorServer(address, this::prepare, this::answer);
        return endpoint.port();
    }

    public void expose(Metrics part) {
        parts.add(part);
    }

    /** Until this is called, nobody is shown a name. */
    public void showNamesTo(ScrapeAuthorizer readers) {
        this.readers = readers;
    }

    /** Adds a condition of readiness, which each step checks. */
    public void require(BooleanSupplier met, String otherwise) {
        needs.add(new Need(met, otherwise));
    }

    /** Shows that the daemon is alive, and returns whether it should shed load. For one thread at a time. */
    public boolean step() {
        Instant now = clock.instant();
        steppedAt = now;
        unmet = firstUnmet();
        if (shedding != null) {
            shedding.step(now);
        }
        return isShedding();
    }

    private @Nullable String firstUnmet() {
        for (Need need : needs) {
            if (!need.met.getAsBoolean()) {
                return need.otherwise;
            }
        }
        return null;
    }

    /** Makes the daemon unready for good. */
    public void stopping() {
        stopping = true;
    }

    private boolean isShedding() {
        return shedding != null && shedding.isOn();
    }

    private @Nullable String whyDead() {
        return steppedAt instanceof Instant last && last.plus(HUNG_AFTER).isBefore(clock.instant())
                ? "no step has ended for over " + Durations.text(HUNG_AFTER)
                : null;
    }

    private @Nullable String whyUnready() {
        if (stopping) {
            return "stopping";
        }
        return whyDead() instanceof String hung ? hung : unmet;
    }

    private void prepare(ChannelPipeline connection) {
        if (readers instanceof ScrapeAuthorizer known) {
            known.prepare(connection);
        }
    }

    private CompletableFuture<Answer> answer(InetAddress from, HttpRequest request) {
        return switch (request.uri().split("\\?", 2)[0]) {
            case "/livez" -> probe(whyDead());
            case "/readyz" -> probe(whyUnready());
            case "/metrics" -> metrics(from, request.headers().get("authorization"));
            default -> Answer.line(404, "try /metrics, /livez or /readyz");
        };
    }

    private static CompletableFuture<Answer> probe(@Nullable String fault) {
        return fault == null ? Answer.line(200, "ok") : Answer.line(503, fault);
    }

    private CompletableFuture<Answer> metrics(InetAddress from, @Nullable String authorization) {
        if (!(readers instanceof ScrapeAuthorizer known)) {
            return page(unnamed);
        }
        return known.check(from, authorization).thenCompose(verdict -> switch (verdict) {
            case ScrapeAuthorizer.Granted(boolean names) -> page(names ? named : unnamed);
            case ScrapeAuthorizer.Refused(int status, String cause) -> Answer.line(status, cause);
        });
    }

    private static CompletableFuture<Answer> page(Scraper scraper) {
        return scraper.latest()
                .thenApply(text -> new Answer(200, PrometheusTextFormatWriter.CONTENT_TYPE, ByteBuffer.wrap(text)));
    }

    private byte[] scrape(boolean mayName) {
        Scrape scrape = new Scrape(mayName);
        scrape.gauge("ebb_build_info", "Always 1; the labels say what is running.")
                .add(1, "component", component, "version", version);
        scrape.gauge("ebb_ready", "1 if /readyz says yes.").add(whyUnready() == null ? 1 : 0);
        scrape.gauge("ebb_shedding", "1 while load is shed, as CPU use is above the threshold.")
                .add(isShedding() ? 1 : 0);
        if (shedding != null) {
            scrape.gauge("ebb_cpu_threshold_cores", "The CPU use above which load is shed.")
                    .add(shedding.threshold.cores());
        }
        new ProcessMetrics().addTo(scrape);
        parts.forEach(part -> part.addTo(scrape));
        return scrape.text();
    }

    @Override
    public void close() {
        if (endpoint != null) {
            endpoint.close();
        }
        unnamed.close();
        named.close();
    }
}
