package dev.ebb.cli;

import static dev.ebb.cli.Run.until;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_MODIFY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.ebb.testbed.ManyCallers;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Gap;
import dev.ebb.v1.GetMapResponse;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.WatchService;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** What a real controller does when its file lets it down, or it is killed while it writes. */
@Execution(ExecutionMode.CONCURRENT)
class StoreFaultsIT extends UnderTraffic {
    private static final int PAGE_BYTES = 4_096;

    /** Enough edges for a write of many pages. */
    private static final int VISITORS = 1_500;

    private final ManyCallers crowd = new ManyCallers(testbed, api);

    private void visit() {
        crowd.call(80, EXCHANGE, 0, VISITORS);
    }

    private GetMapResponse awaitExact(int visits) {
        until(() -> assertThat(map().getEdgesList().stream()
                        .filter(edge -> edge.getClient().getKind().equals("Address"))
                        .filter(edge -> edge.getConnections() == visits && edge.getBytesToClient() == 20L * visits)
                        .count())
                .isEqualTo(VISITORS));
        return awaitExact();
    }

    /** With the agent gone, only the file can tell a new controller. */
    private void assertStored(Run agent, Run controller) {
        List<Edge> edges = map().getEdgesList();
        assertThat(agent.stop()).isZero();
        controller.kill();
        controller();
        assertThat(Run.edges(map()))
                .isEqualTo(
                        Run.edges(GetMapResponse.newBuilder().addAllEdges(edges).build()));
    }

    @Test
    @Tag("slow")
    void aControllerThatIsKilledAsItWritesLosesNothingAndCountsNothingTwice() throws Exception {
        Run controller = controller();
        agent();
        startCalling();

        // A write is over before a signal can land in it, so a limit on the file's size holds it inside its third page.
        Path log = data().resolve("ebb.db-wal");
        controller.signal("STOP");
        long limit = Files.size(log) + 10_000;
        web.unobserved().run("prlimit", "--pid=" + controller.pid(), "--fsize=" + limit);
        visit();
        controller.signal("CONT");
        until(() -> assertThat(log).hasSize(limit));
        controller.kill();

        // This one lands around a commit, which the agent may not have heard of.
        controller = controller();
        awaitCounted();
        visit();
        try (WatchService writes = data().getFileSystem().newWatchService()) {
            data().register(writes, ENTRY_MODIFY);
            assertThat(writes.poll(1, TimeUnit.MINUTES)).isNotNull();
            controller.kill();
        }
        controller();
        assertThat(awaitExact(2).getGapsList()).isEmpty();
    }

    @Test
    void onAFullDiskTheControllerAnswersFromMemoryAndStoresItAllOnceThereIsRoom() throws IOException {
        Files.createDirectory(data());
        String mount = "mount -t tmpfs -o size=16m ebb \"$0\" && echo mounted && exec cat";
        Process disk = web.unobserved()
                .command("unshare", "--mount", "sh", "-c", mount, data().toString())
                .start();
        assertThat(disk.inputReader().readLine()).isEqualTo("mounted");
        before = List.of("nsenter", "--mount=/proc/" + disk.pid() + "/ns/mnt");
        Run controller = controller();
        Run agent = agent();
        startCalling();

        Path filler = Path.of("/proc/" + disk.pid() + "/root" + data(), "filler");
        assertThatIOException()
                .isThrownBy(() -> Files.write(filler, new byte[16 << 20]))
                .withMessageContaining("No space left");
        visit();
        controller.awaitErr(".*can't write .*ebb.db .*disk is full.*");
        awaitCounted();
        controller.kill();
        controller = controller();
        assertThat(awaitExact(1).getGapsList()).isEmpty();

        Files.delete(filler);
        assertStored(agent, controller);
    }

    @Test
    @Tag(SLOW)
    void aFileThatIsDamagedInTheMiddleIsSetAsideAtTheStartAndTheMapIsBuiltAgain() throws IOException {
        Run controller = controller();
        Run agent = agent();
        startCalling();
        visit();
        awaitCounted();
        assertThat(controller.stop()).isZero();
        long pages = Files.size(data().resolve("ebb.db")) / PAGE_BYTES;
        overwrite(data().resolve("ebb.db"), pages / 2, 1);

        controller = controller();
        String aside = awaitSetAside(controller);
        assertThat(awaitExact(1).getGapsList())
                .anyMatch(
                        gap -> gap.getKind() == Gap.Kind.LOST && gap.getDetail().contains(aside));
        assertStored(agent, controller);
    }

    @Test
    @Tag(SLOW)
    void aFileThatIsDamagedUnderARunningControllerIsSetAsideAndWrittenAgainFromMemory() throws IOException {
        Run controller = controller();
        Run agent = agent();
        startCalling();
        visit();
        awaitCounted();
        for (String name : List.of("ebb.db", "ebb.db-wal")) {
            overwrite(data().resolve(name), 0, (int) (Files.size(data().resolve(name)) / PAGE_BYTES));
        }
        awaitSetAside(controller);
        visit();
        assertThat(awaitExact(2).getGapsList()).isEmpty();
        assertStored(agent, controller);
    }

    private String awaitSetAside(Run controller) {
        String aside = controller
                .awaitErr(".*the store was damaged, and is now (ebb.db.damaged-\\d+).*")
                .group(1);
        assertThat(data().resolve(aside)).isNotEmptyFile();
        return aside;
    }

    private static void overwrite(Path file, long firstPage, int pages) throws IOException {
        byte[] noise = new byte[pages * PAGE_BYTES];
        new Random(1).nextBytes(noise);
        try (FileChannel channel = FileChannel.open(file, WRITE)) {
            channel.write(ByteBuffer.wrap(noise), firstPage * PAGE_BYTES);
        }
    }
}
