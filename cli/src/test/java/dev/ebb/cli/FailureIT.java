package dev.ebb.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.harness.NeedsKernel;
import dev.ebb.testbed.Testbed;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What goes wrong is told in one line, with the cause and the cure. */
class FailureIT {
    @TempDir
    Path directory;

    private static void assertFails(Run run, String... parts) {
        try (run) {
            assertThat(run.status()).as(run::err).isEqualTo(1);
            assertThat(run.err()).hasLineCount(1).startsWith("ebb: ").containsSubsequence(parts);
            assertThat(run.out()).isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "idle --after 15 | is not a duration",
                "controller --listen http://x:1 | is not HOST:PORT",
                "controller --ignore from=web | NAMESPACE/WORKLOAD",
                "controller --range 10.0.0.0/8 | NAME=CIDR",
                "map -o xml | xml",
                "apps -o dot | only for map",
                "why shop//web | NAMESPACE/NAME",
                "recommend --cpu-price NaN | is not a price",
                "obsrve | ebb observe",
            })
    void aWrongCallExitsWithTwo(String arguments, String message) {
        try (Run run = Run.ebb((Object[]) arguments.split(" "))) {
            assertThat(run.status()).isEqualTo(2);
            assertThat(run.err()).containsIgnoringCase(message).doesNotContain("Exception");
        }
    }

    @Test
    void aControllerWithNoTlsListensOnLoopbackOnly() {
        assertFails(Run.ebb("controller", "--listen", "0.0.0.0:0", "--data", directory), "TLS");
    }

    @Test
    void aKilledControllerLeavesNoTemporaryFile(@TempDir Path temporary) {
        Map<String, String> options = Map.of("JAVA_OPTS", "-Djava.io.tmpdir=" + temporary);
        try (Run controller =
                new Run(List.of(), options, "controller", "--listen", "127.0.0.1:0", "--data", directory)) {
            assertThat(controller.port()).isPositive();
        }
        assertThat(temporary).isEmptyDirectory();
    }

    @Test
    void aPortInUseAndAControllerThatIsNotThere() throws IOException {
        String address;
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            address = "127.0.0.1:" + taken.getLocalPort();
            assertFails(
                    Run.ebb("controller", "--listen", address, "--data", directory),
                    "can't listen on " + address,
                    "--listen");
        }
        assertFails(Run.ebb("map", "--controller", address), "can't reach the controller", "refused", "--controller");
    }

    @Nested
    @NeedsKernel
    class OnTheKernel {
        @AutoClose
        private final Testbed testbed = Testbed.create();

        private Run observe(String... before) {
            return new Run(List.of(before), Map.of(), "observe", "--cgroup", testbed.cgroup(), "--for", "1s");
        }

        @Test
        void threeCapabilitiesAreEnough() {
            try (Run run = observe("setpriv", "--bounding-set=-all,+bpf,+perfmon,+net_admin")) {
                assertThat(run.status()).as(run::err).isZero();
            }
        }

        @Test
        void aMissingCapability() {
            assertFails(
                    observe("setpriv", "--bounding-set=-all,+bpf,+net_admin"), "lacks CAP_PERFMON", "securityContext");
        }

        @Test
        void capabilitiesThatHoldOnlyInAUserNamespace() {
            assertFails(observe("unshare", "--user", "--map-root-user"), "forbids bpf()", "user namespace");
        }

        @Test
        void aKernelThatRefusesAndIsOld() {
            assertFails(
                    observe("unshare", "--user", "--map-root-user", "setarch", "--uname-2.6"),
                    "Linux 2.6",
                    "5.10 or newer");
        }

        @Test
        void aDirectoryThatIsNoCgroup() {
            assertFails(Run.ebb("observe", "--cgroup", directory), "is not a cgroup v2 directory", "findmnt");
        }

        @Test
        void aLibbpfThatCannotBeLoaded() throws IOException {
            Files.writeString(directory.resolve("libbpf.so.1"), "");
            assertFails(observe("env", "LD_LIBRARY_PATH=" + directory), "libbpf.so.1 could not be loaded", "install");
        }

        @Test
        void theDoctorPassesAHealthyMachineAndListsEveryFaultOfASickOne() {
            assertThat(Run.output("doctor", "--cgroup", testbed.cgroup()))
                    .contains("loads and attaches")
                    .doesNotContain("FAILED");
            try (Run run =
                    new Run(List.of("setpriv", "--bounding-set=-all"), Map.of(), "doctor", "--cgroup", directory)) {
                assertThat(run.status()).isEqualTo(1);
                assertThat(run.out())
                        .containsPattern("capabilities +FAILED")
                        .containsPattern("cgroup v2 +FAILED")
                        .containsPattern("libbpf +ok");
            }
        }
    }
}
