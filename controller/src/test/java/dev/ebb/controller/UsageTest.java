package dev.ebb.controller;

import static dev.ebb.controller.World.served;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.common.RequestAndLimit;
import dev.ebb.common.ResourceRequests;
import dev.ebb.controller.World.FakeAgent;
import dev.ebb.controller.store.Store;
import dev.ebb.controller.usage.UsageProfile;
import dev.ebb.controller.usage.UsageProfiles;
import dev.ebb.inventory.Container;
import dev.ebb.inventory.Lifetime;
import dev.ebb.inventory.Node;
import dev.ebb.inventory.NodeSpec;
import dev.ebb.inventory.Pod;
import dev.ebb.inventory.Program;
import dev.ebb.v1.Consumption;
import dev.ebb.v1.ContainerSample;
import dev.ebb.v1.ContainerUsage;
import dev.ebb.v1.GetUsageRequest;
import dev.ebb.v1.GetUsageResponse;
import dev.ebb.v1.ReportRequest;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UsageTest {
    private static final long MI = 1 << 20;

    @TempDir
    Path directory;

    private final World world = new World();
    private Store store;
    private FakeAgent agent;

    @BeforeEach
    void open() {
        store = Store.open(directory, world.inventory, world, Controller.Settings.DEFAULT);
        world.controller = store.controller();
        world.agents.clear();
        agent = world.agent("node1");
    }

    @AfterEach
    void close() {
        store.close();
    }

    private Pod pod(String name, String node, Instant killedAt) {
        Pod plain = world.pod(name, node, "10.0.1." + name.charAt(name.length() - 1));
        Container main = new Container(
                "main",
                new RequestAndLimit(500, 0),
                new RequestAndLimit(256 * MI, 512 * MI),
                1,
                world.now,
                killedAt,
                Program.OTHER);
        Pod pod = world.withContainer(plain, main);
        world.inventory.putWorkload("owner", pod.workload());
        return pod;
    }

    private void sample(String pod, int millicores, boolean starting) {
        ContainerSample.Builder sample = ContainerSample.newBuilder()
                .setPod(pod)
                .setContainer("main")
                .setSpanMillis(15_000)
                .setCpuMillicores(millicores)
                .setMemoryBytes(100 * MI)
                .setStarting(starting);
        agent.ingest.accept(ReportRequest.newBuilder().addSamples(sample).build());
    }

    private GetUsageResponse usage() {
        return world.controller.getUsage(GetUsageRequest.getDefaultInstance());
    }

    /** A start, half a minute of use, a quiet minute and a kill. */
    private void live() {
        Pod web = pod("web-1", "node1", null);
        for (int round = 0; round < 7; round++) {
            world.pass(10);
            boolean called = round == 1 || round == 2;
            if (called) {
                agent.report(served(1, "203.0.113.9", web, 8080, round));
            }
            world.pass(5);
            sample("web-1", round == 0 ? 900 : called ? 200 : 3, round == 0);
        }
        pod("web-1", "node1", world.now);
        world.pass(3);
    }

    private void assertHistory() {
        ContainerUsage.History history = usage().getContainers(0).getHistory();
        assertThat(List.of(
                        history.getObserved().getSeconds(), history.getInUse().getSeconds()))
                .containsExactly(105L, 30L);
        assertThat(history.getCpusInUse()).isBetween(0.2, 0.21);
        assertThat(history.getCpusStarting()).isEqualTo(0.9);
        assertThat(history.getPeakMemoryBytes()).isEqualTo(100.0 * MI);
        assertThat(history.hasKilled()).isTrue();
    }

    @Test
    void historyOutlastsItsPodsASleepAndARestart() {
        live();
        world.inventory.remove("web-1", world.now);
        world.now = world.now.plus(Duration.ofDays(5));
        world.pass(1);
        close();
        open();
        assertHistory();
        assertThat(usage().getContainers(0).getNow()).isEqualTo(Consumption.getDefaultInstance());
    }

    private void openFixture(String name) throws IOException {
        close();
        Files.delete(directory.resolve(Store.FILE));
        try (InputStream released = Store.class.getResourceAsStream(name)) {
            Files.copy(released, directory.resolve(Store.FILE));
        }
        open();
    }

    @Test
    void aStoreOfVersionThreeOpensWhole() throws IOException {
        world.inventory.putWorkload("owner", World.workload("web"));
        openFixture("usage-3.db");
        assertHistory();
        assertThat(world.controller
                        .profiles()
                        .of(Set.of(World.workload("web")), "main")
                        .memory()
                        .ceiling())
                .as("unknown, so that no limit is cut by it")
                .isZero();
    }

    @Test
    void theHistoryOfAWorkloadThatIsGoneLeavesTheStoreAfterAMonth() {
        live();
        close();
        open();
        world.inventory.remove("web-1", world.now);
        world.inventory.remove("owner", world.now);
        world.now = world.now.plus(Duration.ofDays(31));
        world.pass(1);
        close();
        open();
        assertThat(world.controller
                        .profiles()
                        .of(Set.of(World.workload("web")), "main")
                        .observed())
                .isZero();
    }

    @Test
    void totalsTakeOnlyFreshSamplesAndOnlyFromAPodsOwnNode() {
        world.inventory.put(new Node(
                "uid-node1",
                "node1",
                List.of(),
                Lifetime.since(Instant.EPOCH),
                "spot",
                ResourceRequests.NONE,
                NodeSpec.UNKNOWN));
        List.of("web-1", "web-2").forEach(name -> pod(name, "node1", null));
        pod("web-3", "node2", null);
        List.of("web-1", "web-2", "web-3", "unknown-4").forEach(name -> sample(name, 100, false));

        Consumption.Builder two = Consumption.newBuilder()
                .setMeasured(2)
                .setRequestedCpus(1)
                .setUsedCpus(0.2)
                .setRequestedMemoryBytes(512.0 * MI)
                .setUsedMemoryBytes(200.0 * MI);
        assertThat(usage().getNodePoolsList())
                .map(GetUsageResponse.Group::getName)
                .containsExactly("", "spot");
        assertThat(usage().getNodePools(1).getNow()).isEqualTo(two.build());
        assertThat(usage().getNamespaces(0).getNow())
                .isEqualTo(two.setUnmeasured(1).build());
        assertThat(usage().getContainers(0).getHistory().getObserved().getSeconds())
                .isEqualTo(15);
        world.pass(61);
        assertThat(usage().getNamespaces(0).getNow().getUnmeasured()).isEqualTo(3);
        assertThatThrownBy(() -> sample("web-1", -1, false)).hasMessageContaining("beyond belief");
    }

    @Test
    void pastTheLimitAContainerGetsAHistoryOnlyOnceAWorkloadThatIsGoneHasMadeRoom() {
        UsageProfiles profiles = new UsageProfiles(world.inventory, 10);
        Pod web = world.pod("web-1", "node1", "10.0.1.1");
        Pod api = pod("api-2", "node1", null);
        ContainerSample sample = ContainerSample.newBuilder()
                .setSpanMillis(15_000)
                .setCpuMillicores(5)
                .build();
        Container main = api.containers().getFirst();
        for (int each = 0; each < 10; each++) {
            Container sidecar =
                    new Container("sidecar" + each, main.cpu(), main.memory(), 1, world.now, null, Program.OTHER);
            profiles.add(api, sidecar, sample, Instant.MIN, world.now);
        }
        profiles.add(web, main, sample, Instant.MIN, world.now);
        profiles.step(world.now);
        assertThat(profiles.keys()).map(UsageProfiles.Key::workload).hasSize(10).containsOnly(api.workload());
        assertThat(profiles.latest(web, main, world.now).millicores()).isEqualTo(5);

        world.inventory.remove("api-2", world.now);
        world.inventory.remove("owner", world.now);
        world.pass(120);
        profiles.step(world.now);
        profiles.add(web, main, sample, Instant.MIN, world.now);
        assertThat(profiles.keys()).map(UsageProfiles.Key::workload).hasSize(10).contains(web.workload());
    }

    @Test
    void useFadesOnlyWithFurtherUse() {
        UsageProfile profile = new UsageProfile();
        BiConsumer<Integer, Integer> day = (millicores, days) -> {
            for (int minute = 0; minute < days * 1440; minute++) {
                world.now = world.now.plusSeconds(60);
                profile.add(
                        ContainerSample.newBuilder()
                                .setSpanMillis(60_000)
                                .setCpuMillicores(millicores)
                                .build(),
                        millicores > 1,
                        world.now);
            }
        };
        day.accept(1000, 1);
        day.accept(1, 30);
        assertThat(profile.cpu().percentileInUse(95)).isBetween(1000L, 1050L);
        assertThat(profile.cpu().percentile(95)).isEqualTo(1);
        day.accept(100, 3);
        assertThat(profile.cpu().percentileInUse(95)).isBetween(1000L, 1050L);
        day.accept(100, 1);
        assertThat(profile.cpu().percentileInUse(95)).isBetween(100L, 105L);
    }
}
