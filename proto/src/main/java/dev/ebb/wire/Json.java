package dev.ebb.wire;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.protobuf.util.JsonFormat;

/** Prints messages as proto3 JSON, zero values included. */
public final class Json {
    private static final JsonFormat.Printer INDENTED = JsonFormat.printer().alwaysPrintFieldsWithNoPresence();
    private static final JsonFormat.Printer LINE = INDENTED.omittingInsignificantWhitespace();

    private Json() {}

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
