package dev.ebb.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.harness.NeedsKernel;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code ./ebb demo}, as a user runs it. */
class DemoIT {
    private static final Path ROOT = Path.of(System.getProperty("ebb.root"));
    private static final String EBB = ROOT.resolve("ebb").toString();
    private static final Pattern EDGE_ROW = Pattern.compile("(\\S+(?: \\(Node\\))?) +-> (\\S+) +(USE|PROBE) .*");
    private static final Pattern EQUAL_TOTALS = Pattern.compile("The shop made ([1-9].*)\nEbb counted +\\1\n");
    private static final List<String> EDGES = List.of(
            "10.77.0.7 shop/gateway:443 USE",
            "shop/gateway shop/web:3000 USE",
            "shop/web shop/api:8080 USE",
            "shop/api shop/db:5432 USE",
            "node1 (Node) shop/gateway:443 PROBE",
            "node1 (Node) shop/web:3000 PROBE",
            "node1 (Node) shop/api:8080 PROBE",
            "node1 (Node) shop/db:5432 PROBE",
            "node1 (Node) shop/reports:8080 PROBE");

    @TempDir
    private Path directory;

    private Path temporary;
    private Process demo;
    private BufferedReader out;

    @BeforeEach
    void makeDirectories() throws IOException {
        temporary = Files.createDirectory(directory.resolve("tmp"));
        Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwxr-xr-x"));
        Files.setPosixFilePermissions(temporary, PosixFilePermissions.fromString("rwxrwxrwx"));
    }

    @AfterEach
    void endDemo() {
        demo.destroy();
        demo.onExit().join();
    }

    @Test
    @NeedsKernel
    void endsByItselfWithTheShopsEdgesAndTheUncalledServiceIdle() throws IOException {
        start(EBB, "demo");
        assertPageIsServed();
        List<ProcessHandle> shop = awaitShop();
        String output = finish();

        assertThat(errors()).isEmpty();
        assertStory(output);
        assertThat(output).containsPattern(EQUAL_TOTALS).doesNotContain("\033");
        assertNothingLeft(shop);
    }

    @Test
    @NeedsKernel
    void ctrlCEndsItInOrderAndLeavesNothing() throws IOException {
        // As in a terminal: the signal goes to the whole process group, and is not ignored as in a background job.
        start("setsid", "env", "--default-signal=INT", EBB, "demo", "--for", "1h");
        List<ProcessHandle> shop = awaitShop();

        new ProcessBuilder("bash", "-c", "kill -INT -- -" + demo.pid())
                .start()
                .onExit()
                .join();

        assertThat(finish()).containsPattern(EQUAL_TOTALS);
        assertThat(errors()).isEmpty();
        assertNothingLeft(shop);
    }

    @Test
    @NeedsKernel
    void itEndsWhenItsReaderDoes() throws IOException {
        start(EBB, "demo", "--for", "1h");
        List<ProcessHandle> shop = awaitShop();

        out.close();

        demo.onExit().join();
        assertNothingLeft(shop);
    }

    @Test
    void withoutRootItSaysSoAndReplaysTheCapture() throws IOException {
        if (System.getProperty("user.name").equals("root")) {
            start(
                    "setpriv",
                    "--reuid=65534",
                    "--regid=65534",
                    "--clear-groups",
                    readableCopy().toString(),
                    "demo");
        } else {
            start(EBB, "demo");
        }
        assertPageIsServed();
        String output = finish();

        assertThat(errors())
                .singleElement()
                .asString()
                .containsPattern("needs (root|Linux), so this replays a capture");
        assertStory(output);
        assertThat(temporary).isEmptyDirectory();
    }

    private void assertPageIsServed() throws IOException {
        String line = out.lines()
                .filter(each -> each.startsWith("The page is at "))
                .findFirst()
                .orElse("");
        assertThat(line).as("%s", errors()).contains("/?after=4s");
        Run.until(() -> assertThat(UiIT.workloadsAt(line.split(" ", -1)[4])).contains("\"reports\""));
    }

    private static void assertStory(String output) {
        Stream<String> edges = output.lines()
                .map(EDGE_ROW::matcher)
                .filter(Matcher::matches)
                .map(row -> row.group(1) + " " + row.group(2) + " " + row.group(3));
        assertThat(edges).containsExactlyElementsOf(EDGES);
        assertThat(output)
                .containsPattern("\nshop/reports +IDLE")
                .containsPattern("\nshop/db +ACTIVE .* shop/api\n")
                .containsSubsequence("shop/db is IDLE", "shop/db is ACTIVE")
                .doesNotContain("shop/reports is ACTIVE", "shop/gateway is IDLE");
    }

    private void start(String... command) throws IOException {
        var builder = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectError(directory.resolve("stderr").toFile());
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        builder.environment().put("JAVA_OPTS", "-Djava.io.tmpdir=" + temporary);
        demo = builder.start();
        out = demo.inputReader(UTF_8);
    }

    /** Waits until the shop is open, and returns its processes. */
    private List<ProcessHandle> awaitShop() throws IOException {
        assertThat(out.lines().filter(line -> line.contains("new edge")).findFirst())
                .as("%s", errors())
                .isPresent();
        assertThat(footprint())
                .as("a cgroup, and namespaces for the node and six hosts")
                .hasSize(8);
        List<ProcessHandle> shop = demo.descendants().toList();
        assertThat(shop).as("five workloads, the kubelet and the visitor").hasSize(7);
        return shop;
    }

    private String finish() throws IOException {
        String output = out.readAllAsString();
        assertThat(demo.onExit().join().exitValue()).as("%s", errors()).isZero();
        return output;
    }

    private List<String> errors() throws IOException {
        return Files.readAllLines(directory.resolve("stderr"));
    }

    private void assertNothingLeft(List<ProcessHandle> shop) {
        assertThat(footprint()).isEmpty();
        assertThat(shop)
                .allSatisfy(process -> assertThat(process.info().command()).isEmpty());
        assertThat(temporary).isEmptyDirectory();
    }

    private List<String> footprint() {
        return Stream.of("/var/run/netns", "/sys/fs/cgroup", "/sys/fs/cgroup/unified")
                .flatMap(place -> Stream.ofNullable(Path.of(place).toFile().list()))
                .flatMap(Stream::of)
                .filter(name -> name.startsWith("ebb-testbed-" + demo.pid() + "-"))
                .toList();
    }

    /** The launcher and what was built, where any user can read them, as root's checkout may be private. */
    private Path readableCopy() throws IOException {
        var files = new ArrayList<>(
                List.of(ROOT.resolve("ebb"), ROOT.resolve("scripts/tools.sh"), ROOT.resolve("cli/target/ebb.jar")));
        try (Stream<Path> libraries = Files.list(ROOT.resolve("cli/target/lib"))) {
            libraries.forEach(files::add);
        }
        for (Path file : files) {
            Path copy = directory.resolve(ROOT.relativize(file));
            Files.createDirectories(copy.getParent());
            Files.copy(file, copy, COPY_ATTRIBUTES);
        }
        return directory.resolve("ebb");
    }
}
