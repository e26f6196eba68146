package dev.ebb.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.harness.Lab;
import dev.ebb.harness.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The tarball, unpacked elsewhere and run with no Java in reach. */
class TarballIT {
    @TempDir
    static Path elsewhere;

    private static Path command;

    @BeforeAll
    static void unpack() throws IOException {
        Path folder = Files.createDirectory(elsewhere.resolve("a folder"));
        Run.of(
                        "sh",
                        "-c",
                        "tar -xzf \"$0\"/dist/target/ebb-\"$1\"-*.tar.gz -C \"$2\"",
                        Lab.ROOT.toString(),
                        System.getProperty("ebb.version"),
                        folder.toString())
                .output();
        Path bin = Files.createDirectory(elsewhere.resolve("bin"));
        command = Files.createSymbolicLink(bin.resolve("ebb"), folder.resolve("ebb/bin/ebb"));
        for (String program : List.of("dirname", "readlink")) {
            Files.createSymbolicLink(
                    bin.resolve(program),
                    Path.of(Run.of("which", program).output().strip()));
        }
    }

    @Test
    void itReplaysACaptureJustAsTheCheckoutDoes() {
        String[] replay = {
            "replay",
            Lab.ROOT + "/test-fixtures/shop.pcap",
            "--cluster",
            Lab.ROOT + "/test-fixtures/shop.yaml",
            "-o",
            "json"
        };
        Run run = run("", replay);

        assertThat(run.output())
                .contains("\"Deployment\"")
                .isEqualTo(Run.of(Stream.concat(Stream.of(Lab.ROOT + "/ebb"), Stream.of(replay))
                                .toArray(String[]::new))
                        .output());
        assertThat(run.err()).isEmpty();
    }

    @Test
    void itsClassArchiveSurvivesTheMove() {
        assertThat(run("-Xshare:on -Xlog:class+load:stderr", "--version").err())
                .contains("dev.ebb.cli.Ebb source: shared objects file");
    }

    @Test
    void itTakesAtMost130Mebibytes() throws IOException {
        try (Stream<Path> paths = Files.walk(elsewhere.resolve("a folder"))) {
            assertThat(paths.filter(Files::isRegularFile)
                            .mapToLong(path -> path.toFile().length())
                            .sum())
                    .isLessThanOrEqualTo(130L << 20);
        }
    }

    private static Run run(String javaOptions, String... arguments) {
        var builder = new ProcessBuilder(Stream.concat(Stream.of(command.toString()), Stream.of(arguments))
                .toList());
        builder.environment().clear();
        builder.environment().putAll(Map.of("PATH", command.getParent().toString(), "JAVA_OPTS", javaOptions));
        return Run.of(builder.directory(elsewhere.toFile()), "");
    }
}
