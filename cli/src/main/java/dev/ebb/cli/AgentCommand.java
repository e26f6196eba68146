package dev.ebb.cli;

import dev.ebb.agent.EventPrinter;
import dev.ebb.agent.Observer;
import dev.ebb.agent.Uplinks;
import dev.ebb.inventory.Inventory;
import dev.ebb.wire.Failure;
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

    private static final Duration LAST_FLUSH = Duration.ofSeconds(5);

    @Spec
    private CommandSpec command;

    @Mixin
    private ProbeOptions probe;

    @Mixin
    private NameOptions names;

    @Mixin
    private ConnectOptions connect;

    @Override
    public void run() {
        Stop stop = Stop.onSignal();
        Inventory inventory = names.inventory();
        try (Observer observer = probe.attach(inventory);
                NameOptions _ = names;
                ConnectOptions _ = connect) {
            names.watchNode(probe.node(), inventory);
            var _ = stop.await(inventory::isSynced, NAMES_WAIT);
            if (connect.controllers().isEmpty()) {
                print(observer, stop);
            } else {
                report(observer, stop);
            }
        }
    }

    private void print(Observer observer, Stop stop) {
        PrintWriter out = command.commandLine().getOut();
        EventPrinter printer = new EventPrinter(observer.agent(), out);
        boolean last;
        do {
            last = stop.await(Observer.INTERVAL);
            observer.step();
            printer.step();
        } while (!last && !out.checkError());
    }

    private void report(Observer observer, Stop stop) {
        try (Uplinks uplinks = new Uplinks(observer.agent(), connect.controllers(), connect.dialer(names.client()))) {
            do {
                observer.step();
                uplinks.step();
            } while (!stop.await(Observer.INTERVAL));
            observer.step();
            try {
                uplinks.flush(LAST_FLUSH);
            } catch (Failure e) {
                LoggerFactory.getLogger(AgentCommand.class).warn("the last counts may be lost: {}", e.getMessage());
            }
        }
    }
}
