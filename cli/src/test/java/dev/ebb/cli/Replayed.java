package dev.ebb.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.util.JsonFormat;
import dev.ebb.v1.GetMapResponse;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.stream.Stream;

/** What {@code ebb replay}, or another command that reads captures, printed in this JVM. */
public record Replayed(int status, String out, String err) {
    public static final Path LAB = Path.of(System.getProperty("ebb.root"), "test-fixtures/lab");

    public static Replayed of(Object... arguments) {
        return command("replay", arguments);
    }

    public static Replayed command(String name, Object... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int status = Ebb.commandLine()
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(Stream.concat(Stream.of(name), Stream.of(arguments).map(Object::toString))
                        .toArray(String[]::new));
        return new Replayed(status, out.toString(), err.toString());
    }

    GetMapResponse map() {
        assertThat(status).as(err).isZero();
        try {
            GetMapResponse.Builder map = GetMapResponse.newBuilder();
            JsonFormat.parser().merge(out, map);
            return map.build();
        } catch (InvalidProtocolBufferException e) {
            throw new AssertionError(out, e);
        }
    }
}
