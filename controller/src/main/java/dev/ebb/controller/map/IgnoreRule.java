package dev.ebb.controller.map;

import dev.ebb.common.Address;
import dev.ebb.common.Cidr;
import dev.ebb.common.Peers;
import dev.ebb.v1.Peer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.regex.Pattern;

/** Traffic that the user says is not use, such as {@code from=monitoring/uptime,to=shop/*,port=8080}. */
public final class IgnoreRule {
    private static final Pattern WORKLOAD = Pattern.compile("(\\*|[a-z0-9-]+)/(\\*|[a-z0-9.-]+)");

    private BiPredicate<Peer, Address> from = (_, _) -> true;
    private BiPredicate<Peer, Address> to = (_, _) -> true;
    private int port;
    private List<String> clientRanges = List.of("0.0.0.0/0", "::/0");

    private IgnoreRule() {}

    /** Throws an {@link IllegalArgumentException} that names the part at fault. */
    public static IgnoreRule parse(String text) {
        IgnoreRule rule = new IgnoreRule();
        Set<String> keys = new HashSet<>();
        for (String part : text.split(",", -1)) {
            String[] pair = part.strip().split("=", 2);
            String value = pair.length == 2 ? pair[1].strip() : "";
            switch (pair[0].strip()) {
                case "from" -> {
                    rule.from = end(value);
                    rule.clientRanges = ranges(value);
                }
                case "to" -> rule.to = end(value);
                case "port" -> rule.port = port(value);
                default -> throw new IllegalArgumentException("'" + part + "' must start with from=, to= or port=");
            }
            if (!keys.add(pair[0].strip())) {
                throw new IllegalArgumentException("'" + text + "' has " + pair[0] + " twice: write two rules");
            }
        }
        return rule;
    }

    private static BiPredicate<Peer, Address> end(String text) {
        try {
            Cidr range = Cidr.parse(text);
            return (_, address) -> !address.equals(Address.FOLDED) && range.contains(address);
        } catch (IllegalArgumentException notARange) {
            var name = WORKLOAD.matcher(text);
            if (!name.matches() || text.matches("[0-9]+/[0-9]+")) {
                throw new IllegalArgumentException(
                        "'" + text
                                + "' is neither NAMESPACE/WORKLOAD, in which either may be *, nor a range such as 10.0.0.0/8",
                        notARange);
            }
            String namespace = name.group(1);
            String workload = name.group(2);
            return (peer, _) -> (Peers.isWorkload(peer) || Peers.is(peer, "Service"))
                    && (namespace.equals("*") || namespace.equals(peer.getNamespace()))
                    && (workload.equals("*") || workload.equals(peer.getName()));
        }
    }

    private static List<String> ranges(String text) {
        try {
            Cidr range = Cidr.parse(text);
            return List.of(range.first() + "/" + (range.bits() - (range.first().isV4() ? 96 : 0)));
        } catch (IllegalArgumentException _) {
            return List.of();
        }
    }

    private static int port(String text) {
        int port = text.matches("[0-9]{1,5}") ? Integer.parseInt(text) : 0;
        if (port < 1 || port > 65_535) {
            throw new IllegalArgumentException("'" + text + "' is not a port from 1 to 65535");
        }
        return port;
    }

    /** Whether it is about this port of a workload, whatever address that has. */
    public boolean leadsTo(Peer server, int serverPort) {
        return (port == 0 || port == serverPort) && to.test(server, Address.FOLDED);
    }

    /** The callers that it gives by address, in CIDR notation. */
    public List<String> clientRanges() {
        return clientRanges;
    }

    /** Whether it gives this caller by name. */
    public boolean namesClient(Peer client) {
        return clientRanges.isEmpty() && from.test(client, Address.FOLDED);
    }

    boolean matches(Peer client, Address clientAddress, Peer server, Address serverAddress, int serverPort) {
        return (port == 0 || port == serverPort) && from.test(client, clientAddress) && to.test(server, serverAddress);
    }
}
