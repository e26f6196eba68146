package dev.ebb.browser;

import dev.ebb.common.SteadyClock;
import dev.ebb.controller.Controller;
import dev.ebb.controller.ReportStream;
import dev.ebb.controller.cost.CostAccounting;
import dev.ebb.controller.cost.PriceList;
import dev.ebb.controller.grpc.LocalApi;
import dev.ebb.controller.totals.MemoryArchive;
import dev.ebb.page.PageAccess;
import dev.ebb.page.PageServer;
import dev.ebb.page.Site;
import dev.ebb.v1.Hello;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** A real controller with its page, to which a {@link Town} reports. Its clock runs, and can also be put forward. */
final class Rig implements AutoCloseable {
    private static final Duration STRIDE = Duration.ofSeconds(30);

    final Rulebook rules = new Rulebook();

    private final InstantSource realTime = new SteadyClock();
    private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
    private final Town town;
    private final Controller controller;
    private final ReportStream ingest;
    private final Instant started;
    private final LocalApi api;
    private final PageServer usersPage;
    private final Future<?> beats;
    private volatile Duration ahead;
    private volatile boolean reporting = true;
    private PageServer page;
    private int port;

    /** It has run for as long as {@code history} already. */
    Rig(Town town, Path folder, Duration history) throws IOException {
        this.town = town;
        ahead = history.negated();
        started = now();
        controller = new Controller(town.inventory(folder), this::now, Controller.Settings.DEFAULT);
        controller.connect(town.sleeps, new MemoryArchive(), new CostAccounting.Settings(PriceList.NONE, "USD"));
        ingest = controller.ingest(
                Hello.newBuilder().setNode(Town.NODE).setRun("only").build());
        beat(Duration.ZERO);
        pass(history);
        api = new LocalApi(controller, rules.standings());
        usersPage = new PageServer(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                new Site(api.channel(), Site.Source.LIVE, PageAccess.Link.random(), rules));
        serve();
        beats = thread.scheduleWithFixedDelay(() -> beat(Duration.ZERO), 0, 1, TimeUnit.SECONDS);
    }

    private Instant now() {
        return realTime.instant().plus(ahead);
    }

    private synchronized void beat(Duration leap) {
        synchronized (controller) { // or a question between these two would find the agent silent
            ahead = ahead.plus(leap);
            if (reporting) {
                town.report(ingest, started, now());
            }
        }
        controller.step();
        town.sleeps.step(now());
        controller.costs().step();
    }

    synchronized void pass(Duration time) {
        for (long i = time.dividedBy(STRIDE); i > 0; i--) {
            beat(STRIDE);
        }
    }

    /** Leaves the shop of a namespace as its rule would. */
    synchronized void putToSleep(String namespace) {
        rules.put(namespace, "Enforce", Rulebook.asleepButForItsCache());
        town.scaleToZero(namespace, now()).forEach(workload -> controller.setAsleep(workload, "shop"));
        beat(STRIDE);
    }

    void silenceAgent() {
        reporting = false;
    }

    /** Starts the page's server, on the port that it had before. */
    void serve() {
        page = new PageServer(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), port),
                new Site(api.channel(), Site.Source.LIVE, new PageAccess.Open()));
        port = URI.create(url("")).getPort();
    }

    void stopServing() {
        page.close();
    }

    String url(String query) {
        return page.url(query);
    }

    /** The page as ebb ui serves it, with buttons. */
    String usersUrl(String query) {
        return usersPage.url(query);
    }

    @Override
    public void close() {
        Throwable failure = beats.isDone() ? beats.exceptionNow() : null;
        thread.close();
        page.close();
        usersPage.close();
        api.close();
        if (failure != null) {
            throw new AssertionError("the controller refused a report", failure);
        }
    }
}
