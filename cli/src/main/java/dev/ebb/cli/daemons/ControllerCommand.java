package dev.ebb.cli.daemons;

import dev.ebb.cli.options.MapOptions;
import dev.ebb.cli.options.NameOptions;
import dev.ebb.cli.ui.PageOptions;
import dev.ebb.common.SteadyClock;
import dev.ebb.controller.Controller;
import dev.ebb.controller.RuleSource;
import dev.ebb.controller.auth.AccessPolicy;
import dev.ebb.controller.auth.Authenticator;
import dev.ebb.controller.cost.ClusterFacts;
import dev.ebb.controller.grpc.ControllerServer;
import dev.ebb.controller.grpc.LocalApi;
import dev.ebb.controller.metrics.ControllerMetrics;
import dev.ebb.controller.store.Store;
import dev.ebb.daemon.HeapKeeper;
import dev.ebb.daemon.HostAndPorts;
import dev.ebb.daemon.StopSignal;
import dev.ebb.daemon.monitor.Monitor;
import dev.ebb.daemon.monitor.ScrapeAuthorizer;
import dev.ebb.inventory.Inventory;
import dev.ebb.operator.ClusterViews;
import dev.ebb.operator.RuleSummaries;
import java.net.InetSocketAddress;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "controller",
        description = "Join the agents' reports into the map and the idle timers, and answer for them.")
public final class ControllerCommand implements Runnable {
    @Spec
    private CommandSpec command;

    @Mixin
    private HistoryOptions history;

    @Option(
            names = "--retention",
            paramLabel = "DURATION",
            description = "How long a quiet edge is kept, and so the longest idle window. Default: 7d.")
    private Duration retention = Controller.Settings.DEFAULT.retention();

    @Mixin
    private ListenOptions listen;

    @Mixin
    private PageOptions page;

    @Mixin
    private NameOptions names;

    @Mixin
    private MapOptions map;

    @Mixin
    private MonitorOptions monitoring;

    @Mixin
    private SeriesOptions series;

    @Mixin
    private OperatorOptions acting;

    @Override
    public void run() {
        Inventory inventory = map.named(names.inventory());
        try (NameOptions _ = names;
                ListenOptions _ = listen;
                Monitor monitor = monitoring.open("controller")) {
            InetSocketAddress address = listen.address();
            names.watchCluster(inventory);
            RuleSource rules = RuleSummaries.of(names.rules());
            AccessPolicy access = listen.access(names.client());
            monitor.showNamesTo(
                    access instanceof Authenticator tokens
                            ? ScrapeAuthorizer.byToken(
                                    tokens::requireReadAll, tokens.tls().context())
                            : ScrapeAuthorizer.LOOPBACK);
            // Not earlier: a signal must end the wait for a certificate.
            StopSignal stop = StopSignal.onSignal();
            SteadyClock clock = new SteadyClock();
            HeapKeeper heap = HeapKeeper.ofLargeHeap(80);
            Store store = Store.open(
                    history.store(names.client(), access, clock),
                    inventory,
                    clock,
                    new Controller.Settings(retention, acting.ignoring(map.ignored(), access)));
            monitor.require(store.controller()::isReady, "the cluster has not been listed yet");
            ClusterViews views = acting.views(names, store.controller());
            history.connect(store.controller(), views == null ? ClusterFacts.NONE : views, names.client(), access);
            try (ClusterViews _ = views;
                    ControllerServer server = new ControllerServer(store, rules, address, access, () -> {
                        heap.step();
                        return monitor.step();
                    });
                    LocalApi api = server.openLocalApi(access);
                    PageOptions _ = page;
                    OperatorOptions _ = acting) {
                acting.start(names, views, inventory, store.controller(), access, map.ignored(), clock);
                page.serveBeside(address, api.channel(), access);
                monitor.expose(new ControllerMetrics(store, server, inventory));
                series.expose(monitor, store.controller(), rules, clock);
                command.commandLine()
                        .getErr()
                        .println("listening on " + HostAndPorts.text(address.getHostString(), server.port()));
                stop.await();
                monitor.stopping();
            }
        }
    }
}
