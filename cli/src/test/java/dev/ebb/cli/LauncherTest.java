package dev.ebb.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The decisions of {@code ./ebb}, in a checkout whose Maven, Java, clang and apt only note how they were called. */
@EnabledOnOs(OS.LINUX)
class LauncherTest {
    private static final Path ROOT = Path.of(System.getProperty("ebb.root"));

    @TempDir
    private Path directory;

    private Path checkout;
    private Path source;

    @BeforeEach
    void makeCheckout() throws IOException {
        checkout = directory.resolve("a checkout");
        for (String script : List.of("ebb", "scripts/tools.sh", "bpf/compile-probe", "pom.xml", ".mvn/jvm.config")) {
            Files.createDirectories(checkout.resolve(script).getParent());
            Files.copy(ROOT.resolve(script), checkout.resolve(script), COPY_ATTRIBUTES);
        }
        source = Files.createDirectories(checkout.resolve("cli/src/main")).resolve("Source.java");
        Files.writeString(source, "first");
        program("jdk/bin/java", "printf '%s\\n' $$ \"$@\"");
        program("jdk/bin/javac", "");
        Files.writeString(directory.resolve("jdk/release"), "JAVA_VERSION=\"25.0.1\"\n");
        program("bin/apt-get", "exit 100");
        program("bin/sudo", "exit 1");
        program("bin/clang", "");
        program("bin/node", "echo v18.19.0");
        program("bin/npm", "");
        program("bin/mvn", "echo \"$*\" >>builds; echo chatter; mkdir -p cli/target/lib; touch cli/target/ebb.jar");
    }

    @Test
    void javaTakesOverTheProcessAndItsArguments() throws IOException {
        Process process = start("replay", "two words.pcap");
        Result result = finish(process);

        assertThat(result.out).startsWith(Long.toString(process.pid())).endsWith("replay", "two words.pcap");
        assertThat(result.out).doesNotContain("chatter");
    }

    @Test
    void aFreshBuildIsUsedInSilence() throws IOException {
        run("map");

        assertThat(run("agent").err).isEmpty();
        assertThat(builds()).hasSize(1);
    }

    @Test
    void aChangedOrDeletedSourceIsBuiltEvenIfItsTimeIsOld() throws IOException {
        run("map");
        var time = Files.getLastModifiedTime(source);
        Files.setLastModifiedTime(Files.writeString(source, "other"), time);
        run("map");
        Files.delete(source);
        run("map");

        assertThat(builds()).hasSize(3);
    }

    @Test
    void twoAtOnceBuildOnce() throws IOException {
        // The build lasts until the second caller has said that it waits.
        program("bin/mvn", """
                echo >>builds; until [ -e go ]; do sleep 0.02; done
                mkdir -p cli/target/lib; touch cli/target/ebb.jar""");
        Process first = start("map");
        assertThat(first.errorReader(UTF_8).readLine()).contains("building");
        Process second = start("map");
        String waiting = second.errorReader(UTF_8).readLine();
        Files.createFile(checkout.resolve("go"));

        assertThat(waiting).contains("waiting for another build");
        assertThat(finish(first).status).isZero();
        assertThat(finish(second).status).isZero();
        assertThat(builds()).hasSize(1);
    }

    @Test
    void aFailedBuildShowsItsLogAndRunsNothingOld() throws IOException {
        run("map");
        Files.writeString(source, "broken");
        program("bin/mvn", "echo 'cannot find symbol'; exit 1");

        for (int attempt = 0; attempt < 2; attempt++) {
            Result result = run("map");
            assertThat(result.status).isEqualTo(1);
            assertThat(result.out).isEmpty();
            assertThat(result.err).endsWith("cannot find symbol", "ebb: the build failed");
        }
    }

    @Test
    void onlyObservingNeedsClang() throws IOException {
        program("bin/clang", "exit 1");

        assertThat(run("replay").status).isZero();
        Result refused = run("observe");
        assertThat(refused.status).isEqualTo(1);
        assertThat(refused.err).singleElement().asString().contains("install clang");

        program("bin/clang", "");
        assertThat(run("observe").status).isZero();
        assertThat(builds())
                .satisfiesExactly(
                        build -> assertThat(build).contains("ebb.probe.skip=true"),
                        build -> assertThat(build).contains("ebb.probe.skip=false"));
    }

    @Test
    void onlyThePageNeedsNode() throws IOException {
        program("bin/node", "echo v16.20.0");

        assertThat(run("controller").status).isZero();
        assertThat(run("replay", "a.pcap").status).isZero();
        for (Result refused : List.of(run("ui"), run("replay", "--ui", "a.pcap"))) {
            assertThat(refused.status).isEqualTo(1);
            assertThat(refused.err).singleElement().asString().contains("install Node.js");
        }

        program("bin/node", "echo v22.1.0");
        assertThat(run("controller").status).isZero();
        assertThat(builds())
                .satisfiesExactly(
                        build -> assertThat(build).contains("ebb.page.skip=true"),
                        build -> assertThat(build).contains("ebb.page.skip=false"));
    }

    private void program(String name, String script) throws IOException {
        Path file = directory.resolve(name);
        Files.createDirectories(file.getParent());
        Files.writeString(file, "#!/bin/sh\n" + script + "\n");
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-xr-x"));
    }

    private List<String> builds() throws IOException {
        return Files.readAllLines(checkout.resolve("builds"));
    }

    private Process start(String... arguments) throws IOException {
        var command = new ArrayList<>(List.of(checkout.resolve("ebb").toString()));
        command.addAll(List.of(arguments));
        var builder = new ProcessBuilder(command).directory(directory.toFile());
        builder.environment().clear();
        builder.environment().put("PATH", directory.resolve("bin") + ":/usr/bin:/bin");
        builder.environment().put("JAVA_HOME", directory.resolve("jdk").toString());
        builder.environment().put("CLANG", "clang");
        return builder.start();
    }

    private Result run(String... arguments) throws IOException {
        return finish(start(arguments));
    }

    private static Result finish(Process process) throws IOException {
        List<String> out = process.inputReader(UTF_8).readAllLines();
        List<String> err = process.errorReader(UTF_8).readAllLines();
        return new Result(process.onExit().join().exitValue(), out, err);
    }

    private record Result(int status, List<String> out, List<String> err) {}
}
