package dev.ebb.daemon;

import com.google.common.net.HostAndPort;
import dev.ebb.wire.Failure;
import java.net.InetSocketAddress;

/** Reads and writes {@code HOST:PORT}. */
public final class HostAndPorts {
    public static final int DEFAULT_PORT = 7447;

    private HostAndPorts() {}

    /** The address is not resolved. */
    public static InetSocketAddress parse(String text) {
        return parse(text, DEFAULT_PORT);
    }

    public static InetSocketAddress parse(String text, int defaultPort) {
        try {
            HostAndPort parts = HostAndPort.fromString(text).withDefaultPort(defaultPort);
            if (!parts.getHost().matches("[\\w.:%-]+")) {
                throw new IllegalArgumentException("no host");
            }
            return InetSocketAddress.createUnresolved(parts.getHost(), parts.getPort());
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "'%s' is not HOST:PORT, such as 127.0.0.1:%d or [::1]:%<d".formatted(text, defaultPort), e);
        }
    }

    public static InetSocketAddress resolve(InetSocketAddress name) {
        InetSocketAddress address = new InetSocketAddress(name.getHostString(), name.getPort());
        if (address.isUnresolved()) {
            throw new Failure("the name " + name.getHostString() + " has no address: check its spelling");
        }
        return address;
    }

    public static String text(String host, int port) {
        return HostAndPort.fromParts(host, port).toString();
    }
}
