package dev.ebb.cli.local;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.ebb.agent.kernel.KernelObserver;
import dev.ebb.cli.options.FormatOption;
import dev.ebb.cli.options.MapOptions;
import dev.ebb.cli.options.NameOptions;
import dev.ebb.cli.options.OutputOptions;
import dev.ebb.cli.options.ProbeOptions;
import dev.ebb.cli.views.MapViews;
import dev.ebb.common.Durations;
import dev.ebb.common.SteadyClock;
import dev.ebb.daemon.StopSignal;
import dev.ebb.inventory.Inventory;
import dev.ebb.v1.GetMapResponse;
import dev.ebb.wire.Failure;
import java.io.Console;
import java.time.Duration;
import java.time.Instant;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "observe", description = "Show this machine's live edges, with no controller.")
public final class ObserveCommand implements Runnable {
    private static final Duration LISTING_LIMIT = Duration.ofSeconds(30);
    private static final String CLEAR_SCREEN = "\033[H\033[2J";

    @Option(
            names = "--for",
            paramLabel = "DURATION",
            description = "Stop after this long, such as 10s. Default: at Ctrl-C.")
    private Duration duration = Durations.MAX;

    @Mixin
    private ProbeOptions probe;

    @Mixin
    private NameOptions names;

    @Mixin
    private MapOptions map;

    @Mixin
    private OutputOptions output;

    private final SteadyClock clock = new SteadyClock();

    @Override
    public void run() {
        StopSignal stop = StopSignal.onSignal();
        Inventory inventory = map.named(names.inventory());
        boolean live = output.is(FormatOption.Format.TABLE)
                && System.console() instanceof Console console
                && console.isTerminal();
        try (KernelObserver observer = probe.attach(inventory);
                NameOptions _ = names) {
            Instant end = clock.instant().plus(duration);
            names.watchCluster(inventory);
            if (!stop.await(inventory::isSynced, LISTING_LIMIT)) {
                throw new Failure(
                        "the cluster was not listed within " + Durations.text(LISTING_LIMIT) + ": check --kubeconfig");
            }
            LocalController local = new LocalController(observer.agent(), inventory, clock, map.ignored());
            while (!stop.await(min(KernelObserver.INTERVAL, until(end)))
                    && until(end).isPositive()) {
                GetMapResponse current = step(observer, local);
                if (live) {
                    show(current, true);
                }
            }
            Uninterruptibles.sleepUninterruptibly(KernelObserver.ACK_DELAY); // for what came in at the last moment
            show(step(observer, local), live);
        }
    }

    private GetMapResponse step(KernelObserver observer, LocalController local) {
        observer.step();
        return local.updated().mapQueries().getMap(output.mapRequest());
    }

    private void show(GetMapResponse current, boolean live) {
        output.out().print(live ? CLEAR_SCREEN : "");
        output.print(current, (answer, out) -> MapViews.map(answer, output.isWide(), out));
    }

    private Duration until(Instant end) {
        return Duration.between(clock.instant(), end);
    }

    private static Duration min(Duration a, Duration b) {
        return a.compareTo(b) < 0 ? a : b;
    }
}
