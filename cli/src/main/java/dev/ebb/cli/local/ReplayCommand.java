package dev.ebb.cli.local;

import dev.ebb.agent.capture.Replay;
import dev.ebb.agent.capture.file.CaptureSource;
import dev.ebb.agent.capture.file.CaptureSummary;
import dev.ebb.agent.uplink.Uplinks;
import dev.ebb.cli.connect.ConnectOptions;
import dev.ebb.cli.connect.ControllerConnection;
import dev.ebb.cli.options.DnsNamesOption;
import dev.ebb.cli.options.MapOptions;
import dev.ebb.cli.options.NameOptions;
import dev.ebb.cli.options.OutputOptions;
import dev.ebb.cli.ui.PageOptions;
import dev.ebb.cli.views.MapViews;
import dev.ebb.cli.views.ProgressLine;
import dev.ebb.common.ProtoJson;
import dev.ebb.common.Terminals;
import dev.ebb.controller.grpc.LocalApi;
import dev.ebb.daemon.HeapKeeper;
import dev.ebb.daemon.StopSignal;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.read.ClusterFile;
import dev.ebb.kube.Kubeconfig;
import dev.ebb.page.Site;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "replay", description = "Show the edges in packet captures. With --controller, report them there too.")
public final class ReplayCommand implements Runnable {
    private static final Path STANDARD_INPUT = Path.of("-");
    private static final Duration STORE_LIMIT = Duration.ofMinutes(1);

    @Spec
    private CommandSpec command;

    @Parameters(
            arity = "1..*",
            paramLabel = "CAPTURE",
            description = "A pcap or pcapng file, plain or gzipped; - is standard input. Several are merged by time.")
    private List<Path> captures = new ArrayList<>();

    @Option(names = "--cluster", paramLabel = "FILE", description = NameOptions.CLUSTER_HELP)
    private List<Path> clusterFiles = new ArrayList<>();

    @Option(names = "--ui", description = "Show the map on the page, in the browser, until Ctrl-C.")
    private boolean ui;

    @Mixin
    private DnsNamesOption dnsNames;

    @Mixin
    private PageOptions page;

    @Mixin
    private MapOptions map;

    @Mixin
    private OutputOptions output;

    @Mixin
    private ConnectOptions connect;

    private @Nullable StopSignal stop;

    @Override
    public void run() {
        if (ui) {
            PageOptions.requirePage();
        }
        PrintWriter err = command.commandLine().getErr();
        List<CaptureSource> sources =
                captures.stream().distinct().map(this::source).toList();
        Inventory inventory = map.named(
                clusterFiles.isEmpty()
                        ? Inventory.fixed()
                        : ClusterFile.read(clusterFiles, NameOptions.warnings(command)));
        boolean remote = !connect.controllers().isEmpty();
        // A controller takes one agent for each node, and replays must displace neither an agent nor each other.
        String node = remote ? "replay-" + UUID.randomUUID().toString().substring(0, 8) : "replay";

        if (output.isJson()) {
            ProtoJson.prepareForMap();
        }
        Replay replay;
        HeapKeeper heap = new HeapKeeper(48);
        try (ProgressLine progress = new ProgressLine(sources, err)) {
            replay = Replay.of(sources, inventory, dnsNames.isOn(), node, bytes -> {
                heap.step();
                progress.show(bytes);
            });
        }
        heap.release();
        warn(replay.summary(), err);
        if (remote) {
            try (ControllerConnection connection = connect.to(Kubeconfig.DEFAULT);
                    Uplinks uplinks = new Uplinks(replay.agent(), connect.controllers(), connection.dialer(null))) {
                uplinks.flush(STORE_LIMIT);
            }
        }
        LocalController local = new LocalController(replay.agent(), inventory, replay.clock(), map.ignored());
        // After a Ctrl-C that ended the capture, the process can't stay to serve a page.
        if (ui && (stop == null || !stop.await(Duration.ZERO))) {
            try (LocalApi api = new LocalApi(local.updated())) {
                page.show(
                        api.channel(),
                        Site.Source.CAPTURE,
                        output.filter(),
                        stop == null ? StopSignal.onSignal() : stop);
            }
        } else {
            output.print(
                    local.updated().mapQueries().getMap(output.mapRequest()),
                    (answer, out) -> MapViews.map(answer, output.isWide(), out));
        }
    }

    private CaptureSource source(Path capture) {
        if (!capture.equals(STANDARD_INPUT)) {
            return CaptureSource.of(capture);
        }
        if (Terminals.isTerminal(0)) {
            throw new ParameterException(command.commandLine(), "standard input is a terminal; pipe a capture into it");
        }
        stop = StopSignal.onSignal(); // Ctrl-C also ends the tcpdump that feeds it, and then the map is wanted
        return CaptureSource.of("standard input", System.in);
    }

    private void warn(CaptureSummary summary, PrintWriter err) {
        summary.warnings().forEach(NameOptions.warnings(command));
        summary.skipped()
                .forEach((reason, count) -> err.println(
                        "ebb: skipped " + count + " of " + summary.packets() + " packets: " + reason.description()));
        err.flush();
    }
}
