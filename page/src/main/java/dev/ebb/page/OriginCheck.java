package dev.ebb.page;

import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import io.netty.handler.codec.http.HttpHeaders;
import java.util.Optional;

/** Keeps other sites that are open in the same browser from using this one. */
final class OriginCheck {
    private OriginCheck() {}

    /** Why the request is refused, if it is. */
    static Optional<String> objection(HttpHeaders request, boolean tls) {
        String host = request.get("host", "");
        // A site can point its own name at 127.0.0.1. With TLS that gets it nothing, as it has no token.
        if (!tls && !isLoopback(host)) {
            return Optional.of("without TLS, the page answers only to localhost or a loopback address");
        }
        String own = (tls ? "https://" : "http://") + host;
        return request.get("origin", own).equalsIgnoreCase(own)
                ? Optional.empty()
                : Optional.of("the request comes from another site: its Origin is not its Host");
    }

    /** On any port, as it may have been forwarded. No name is looked up. */
    private static boolean isLoopback(String authority) {
        try {
            String host = HostAndPort.fromString(authority).getHost();
            return host.equalsIgnoreCase("localhost")
                    || InetAddresses.forString(host).isLoopbackAddress();
        } catch (IllegalArgumentException _) {
            return false;
        }
    }
}
