package dev.ebb.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.ebb.harness.NeedsKernel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

@NeedsKernel
class TestbedTest {
    @Test
    void processesRunInTheCgroupThatWasAskedFor() throws IOException {
        try (var testbed = Testbed.create()) {
            Host pod = testbed.host("web", "pod1/app");
            long app = pod.actor().pid();
            long sidecar = pod.inCgroup("pod1/sidecar").actor().pid();

            assertThat(testbed.cgroup().resolve("pod1/app/cgroup.procs")).hasContent(Long.toString(app));
            assertThat(testbed.cgroup().resolve("pod1/sidecar/cgroup.procs")).hasContent(Long.toString(sidecar));
            assertThat(Files.isSameFile(Path.of("/proc/" + app + "/ns/net"), Path.of("/proc/" + sidecar + "/ns/net")))
                    .isTrue();
            assertThat(testbed.outsider("visitor").run("cat", "/proc/self/cgroup"))
                    .contains("/outside");
            assertThatThrownBy(() -> pod.inCgroup("../..")).hasMessageContaining("outside the testbed");
        }
    }

    @Test
    void aRemovedHostLeavesNothingAndItsSuccessorIsReachedAtItsAddress() {
        try (var testbed = Testbed.create()) {
            Exchange exchange = Exchange.clientCloses(1, 1);
            Actor client = testbed.host("client").actor();
            Host old = testbed.host("old", "pod1/app");
            old.actor().listen(80).serve(exchange);
            client.call(old.ipv4(80), exchange, 1);

            testbed.remove(old);
            assertThat(testbed.cgroup().resolve("pod1")).doesNotExist();
            assertThatThrownBy(() -> testbed.remove(old)).hasMessageContaining("not an observed host");

            Listener successor = testbed.host("new").actor().listen(80).serve(exchange);
            client.call(old.ipv4(80), exchange, 1);
            successor.awaitServed(1);
        }
    }

    @Test
    void aHostHasNoRouteOut() {
        try (var testbed = Testbed.create()) {
            Host host = testbed.host("alone");

            assertThat(host.run("ip", "-4", "route").lines())
                    .singleElement()
                    .asString()
                    .startsWith("10.77.0.0/24");
            assertThat(host.run("ip", "-6", "route").lines())
                    .singleElement()
                    .asString()
                    .startsWith("fd77::/64");
        }
    }

    @Test
    void closingOneTestbedLeavesNothingOfItAndAllOfAnother() {
        try (var other = Testbed.create()) {
            Host survivor = other.host("a");
            var testbed = Testbed.create();
            long actor = testbed.host("a").actor().pid();

            testbed.close();

            assertGone(testbed.cgroup(), actor);
            assertThat(survivor.run("ip", "address")).contains("10.77.0.2");
        }
    }

    @Test
    void aJvmThatIsToldToEndCleansUp() throws IOException {
        Process owner = startOwner();
        List<String> made = owner.inputReader(UTF_8).lines().limit(2).toList();

        owner.toHandle().destroy();
        owner.onExit().join();

        assertGone(Path.of(made.get(0)), Long.parseLong(made.get(1)));
    }

    @Test
    void theNextTestbedSweepsUpAfterAKilledJvm() throws IOException {
        Process owner = startOwner();
        List<String> made = owner.inputReader(UTF_8).lines().limit(2).toList();
        owner.destroyForcibly().onExit().join();

        Testbed.create().close();

        assertGone(Path.of(made.get(0)), Long.parseLong(made.get(1)));
    }

    private static Process startOwner() throws IOException {
        String java = ProcessHandle.current().info().command().orElseThrow();
        return new ProcessBuilder(java, "-cp", System.getProperty("java.class.path"), Owner.class.getName()).start();
    }

    private static void assertGone(Path cgroup, long pid) {
        assertThat(cgroup.getParent()).doesNotExist();
        assertThat(LocalPrograms.run(List.of("ip", "netns")))
                .doesNotContain(cgroup.getParent().getFileName() + "-");
        await().until(() -> ProcessHandle.of(pid)
                .flatMap(process -> process.info().command())
                .isEmpty());
    }

    /** Makes a testbed with a process in it, names both, and never closes it. */
    static final class Owner {
        static void main() throws IOException, InterruptedException {
            var testbed = Testbed.create();
            Process sleeper = testbed.host("a")
                    .command("sh", "-c", "echo $$; exec sleep 300")
                    .start();
            System.out.println(testbed.cgroup());
            System.out.println(sleeper.inputReader(UTF_8).readLine());
            sleeper.waitFor();
        }
    }
}
