package dev.ebb.wire;

import com.google.protobuf.StringValue;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Peer;
import dev.ebb.v1.Via;
import java.util.List;

/**
 * Prints a map's edges letter for letter as protobuf's printer does. That one goes by reflection, and takes as long
 * over a thousand edges as a replay does over half a gigabyte.
 */
final class EdgeJson {
    private final StringBuilder out;

    EdgeJson(StringBuilder out) {
        this.out = out;
    }

    void edges(List<Edge> edges) {
        out.append('[');
        for (int i = 0; i < edges.size(); i++) {
            out.append(i == 0 ? "" : ", ");
            edge(edges.get(i));
        }
        out.append(']');
    }

    private void edge(Edge edge) {
        out.append('{');
        if (edge.hasClient()) {
            peer("client", edge.getClient());
        }
        if (edge.hasServer()) {
            peer("server", edge.getServer());
        }
        out.append("\n    \"port\": ").append(Integer.toUnsignedLong(edge.getPort()));
        constant("protocol", edge.getProtocol(), edge.getProtocolValue());
        field("via").append('[');
        for (int i = 0; i < edge.getViaCount(); i++) {
            Via via = edge.getVia(i);
            out.append(i == 0 ? "{" : ", {");
            text("namespace", via.getNamespace()).append(',');
            text("name", via.getName()).append(",\n      \"port\": ");
            out.append(Integer.toUnsignedLong(via.getPort())).append("\n    }");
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
        out.append("\n  }");
    }

    private void peer(String name, Peer peer) {
        out.append("\n    \"").append(name).append("\": {");
        text("group", peer.getGroup()).append(',');
        text("kind", peer.getKind()).append(',');
        text("namespace", peer.getNamespace()).append(',');
        text("name", peer.getName()).append("\n    },");
    }

    private StringBuilder field(String name) {
        return out.append(",\n    \"").append(name).append("\": ");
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
        out.append("\n      \"").append(name).append("\": ");
        for (int i = 0; i < value.length(); i++) {
            char letter = value.charAt(i);
            if (letter > 'z' || !(Character.isLetterOrDigit(letter) || ".:-".indexOf(letter) >= 0)) {
                return out.append(Json.line(StringValue.of(value)));
            }
        }
        return out.append('"').append(value).append('"');
    }
}
