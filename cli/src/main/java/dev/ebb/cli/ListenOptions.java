package dev.ebb.cli;

import dev.ebb.controller.api.Access;
import java.net.InetSocketAddress;
import picocli.CommandLine.Option;

/** Where the controller listens, and whom it lets in. */
final class ListenOptions {
    @Option(
            names = "--listen",
            paramLabel = "HOST:PORT",
            description = "Default: 127.0.0.1:" + HostAndPorts.DEFAULT_PORT + ". Without TLS, loopback only.")
    private InetSocketAddress address = InetSocketAddress.createUnresolved("127.0.0.1", HostAndPorts.DEFAULT_PORT);

    InetSocketAddress address() {
        return HostAndPorts.resolve(address);
    }

    Access access() {
        return Access.LOOPBACK;
    }
}
