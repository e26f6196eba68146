package dev.ebb.wire;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.protobuf.Timestamp;
import com.google.protobuf.util.JsonFormat;
import dev.ebb.v1.Edge;
import dev.ebb.v1.GetMapResponse;
import java.util.Collections;

/** Prints messages as proto3 JSON, zero values included. */
public final class Json {
    private static final JsonFormat.Printer INDENTED = JsonFormat.printer().alwaysPrintFieldsWithNoPresence();
    private static final JsonFormat.Printer LINE = INDENTED.omittingInsignificantWhitespace();

    private Json() {}

    /** Has a spare core do the reflection that the first map to be printed would otherwise wait for. */
    public static void prepareForMap() {
        Thread.ofPlatform().daemon().name("ebb-json").start(() -> {
            Edge.Builder edge = Edge.newBuilder().setClient(Peers.FOLDED).setLastSeen(Timestamp.getDefaultInstance());
            indented(GetMapResponse.newBuilder()
                    .addAllEdges(Collections.nCopies(300, edge.build()))
                    .build());
        });
    }

    public static String indented(Message message) {
        return print(INDENTED, message);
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
