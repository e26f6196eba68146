package dev.ebb.common;

import com.google.protobuf.StringValue;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Peer;
import dev.ebb.v1.Via;
import java.util.List;

/** Prints edges letter for letter as protobuf's printer does, but with no reflection. bench/json times both. */
final class EdgeJson {
    private final StringBuilder out;

    /** What starts a line at each depth of a map, from 1 to 3. */
    private final String outer;

    private final String middle;
    private final String inner;
    private final String space;

    EdgeJson(StringBuilder out, boolean indented) {
        this.out = out;
        outer = indented ? "\n  " : "";
        middle = indented ? "\n    " : "";
        inner = indented ? "\n      " : "";
        space = indented ? " " : "";
    }

    void edges(List<Edge> edges) {
        out.append('[');
        for (int i = 0; i < edges.size(); i++) {
            separate(i);
            edge(edges.get(i));
        }
        out.append(']');
    }

    private StringBuilder separate(int index) {
        return index == 0 ? out : out.append(',').append(space);
    }

    private StringBuilder name(String line, String name) {
        return out.append(line).append('"').append(name).append("\":").append(space);
    }

    void edge(Edge edge) {
        out.append('{');
        if (edge.hasClient()) {
            peer("client", edge.getClient());
        }
        if (edge.hasServer()) {
            peer("server", edge.getServer());
        }
        name(middle, "port").append(Integer.toUnsignedLong(edge.getPort()));
        constant("protocol", edge.getProtocol(), edge.getProtocolValue());
        field("via").append('[');
        for (int i = 0; i < edge.getViaCount(); i++) {
            Via via = edge.getVia(i);
            separate(i).append('{');
            text("namespace", via.getNamespace()).append(',');
            text("name", via.getName()).append(',');
            name(inner, "port")
                    .append(Integer.toUnsignedLong(via.getPort()))
                    .append(middle)
                    .append('}');
        }
        out.append(']');
        constant("class", edge.getClass_(), edge.getClass_Value());
        quoted("connections", Long.toUnsignedString(edge.getConnections()));
        quoted("failed", Long.toUnsignedString(edge.getFailed()));
        quoted("open", Long.toUnsignedString(edge.getOpen()));
        quoted("bytesToServer", Long.toUnsignedString(edge.getBytesToServer()));
        quoted("bytesToClient", Long.toUnsignedString(edge.getBytesToClient()));
        if (edge.hasFirstSeen()) {
            quoted("firstSeen", Times.instant(edge.getFirstSeen()).toString());
        }
        if (edge.hasLastSeen()) {
            quoted("lastSeen", Times.instant(edge.getLastSeen()).toString());
        }
        if (edge.hasClientGone()) {
            field("clientGone").append(edge.getClientGone());
        }
        if (edge.hasServerGone()) {
            field("serverGone").append(edge.getServerGone());
        }
        out.append(outer).append('}');
    }

    private void peer(String name, Peer peer) {
        name(middle, name).append('{');
        text("group", peer.getGroup()).append(',');
        text("kind", peer.getKind()).append(',');
        text("namespace", peer.getNamespace()).append(',');
        text("name", peer.getName()).append(middle).append("},");
    }

    private StringBuilder field(String name) {
        out.append(',');
        return name(middle, name);
    }

    private void quoted(String name, String value) {
        field(name).append('"').append(value).append('"');
    }

    private void constant(String name, Enum<?> value, int number) {
        if (value.name().equals("UNRECOGNIZED")) {
            field(name).append(number);
        } else {
            quoted(name, value.name());
        }
    }

    private StringBuilder text(String name, String value) {
        name(inner, name);
        for (int i = 0; i < value.length(); i++) {
            char letter = value.charAt(i);
            if (letter > 'z' || !(Character.isLetterOrDigit(letter) || ".:-".indexOf(letter) >= 0)) {
                return out.append(ProtoJson.line(StringValue.of(value)));
            }
        }
        return out.append('"').append(value).append('"');
    }
}
