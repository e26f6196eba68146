package dev.ebb.cli.daemons;

import dev.ebb.agent.daemon.AgentDaemon;
import dev.ebb.agent.kernel.KernelObserver;
import dev.ebb.cli.connect.ConnectOptions;
import dev.ebb.cli.connect.ControllerConnection;
import dev.ebb.cli.options.NameOptions;
import dev.ebb.cli.options.ProbeOptions;
import dev.ebb.daemon.StopSignal;
import dev.ebb.daemon.monitor.Monitor;
import dev.ebb.inventory.Inventory;
import dev.ebb.kube.Kubeconfig;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
        name = "agent",
        description = "Observe a node and report to the controller or, with none given, as JSON lines.")
public final class AgentCommand implements Runnable {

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
        StopSignal stop = StopSignal.onSignal();
        Inventory inventory = names.inventory();
        try (KernelObserver observer = probe.attach(inventory);
                NameOptions _ = names;
                ControllerConnection connection = connect.to(Kubeconfig.DEFAULT);
                Monitor monitor = monitoring.open("agent")) {
            names.watchNode(probe.node(), inventory);
            AgentDaemon daemon = new AgentDaemon(observer, inventory, monitor, stop);
            if (connect.controllers().isEmpty()) {
                daemon.print(command.commandLine().getOut());
            } else {
                daemon.report(connect.controllers(), connection.dialer(names.endpoint()));
            }
        }
    }
}
