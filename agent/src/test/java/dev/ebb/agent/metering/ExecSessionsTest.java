package dev.ebb.agent.metering;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.common.RequestAndLimit;
import dev.ebb.inventory.Container;
import dev.ebb.inventory.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The lab reads the real /proc. These are the cases that it can't bring about at will. */
class ExecSessionsTest {
    private static final String ID = "0123456789abcdef".repeat(4);
    private static final int UPTIME = 200_000;
    private static final int SHIM = 10;

    @TempDir
    Path proc;

    @BeforeEach
    void container() throws IOException {
        Files.writeString(proc.resolve("uptime"), UPTIME + ".25 9.00\n");
        process(SHIM, 1, "", 100_000);
        process(11, SHIM, "\t1", 100_000);
    }

    private void process(int pid, int parent, String innerPid, int ageSeconds) throws IOException {
        Path folder = Files.createDirectories(proc.resolve("" + pid));
        Files.writeString(
                folder.resolve("stat"),
                "%d (a) b) S %s%d 0\n".formatted(pid, "0 ".repeat(18), (UPTIME - ageSeconds) * 100L));
        Files.writeString(
                folder.resolve("status"), "Name:\tsh\nPPid:\t%d\nNSpid:\t%d%s\n".formatted(parent, pid, innerPid));
        Files.writeString(
                folder.resolve("cgroup"),
                "1:cpu:/\n0::/../../docker/%s/kubepods/pod1/%s\n".formatted("f".repeat(64), ID));
    }

    private boolean isOpen(int execProbeSeconds) {
        ExecSessions sessions = new ExecSessions(proc);
        sessions.scan();
        return sessions.isOpenIn(new Container(
                "main",
                RequestAndLimit.NONE,
                RequestAndLimit.NONE,
                Container.idIn(ID),
                null,
                null,
                new Program(Program.Kind.OTHER, execProbeSeconds)));
    }

    @Test
    void aContainersOwnProcessesAreNoSession() throws IOException {
        process(12, 11, "\t7", 60);
        assertThat(isOpen(0)).isFalse();
    }

    @Test
    void oneFromOutsideIsOnceNoProbeCouldHaveLastedSoLong() throws IOException {
        process(12, SHIM, "\t7", 15);
        assertThat(isOpen(5)).isTrue();
        assertThat(isOpen(20)).isFalse();
    }

    @Test
    void aShellThatWasLeftForADayIsNot() throws IOException {
        process(12, SHIM, "\t7", 90_000);
        assertThat(isOpen(0)).isFalse();
    }
}
