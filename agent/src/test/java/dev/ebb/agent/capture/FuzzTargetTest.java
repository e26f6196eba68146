package dev.ebb.agent.capture;

import static org.assertj.core.api.Assertions.assertThatCode;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class FuzzTargetTest {
    static List<Path> findings() throws IOException {
        Path folder = Path.of(System.getProperty("ebb.root"), "test-fixtures/fuzz");
        try (Stream<Path> files = Files.exists(folder) ? Files.list(folder) : Stream.empty()) {
            return files.toList();
        }
    }

    @ParameterizedTest(allowZeroInvocations = true)
    @MethodSource("findings")
    void whatTheFuzzerFoundStaysMended(Path finding) throws IOException {
        byte[] file = Files.readAllBytes(finding);
        assertThatCode(() -> FuzzTarget.fuzzerTestOneInput(file)).doesNotThrowAnyException();
    }

    @Test
    void aCaptureWithRandomDamageIsReadOrRefusedInOneLine() {
        Random random = new Random(6);
        for (byte[] seed : FuzzTarget.seeds()) {
            for (int round = 0; round < 200; round++) {
                byte[] file = Arrays.copyOf(seed, round % 4 == 0 ? 1 + random.nextInt(seed.length) : seed.length);
                for (int i = random.nextInt(12); i >= 0; i--) {
                    file[random.nextInt(file.length)] = (byte) random.nextInt();
                }
                assertThatCode(() -> FuzzTarget.fuzzerTestOneInput(file)).doesNotThrowAnyException();
            }
        }
    }
}
