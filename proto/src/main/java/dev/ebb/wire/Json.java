package dev.ebb.wire;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.protobuf.Timestamp;
import com.google.protobuf.util.JsonFormat;
import dev.ebb.v1.GetMapResponse;

/** Prints messages as proto3 JSON, zero values included. */
public final class Json {
    private static final JsonFormat.Printer INDENTED = JsonFormat.printer().alwaysPrintFieldsWithNoPresence();
    private static final JsonFormat.Printer LINE = INDENTED.omittingInsignificantWhitespace();

    private static final String EDGES = "\n  \"edges\": ";

    private Json() {}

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
        new EdgeJson(whole).edges(map.getEdgesList());
        return whole.append(rest, list + "[]".length(), rest.length()).toString();
    }

    public static String line(Message message) {
        return print(LINE, message);
    }

    private static String print(JsonFormat.Printer printer, Message message) {
        try {
            return printer.print(message);
        } catch (InvalidProtocolBufferException e) {
            throw new IllegalStateException("only google.protobuf.Any can fail to print", e);
        }
    }
}
