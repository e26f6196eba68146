package dev.ebb.agent.daemon;

import dev.ebb.agent.EventPrinter;
import dev.ebb.agent.ReportSchedule;
import dev.ebb.agent.kernel.AgentMetrics;
import dev.ebb.agent.kernel.KernelObserver;
import dev.ebb.agent.uplink.DeliveryMetrics;
import dev.ebb.agent.uplink.Uplinks;
import dev.ebb.common.SteadyClock;
import dev.ebb.daemon.HeapKeeper;
import dev.ebb.daemon.StopSignal;
import dev.ebb.daemon.monitor.Monitor;
import dev.ebb.inventory.Inventory;
import dev.ebb.wire.Dialer;
import dev.ebb.wire.Failure;
import java.io.PrintWriter;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import org.slf4j.LoggerFactory;

/** An agent's main loop: each step reads the kernel, and reports or prints what has changed, until a signal comes. */
public final class AgentDaemon {
    /** The kernel counts meanwhile, so waiting for names loses nothing. Past this, edges go out without them. */
    private static final Duration NAMES_WAIT = Duration.ofSeconds(10);

    /** A large controller stores only every 15 seconds. */
    private static final Duration LAST_FLUSH = Duration.ofSeconds(20);

    private final KernelObserver observer;
    private final Monitor monitor;
    private final StopSignal stop;

    /** Waits a while for the names of the node's pods. */
    public AgentDaemon(KernelObserver observer, Inventory inventory, Monitor monitor, StopSignal stop) {
        this.observer = observer;
        this.monitor = monitor;
        this.stop = stop;
        monitor.expose(new AgentMetrics(observer));
        monitor.require(inventory::isSynced, "the node's pods have not been listed yet");
        var _ = stop.await(inventory::isSynced, NAMES_WAIT);
    }

    public void print(PrintWriter out) {
        EventPrinter printer = new EventPrinter(observer.agent(), out);
        ReportSchedule pace = new ReportSchedule();
        SteadyClock clock = new SteadyClock();
        boolean last;
        do {
            last = stop.await(KernelObserver.INTERVAL);
            observer.step();
            if (pace.isDue(clock.instant(), monitor.step() && !last)) {
                printer.step();
            }
        } while (!last && !out.checkError());
    }

    public void report(List<InetSocketAddress> controllers, Dialer dialer) {
        try (Uplinks uplinks = new Uplinks(observer.agent(), controllers, dialer)) {
            monitor.expose(new DeliveryMetrics(uplinks.deliveries()));
            // Once is enough. A rollout replaces unready agents all at once, with the totals that they hold.
            monitor.require(uplinks.deliveries()::hasConnected, "no controller has let this agent in yet");
            HeapKeeper heap = new HeapKeeper(2);
            do {
                observer.step();
                uplinks.step(monitor.step());
                heap.step();
            } while (!stop.await(KernelObserver.INTERVAL));
            monitor.stopping();
            observer.step();
            try {
                uplinks.drain(LAST_FLUSH);
            } catch (Failure e) {
                LoggerFactory.getLogger(AgentDaemon.class).warn("the last counts may be lost: {}", e.getMessage());
            }
        }
    }
}
