package dev.ebb.common;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.protobuf.Timestamp;
import com.google.protobuf.util.JsonFormat;
import dev.ebb.v1.Edge;
import dev.ebb.v1.GetMapResponse;
import dev.ebb.v1.WatchResponse;

/** Prints messages as proto3 JSON, zero values included. */
public final class ProtoJson {
    private static final JsonFormat.Printer INDENTED = JsonFormat.printer().alwaysPrintFieldsWithNoPresence();
    private static final JsonFormat.Printer LINE = INDENTED.omittingInsignificantWhitespace();

    private static final String EDGES = "\n  \"edges\": ";

    private ProtoJson() {}

    /** Has a spare core do the reflection that the first map to be printed would otherwise wait for. */
    public static void prepareForMap() {
        Thread.ofPlatform().daemon().name("ebb-json").start(() -> {
            indented(GetMapResponse.newBuilder()
                    .setAsOf(Timestamp.getDefaultInstance())
                    .build());
        });
    }

    public static String indented(Message message) {
        if (!(message instanceof GetMapResponse map)) {
            return print(INDENTED, message);
        }
        String rest = print(INDENTED, map.toBuilder().clearEdges().build());
        int list = rest.indexOf(EDGES + "[]") + EDGES.length();
        StringBuilder whole = new StringBuilder().append(rest, 0, list);
        new EdgeJson(whole, true).edges(map.getEdgesList());
        return whole.append(rest, list + "[]".length(), rest.length()).toString();
    }

    public static String line(Message message) {
        if (message instanceof WatchResponse event && event.hasTime()) {
            return switch (event.getEventCase()) {
                case EDGE_NEW -> line(event, "edgeNew", event.getEdgeNew());
                case EDGE_UPDATED -> line(event, "edgeUpdated", event.getEdgeUpdated());
                default -> print(LINE, event);
            };
        }
        return print(LINE, message);
    }

    // A busy cluster has thousands of these a second, and whatever follows them waits.
    private static String line(WatchResponse event, String field, Edge edge) {
        StringBuilder line = new StringBuilder(512).append("{\"time\":\"");
        line.append(Times.instant(event.getTime()))
                .append("\",\"")
                .append(field)
                .append("\":");
        new EdgeJson(line, false).edge(edge);
        return line.append('}').toString();
    }

    private static String print(JsonFormat.Printer printer, Message message) {
        try {
            return printer.print(message);
        } catch (InvalidProtocolBufferException e) {
            throw new IllegalStateException("only google.protobuf.Any can fail to print", e);
        }
    }
}
