package dev.ebb.cli;

import dev.ebb.agent.EventPrinter;
import dev.ebb.agent.Observer;
import dev.ebb.agent.Pace;
import dev.ebb.agent.Uplinks;
import dev.ebb.inventory.Inventory;
import dev.ebb.monitor.AgentMetrics;
import dev.ebb.monitor.DeliveryMetrics;
import dev.ebb.monitor.Monitor;
import dev.ebb.wire.Failure;
import dev.ebb.wire.SteadyClock;
import java.io.PrintWriter;
import java.time.Duration;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
        name = "agent",
        description = "Observe a node and report to the controller or, with none given, as JSON lines.")
final class AgentCommand implements Runnable {
    /** The kernel counts meanwhile, so waiting for names loses nothing. Past this, edges go out without them. */
    private static final Duration NAMES_WAIT = Duration.ofSeconds(10);

    /** A large controller stores only every 15 seconds. */
    private static final Duration LAST_FLUSH = Duration.ofSeconds(20);

    @Spec
    private CommandSpec command;

    @Mixin
    private ProbeOptions probe;

    @Mixin
    private NameOptions names;

    @Mixin
    private ConnectOptions connect;

    @Mixin
    private MonitorOptions monitoring;

    @Override
    public void run() {
        Stop stop = Stop.onSignal();
        Inventory inventory = names.inventory();
        try (Observer observer = probe.attach(inventory);
                NameOptions _ = names;
                ConnectOptions _ = connect;
                Monitor monitor = monitoring.open("agent")) {
            names.watchNode(probe.node(), inventory);
            monitor.expose(new AgentMetrics(observer));
            monitor.require(inventory::isSynced, "the node's pods have not been listed yet");
            var _ = stop.await(inventory::isSynced, NAMES_WAIT);
            if (connect.controllers().isEmpty()) {
                print(observer, monitor, stop);
            } else {
                report(observer, monitor, stop);
            }
        }
    }

    private void print(Observer observer, Monitor monitor, Stop stop) {
        PrintWriter out = command.commandLine().getOut();
        EventPrinter printer = new EventPrinter(observer.agent(), out);
        Pace pace = new Pace();
        SteadyClock clock = new SteadyClock();
        boolean last;
        do {
            last = stop.await(Observer.INTERVAL);
            observer.step();
            if (pace.isDue(clock.instant(), monitor.step() && !last)) {
                printer.step();
            }
        } while (!last && !out.checkError());
    }

    private void report(Observer observer, Monitor monitor, Stop stop) {
        try (Uplinks uplinks = new Uplinks(observer.agent(), connect.controllers(), connect.dialer(names.endpoint()))) {
            monitor.expose(new DeliveryMetrics(uplinks.deliveries()));
            // Once is enough. A rollout replaces unready agents all at once, with the totals that they hold.
            monitor.require(uplinks.deliveries()::hasConnected, "no controller has let this agent in yet");
            HeapKeeper heap = new HeapKeeper(8);
            do {
                observer.step();
                uplinks.step(monitor.step());
                heap.step();
            } while (!stop.await(Observer.INTERVAL));
            monitor.stopping();
            observer.step();
            try {
                uplinks.drain(LAST_FLUSH);
            } catch (Failure e) {
                LoggerFactory.getLogger(AgentCommand.class).warn("the last counts may be lost: {}", e.getMessage());
            }
        }
    }
}
