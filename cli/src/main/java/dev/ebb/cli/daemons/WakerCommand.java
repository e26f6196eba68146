package dev.ebb.cli.daemons;

import dev.ebb.cli.options.Converters;
import dev.ebb.waker.WakerDaemon;
import java.net.InetSocketAddress;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(name = "waker", description = "Stand in for sleeping workloads. The controller runs this where it is needed.")
public final class WakerCommand implements Runnable {
    @Spec
    private CommandSpec command;

    @Option(
            names = "--listen",
            paramLabel = "HOST:PORT",
            converter = Address.class,
            description = "Where the controller connects. Callers are served on the same host. Default: "
                    + WakerDaemon.DEFAULT_ADDRESS + ", in both IP families.")
    private InetSocketAddress address = WakerDaemon.address(WakerDaemon.DEFAULT_ADDRESS);

    @Option(
            names = "--authorities",
            paramLabel = "PEM",
            required = true,
            description = "The certificates, as text, of the authorities to trust.")
    private String authorities;

    @Option(
            names = "--controller-name",
            paramLabel = "NAME",
            required = true,
            description = "The DNS name that the controller's certificate must bear.")
    private String controllerName;

    @Option(
            names = "--namespace",
            paramLabel = "NAME",
            description = "The namespace that it is in. It takes no plan for another.")
    private String namespace = "";

    @Override
    public void run() {
        WakerDaemon.run(
                address,
                authorities,
                controllerName,
                namespace,
                command.commandLine().getErr());
    }

    static final class Address implements ITypeConverter<InetSocketAddress> {
        @Override
        public InetSocketAddress convert(String text) throws Exception {
            return Converters.of(WakerDaemon::address).convert(text);
        }
    }
}
