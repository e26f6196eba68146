package dev.ebb.common;

import com.google.common.net.InetAddresses;
import dev.ebb.v1.Peer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Traffic that the user says is not use, such as {@code from=monitoring/uptime,to=shop/*,port=8080}.
 *
 * @param from null for anyone; so too {@code to}
 * @param port 0 for any
 */
public record IgnoreRule(@Nullable End from, @Nullable End to, int port) {
    private static final Pattern WORKLOAD = Pattern.compile("(\\*|[a-z0-9-]+)/(\\*|[a-z0-9.-]+)");

    /** As a regular expression. */
    public static final String HOSTNAME = "(\\*|[a-z0-9_-]+)\\.[a-z0-9._-]*[a-z]";

    /**
     * An address range or, with none, workloads by name, of which either part may be {@code *}. With no namespace either, a hostname, which
     * may start with {@code *.}.
     */
    public record End(@Nullable Cidr range, String namespace, String name) {
        /** Throws an {@link IllegalArgumentException}. */
        public static End parse(String text) {
            try {
                return new End(Cidr.parse(text), "", "");
            } catch (IllegalArgumentException notARange) {
                var name = WORKLOAD.matcher(text);
                if (!name.matches() || text.matches("[0-9]+/[0-9]+")) {
                    throw new IllegalArgumentException(
                            "'" + text
                                    + "' is neither NAMESPACE/WORKLOAD, in which either may be *, nor a range such as 10.0.0.0/8",
                            notARange);
                }
                return new End(null, name.group(1), name.group(2));
            }
        }

        /** Like {@link #parse}. Only a server is known by a hostname. */
        public static End parseServer(String text) {
            return text.matches(HOSTNAME) ? new End(null, "", text) : parse(text);
        }

        boolean has(Peer peer, Address address) {
            if (range == null && namespace.isEmpty()) {
                return Peers.is(peer, "Hostname")
                        && (name.startsWith("*")
                                ? peer.getName().endsWith(name.substring(1))
                                : peer.getName().equals(name));
            }
            return range != null
                    ? !address.equals(Address.FOLDED) && range.contains(address)
                    : (Peers.isWorkload(peer) || Peers.is(peer, "Service"))
                            && (namespace.equals("*") || namespace.equals(peer.getNamespace()))
                            && (name.equals("*") || name.equals(peer.getName()));
        }
    }

    /** Throws an {@link IllegalArgumentException} that names the part at fault. */
    public static IgnoreRule parse(String text) {
        End from = null;
        End to = null;
        int port = 0;
        Set<String> keys = new HashSet<>();
        for (String part : text.split(",", -1)) {
            String[] pair = part.strip().split("=", 2);
            String value = pair.length == 2 ? pair[1].strip() : "";
            switch (pair[0].strip()) {
                case "from" -> from = End.parse(value);
                case "to" -> to = End.parseServer(value);
                case "port" -> port = port(value);
                default -> throw new IllegalArgumentException("'" + part + "' must start with from=, to= or port=");
            }
            if (!keys.add(pair[0].strip())) {
                throw new IllegalArgumentException("'" + text + "' has " + pair[0] + " twice: write two rules");
            }
        }
        return new IgnoreRule(from, to, port);
    }

    private static int port(String text) {
        int port = text.matches("[0-9]{1,5}") ? Integer.parseInt(text) : 0;
        if (port < 1 || port > 65_535) {
            throw new IllegalArgumentException("'" + text + "' is not a port from 1 to 65535");
        }
        return port;
    }

    /** The text of an {@link End} that is this peer alone. Empty if there is none, as for a node. */
    public static String naming(Peer peer) {
        // An owner reference may hold any name, and one such as "*" or "a,port=1" would widen the rule.
        boolean plain = Peers.is(peer, "Address")
                ? InetAddresses.isInetAddress(peer.getName())
                : Peers.isWorkload(peer) && Peers.text(peer).matches("[a-z0-9-]*[a-z][a-z0-9-]*/[a-z0-9.-]+");
        return plain ? Peers.text(peer) : "";
    }

    /** Whether it is about this port of a workload, whatever address that has. */
    public boolean leadsTo(Peer server, int serverPort) {
        return (port == 0 || port == serverPort) && (to == null || to.has(server, Address.FOLDED));
    }

    /** The callers that it gives by address, in CIDR notation. */
    public List<String> clientRanges() {
        if (from == null) {
            return List.of("0.0.0.0/0", "::/0");
        }
        return from.range instanceof Cidr range
                ? List.of(range.first() + "/" + (range.bits() - (range.first().isV4() ? 96 : 0)))
                : List.of();
    }

    /** Whether it gives this caller by name. */
    public boolean namesClient(Peer client) {
        return from != null && from.has(client, Address.FOLDED);
    }

    /** An address that is not known is {@link Address#FOLDED}. */
    public boolean matches(Peer client, Address clientAddress, Peer server, Address serverAddress, int serverPort) {
        return (port == 0 || port == serverPort)
                && (from == null || from.has(client, clientAddress))
                && (to == null || to.has(server, serverAddress));
    }
}
