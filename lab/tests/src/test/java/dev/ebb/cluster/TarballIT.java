package dev.ebb.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.ebb.harness.Lab;
import dev.ebb.harness.Run;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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

    @ParameterizedTest
    @CsvSource({"1024, Serial, 738M", "4096, G1, 2950M"})
    void aControllersCollectorAndHeapFollowItsMemory(String mebibytes, String collector, String heap) {
        Map<String, String> variables =
                Map.of("EBB_MEMORY_MIB", mebibytes, "JAVA_OPTS", "-Xshare:on -Xlog:gc,gc+init:stderr");
        Run run = run(variables, "controller", "--help");

        assertThat(run.output()).contains("--retention");
        assertThat(run.err())
                .contains("Using " + collector, "Heap Max Capacity: " + heap)
                .doesNotContain("warning");
    }

    /** After a refusal, and each minute, the client reads the kubeconfig again with classes that no other run loads. */
    @Test
    void itTakesUpATokenThatIsRenewedInItsKubeconfig() throws IOException {
        Path kubeconfig = elsewhere.resolve("kubeconfig");
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        String text = """
                apiVersion: v1
                kind: Config
                preferences: {}
                current-context: a
                contexts: [{name: a, context: {cluster: a, user: a}}]
                clusters: [{name: a, cluster: {server: "http://127.0.0.1:%d"}}]
                users: [{name: a, user: {token: old}}]
                """.formatted(server.getAddress().getPort());
        Files.writeString(kubeconfig, text);
        Set<String> tokens = ConcurrentHashMap.newKeySet();
        server.createContext("/", exchange -> {
            tokens.add(exchange.getRequestHeaders().getFirst("Authorization"));
            Files.move(
                    Files.writeString(Files.createTempFile(elsewhere, "draft", ""), text.replace("old", "new")),
                    kubeconfig,
                    StandardCopyOption.ATOMIC_MOVE);
            exchange.sendResponseHeaders(401, -1);
            exchange.close();
        });
        server.start();
        try {
            assertThat(run("", "apps", "--kubeconfig", kubeconfig.toString()).err())
                    .startsWith("ebb: ")
                    .hasLineCount(1);
        } finally {
            server.stop(0);
        }
        assertThat(tokens).containsExactlyInAnyOrder("Bearer old", "Bearer new");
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
        return run(Map.of("JAVA_OPTS", javaOptions), arguments);
    }

    private static Run run(Map<String, String> variables, String... arguments) {
        var builder = new ProcessBuilder(Stream.concat(Stream.of(command.toString()), Stream.of(arguments))
                .toList());
        builder.environment().clear();
        builder.environment().putAll(variables);
        builder.environment().put("PATH", command.getParent().toString());
        return Run.of(builder.directory(elsewhere.toFile()), "");
    }
}
