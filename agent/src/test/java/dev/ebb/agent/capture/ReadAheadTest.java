package dev.ebb.agent.capture;

import static dev.ebb.agent.capture.ReadAhead.PART_BYTES;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReadAheadTest {
    @ParameterizedTest
    @ValueSource(ints = {0, 1, PART_BYTES - 1, PART_BYTES, 2 * PART_BYTES, 5 * PART_BYTES + 17})
    void itGivesTheFilesBytesAndThenKeepsToItsEnd(int size, @TempDir Path directory) throws IOException {
        byte[] bytes = new byte[size];
        new Random(size).nextBytes(bytes);
        try (InputStream in = new ReadAhead(Files.write(directory.resolve("file"), bytes))) {
            assertThat(in.available() > 0).isEqualTo(size > 0);
            assertThat(in.readAllBytes()).isEqualTo(bytes);
            assertThat(in.read()).isEqualTo(-1);
            assertThat(in.available()).isZero();
        }
    }
}
