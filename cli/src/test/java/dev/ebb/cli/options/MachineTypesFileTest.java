package dev.ebb.cli.options;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.ebb.v1.MachineType;
import dev.ebb.wire.Failure;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MachineTypesFileTest {
    private static final String CLEAN = "name,cpu,memory,price,gpu\nm5.large,2,8Gi,0.096,\ng5,4,16Gi,1,1\n";

    @TempDir
    Path folder;

    private List<MachineType> read(byte[] bytes) throws IOException {
        return new MachineTypesFile(Files.write(folder.resolve("types.csv"), bytes)).read();
    }

    @Test
    void aFileAsASpreadsheetSavesItReadsLikeACleanOne() throws IOException {
        List<MachineType> clean = read(CLEAN.getBytes(UTF_8));
        String saved =
                "\uFEFF\"Price\", Name ,Region,CPU,Memory,GPU\r\n0.096,m5.large,\"eu, west\",2,8 GiB\r\n,,,\r\n\r\n1,g5,,4.0,16384Mi,1,";

        assertThat(clean)
                .extracting(MachineType::getName, MachineType::getMemoryGib, MachineType::getGpus)
                .containsExactly(tuple("m5.large", 8.0, 0.0), tuple("g5", 16.0, 1.0));
        for (String other : List.of(
                "sep=;\n" + CLEAN.replace(',', ';'),
                CLEAN.replace(',', '\t'),
                "Our types, 2026\n\n" + CLEAN.replace("0.096", "9.6E-02"))) {
            assertThat(read(other.getBytes(UTF_8))).as(other).isEqualTo(clean);
        }
        assertThat(read(saved.getBytes(UTF_8))).isEqualTo(clean);
        assertThat(read(saved.getBytes(StandardCharsets.UTF_16LE))).isEqualTo(clean);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            name;cpu;memory;price/a;2;8Gi;0,19  | the price '0,19' for a
            name,cpu,price/a,2,1                | the columns name,cpu,memory,price
            name,cpu,memory,price/,2,8Gi,1      | no name
            name,cpu,memory,price/a,2,8Gi,0,19  | with a point
            name,cpu,memory,price/a,2,8,1       | needs a unit
            name,cpu,memory,price/a,2,8Gi,$1    | the price '$1' for a
            name,cpu,memory,price               | no machine type
            """)
    void whatIsAmbiguousIsRefusedWithItsCause(String lines, String cause) {
        assertThatThrownBy(() -> read(lines.replace('/', '\n').getBytes(UTF_8)))
                .isInstanceOf(Failure.class)
                .hasMessageContainingAll("types.csv", cause);
    }
}
