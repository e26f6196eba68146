package dev.ebb.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A real Prometheus on loopback, which scrapes some ports four times a second. */
final class Prometheus implements AutoCloseable {
    static final Path ROOT = Run.LAUNCHER.getParent();

    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private final int port = freePort();
    private final Process server;

    Prometheus(Path directory, int... ports) throws IOException {
        this(directory, "", ports);
    }

    /** {@code settings} are more lines of the job, without their indentation. */
    Prometheus(Path directory, String settings, int... ports) throws IOException {
        String targets =
                IntStream.of(ports).mapToObj(each -> "'127.0.0.1:" + each + "'").collect(Collectors.joining(", "));
        Path config =
                Files.writeString(directory.resolve("prometheus.yaml"), """
                scrape_configs:
                  - job_name: ebb
                    scrape_interval: 250ms
                    static_configs: [{targets: [%s]}]
                """.formatted(targets) + settings.indent(4));
        server = new ProcessBuilder(
                        program("prometheus"),
                        "--config.file=" + config,
                        "--storage.tsdb.path=" + directory.resolve("prometheus"),
                        "--web.listen-address=127.0.0.1:" + port)
                .redirectErrorStream(true)
                .redirectOutput(directory.resolve("prometheus.log").toFile())
                .start();
    }

    static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    /** Skips the test if there is none; in CI, fails it. */
    static String program(String name) {
        var found = dev.ebb.harness.Run.of(ROOT + "/scripts/prometheus");
        System.err.print(found.err());
        assumeFalse(found.output().isBlank(), found::err);
        return found.output().strip() + "/" + name;
    }

    static String promtool(String input, String... arguments) {
        List<String> command = Stream.concat(Stream.of(program("promtool")), Stream.of(arguments))
                .toList();
        return dev.ebb.harness.Run.of(new ProcessBuilder(command), input).output();
    }

    /** {@code headers} are names and values in turn. */
    static HttpResponse<String> get(int port, String path, String... headers) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path));
        for (int i = 0; i < headers.length; i += 2) {
            request.header(headers[i], headers[i + 1]);
        }
        try {
            return HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
        } catch (IOException | InterruptedException e) {
            throw new AssertionError("no answer to " + path, e);
        }
    }

    /** The series that an expression gives now. */
    JsonNode query(String expression) {
        var answer = get(port, "/api/v1/query?query=" + URLEncoder.encode(expression, UTF_8));
        assertThat(answer.statusCode()).as("%s: %s", expression, answer.body()).isEqualTo(200);
        return JsonMapper.shared().readTree(answer.body()).at("/data/result");
    }

    @Override
    public void close() {
        server.destroyForcibly().onExit().join();
    }
}
