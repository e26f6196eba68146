package dev.ebb.cli.daemons;

import dev.ebb.cli.options.Converters;
import dev.ebb.cli.options.Version;
import dev.ebb.daemon.HostAndPorts;
import dev.ebb.daemon.monitor.CpuThreshold;
import dev.ebb.daemon.monitor.Monitor;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** How a daemon is watched over. */
final class MonitorOptions {
    private static final int DEFAULT_PORT = 9447;

    @Spec(Spec.Target.MIXEE)
    private CommandSpec command;

    @Option(
            names = "--metrics-listen",
            paramLabel = "HOST:PORT",
            converter = Address.class,
            description =
                    "Serve /metrics, /livez and /readyz here. Names take the right to read the map. Default: nowhere.")
    private @Nullable InetSocketAddress address;

    @Option(
            names = "--cpu-threshold",
            paramLabel = "CORES",
            converter = Threshold.class,
            description = "Shed load while using more than this, such as 0.5 or 500m. Default: never.")
    private @Nullable CpuThreshold threshold;

    Monitor open(String component) {
        Monitor monitor = new Monitor(component, Version.current(), threshold);
        if (address != null) {
            int port = monitor.listen(HostAndPorts.resolve(address));
            command.commandLine().getErr().println("metrics on " + HostAndPorts.text(address.getHostString(), port));
        }
        return monitor;
    }

    static final class Address implements ITypeConverter<InetSocketAddress> {
        @Override
        public InetSocketAddress convert(String text) throws Exception {
            return Converters.of(given -> HostAndPorts.parse(given, DEFAULT_PORT))
                    .convert(text);
        }
    }

    static final class Threshold implements ITypeConverter<CpuThreshold> {
        @Override
        public CpuThreshold convert(String text) throws Exception {
            return Converters.of(CpuThreshold::parse).convert(text);
        }
    }
}
