package dev.ebb.bpf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProbeDiagnosisTest {
    private static Machine linux(String release) {
        return new Machine("Linux", release, 0);
    }

    @ParameterizedTest
    @CsvSource({
        "5.4.0-150-generic, 22, too old, 5.10 or newer",
        "4.19.0, 1, too old, 5.10 or newer",
        "5.15.0-91-generic, 1, forbids bpf(), seccomp",
        "5.14.0-427.el9.x86_64, 13, forbids bpf(), agent.seLinuxType",
        "5.10.0-32-amd64, 1, locked memory, CAP_SYS_RESOURCE",
        "6.1.0, 12, don't fit in memory, --max-edges",
        "6.1.0, 38, no bpf(), CONFIG_BPF_SYSCALL",
        "10.2.1, 22, errno 22, CONFIG_CGROUP_BPF",
    })
    void aRefusedLoadIsOneLineWithCauseAndCure(String release, int errno, String cause, String cure) {
        assertThat(ProbeDiagnosis.ofLoad(errno, "", linux(release)).getMessage())
                .hasLineCount(1)
                .containsSubsequence(cause, ": ", cure);
    }

    @Test
    void aRejectionGivesTheVerifiersReasonAndKeepsItsLog() {
        String log = "0: (bf) r6 = r1\n1: (85) call 999\ninvalid func unknown#999\nprocessed 2 insns (limit 1000000)\n";
        ProbeFailure failure = ProbeDiagnosis.ofLoad(22, log, linux("6.1.0"));
        assertThat(failure.getMessage()).hasLineCount(1).contains("(invalid func unknown#999)");
        assertThat(failure.verifierLog()).isEqualTo(log);
    }

    @Test
    void onlyTheMissingCapabilitiesAreNamed() {
        assertThatThrownBy(new Machine("Linux", "6.1.0", 1L << 39)::requireCapabilities)
                .hasMessageStartingWith("this process lacks CAP_PERFMON, CAP_NET_ADMIN: ");
    }

    @Test
    void anotherSystemIsPointedToReplay() {
        assertThatThrownBy(new Machine("Mac OS X", "15.1", 0)::requireLinux).hasMessageContaining("ebb replay");
    }

    @Test
    void theV2TreeIsFoundInBothLayoutsAndMissedInNeither(@TempDir Path mount) throws IOException {
        assertThatThrownBy(() -> CgroupRoot.find(List.of(mount))).hasMessageContaining("no cgroup v2 tree");
        Files.createFile(Files.createDirectory(mount.resolve("unified")).resolve("cgroup.controllers"));
        assertThat(CgroupRoot.find(List.of(mount))).isEqualTo(mount.resolve("unified"));
        Files.createFile(mount.resolve("cgroup.controllers"));
        assertThat(CgroupRoot.find(List.of(mount))).isEqualTo(mount);
    }
}
