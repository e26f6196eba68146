package dev.ebb.common;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import com.google.protobuf.Timestamp;
import com.google.protobuf.util.JsonFormat;
import dev.ebb.v1.Edge;
import dev.ebb.v1.GetMapResponse;
import dev.ebb.v1.WatchResponse;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ProtoJsonTest {
    private static final List<String> TEXTS =
            List.of("", "web-1", "fd44::1", "a\"b\\c", "<b>&'=", "\n  \"edges\": []", "\u0000\u001b[2J", "ø\u2028😀");

    private final Random random = new Random(1);

    // It goes by the descriptors, so a field that is added to an edge fails it until EdgeJson prints that too.
    @Test
    void aMapIsPrintedExactlyAsProtobufPrintsIt() throws IOException {
        int edges = 0;
        for (int round = 0; round < 300; round++) {
            GetMapResponse map = (GetMapResponse) filled(GetMapResponse.newBuilder());
            edges += map.getEdgesCount();
            assertThat(ProtoJson.indented(map))
                    .isEqualTo(JsonFormat.printer()
                            .alwaysPrintFieldsWithNoPresence()
                            .print(map));
        }
        assertThat(edges).isGreaterThan(200);
    }

    @Test
    void anEdgesEventIsPrintedExactlyAsProtobufPrintsIt() throws IOException {
        for (int round = 0; round < 300; round++) {
            Edge edge = (Edge) filled(Edge.newBuilder());
            WatchResponse.Builder event =
                    WatchResponse.newBuilder().setTime((Timestamp) filled(Timestamp.newBuilder()));
            Message message = (round % 2 == 0 ? event.setEdgeNew(edge) : event.setEdgeUpdated(edge)).build();
            assertThat(ProtoJson.line(message))
                    .isEqualTo(JsonFormat.printer()
                            .alwaysPrintFieldsWithNoPresence()
                            .omittingInsignificantWhitespace()
                            .print(message));
        }
    }

    private Message filled(Message.Builder message) {
        if (message instanceof Timestamp.Builder time) {
            int unit = (int) Math.pow(1_000, random.nextInt(4));
            return time.setSeconds(random.nextLong(7_000_000_000L))
                    .setNanos(random.nextInt(1_000_000_000) / unit * unit)
                    .build();
        }
        for (FieldDescriptor field : message.getDescriptorForType().getFields()) {
            for (int left = field.isRepeated() ? random.nextInt(4) : Math.min(random.nextInt(5), 1); left > 0; left--) {
                Object value = switch (field.getJavaType()) {
                    case MESSAGE -> filled(message.newBuilderForField(field));
                    case STRING -> TEXTS.get(random.nextInt(TEXTS.size()));
                    case ENUM -> field.getEnumType().findValueByNumberCreatingIfUnknown(random.nextInt(7));
                    case INT -> (Object) random.nextInt();
                    case LONG -> (Object) random.nextLong();
                    case BOOLEAN -> (Object) random.nextBoolean();
                    default -> throw new AssertionError("no value for " + field);
                };
                if (field.isRepeated()) {
                    message.addRepeatedField(field, value);
                } else {
                    message.setField(field, value);
                }
            }
        }
        return message.build();
    }
}
