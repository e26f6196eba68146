package dev.ebb.testbed;

import java.io.Serializable;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** How a client opens a TCP connection. */
public record Dial(InetSocketAddress server, @Nullable InetSocketAddress source, boolean ipv6Socket, boolean keepAlive)
        implements Serializable {

    /** With a socket of the address's own family, from an address and port that the kernel picks. */
    public static Dial to(InetSocketAddress server) {
        return new Dial(server, null, server.getAddress() instanceof Inet6Address, false);
    }

    public Dial from(InetAddress address) {
        return from(new InetSocketAddress(address, 0));
    }

    public Dial from(InetSocketAddress address) {
        return new Dial(server, address, ipv6Socket, keepAlive);
    }

    /** With an AF_INET6 socket, which reaches an IPv4 server as {@code ::ffff:a.b.c.d}. */
    public Dial dualStack() {
        return new Dial(server, source, true, keepAlive);
    }

    /** With a TCP keep-alive after every quiet second. */
    public Dial keptAlive() {
        return new Dial(server, source, ipv6Socket, true);
    }
}
