package dev.ebb.demo;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.ebb.agent.kernel.KernelObserver;
import dev.ebb.agent.uplink.Uplinks;
import dev.ebb.bpf.Probe;
import dev.ebb.common.SteadyClock;
import dev.ebb.controller.Controller;
import dev.ebb.controller.auth.AccessPolicy;
import dev.ebb.controller.grpc.ControllerServer;
import dev.ebb.controller.store.Store;
import dev.ebb.inventory.Inventory;
import dev.ebb.page.PageAccess;
import dev.ebb.page.Site;
import dev.ebb.testbed.Testbed;
import dev.ebb.v1.MapServiceGrpc;
import dev.ebb.wire.Dialer;
import io.grpc.ManagedChannel;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** The shop in a testbed, the probe on its cgroup, and an agent that streams to a controller over gRPC. */
final class LiveShow implements Show {
    private static final InetAddress LOOPBACK = InetAddress.ofLiteral("127.0.0.1");
    private static final int SETTLING_STEPS = 50;

    private final Deque<Runnable> closers = new ArrayDeque<>();
    private final Shop shop;
    private final KernelObserver observer;
    private final InetSocketAddress address;
    private final Uplinks uplinks;
    private final ManagedChannel channel;
    private final MapServiceGrpc.MapServiceBlockingStub controller;
    private Duration elapsed = Duration.ZERO;

    LiveShow(ScratchDirectory scratch) {
        try {
            Testbed testbed = Testbed.create();
            closers.push(testbed::close);
            testbed.outliveShutdown();
            shop = new Shop(testbed);
            Inventory inventory = scratch.inventory(shop.clusterFile());

            Store store = Store.open(scratch.store(), inventory, new SteadyClock(), Controller.Settings.DEFAULT);
            var server = new ControllerServer(store, new InetSocketAddress(LOOPBACK, 0), AccessPolicy.LOOPBACK);
            closers.push(server::close);
            address = new InetSocketAddress(LOOPBACK, server.port());
            channel = Dialer.PLAINTEXT.dial(address);
            closers.push(channel::shutdownNow);
            controller = MapServiceGrpc.newBlockingStub(channel);
            view(); // The first call is slow, so it is made before the clock starts.

            observer = new KernelObserver(
                    Probe.attach(testbed.cgroup(), Probe.Settings.DEFAULT),
                    testbed.cgroup(),
                    Path.of("/proc"),
                    Shop.NODE,
                    inventory);
            closers.push(observer::close);
            uplinks = new Uplinks(observer.agent(), List.of(address), Dialer.PLAINTEXT);
            closers.push(uplinks::close);
            report();
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    @Override
    public String introduction() {
        return "A shop of five processes runs in network namespaces, observed by the eBPF probe.\n"
                + "While it runs, try: ebb map --controller " + LOOPBACK.getHostAddress() + ":" + address.getPort();
    }

    @Override
    public Site site() {
        return new Site(channel, Site.Source.LIVE, new PageAccess.Open());
    }

    @Override
    public View advanceTo(Duration elapsed) {
        this.elapsed = elapsed;
        shop.beat(Scene.at(elapsed));
        report();
        return view();
    }

    @Override
    public View settle() {
        View view = view();
        for (int i = 0; i < SETTLING_STEPS && !TrafficTotals.of(view.edges()).equals(shop.made()); i++) {
            report();
            Uninterruptibles.sleepUninterruptibly(KernelObserver.ACK_DELAY);
            view = view();
        }
        return view;
    }

    @Override
    public String conclusion(View last) {
        return "The shop made " + shop.made().text() + ".\nEbb counted   "
                + TrafficTotals.of(last.edges()).text() + ".";
    }

    /** Closes all, the latest first, even if one fails. */
    @Override
    public void close() {
        if (closers.poll() instanceof Runnable closer) {
            try {
                closer.run();
            } finally {
                close();
            }
        }
    }

    private void report() {
        observer.step();
        uplinks.step();
    }

    private View view() {
        return View.of(elapsed, Scene.at(elapsed), controller.getMap(View.MAP), controller.getIdleness(View.IDLENESS));
    }
}
