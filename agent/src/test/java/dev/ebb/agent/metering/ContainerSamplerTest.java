package dev.ebb.agent.metering;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.read.ClusterFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The lab reads real cgroups, but has only one of the layouts and one of the drivers. */
class ContainerSamplerTest {
    private static final Instant START = Instant.parse("2026-01-05T10:00:00Z");
    private static final String ID = "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef";
    private static final String UID = "0a1b2c3d-0000-4000-8000-000000000001";

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({
        "kubepods/pod" + UID + "/" + ID + ", memory, memory.usage_in_bytes, total_inactive_file",
        "kubepods.slice/kubepods-pod0a1b2c3d_0000.slice/cri-containerd-" + ID
                + ".scope, unified, memory.current, inactive_file",
        "kubepods.slice/kubepods-pod0a1b2c3d_0000.slice/crio-" + ID + ".scope, unified, memory.current, inactive_file"
    })
    void aContainerIsSampledFromItsStartOnEitherLayout(String cgroup, String memoryTree, String total, String inactive)
            throws IOException {
        Path root = folder.resolve("unified");
        Path cpu = Files.createDirectories(root.resolve(cgroup)).resolve("cpu.stat");
        Files.createDirectories(root.resolve(cgroup).resolveSibling("crio-conmon-" + ID + ".scope"));
        Path memory = Files.createDirectories(folder.resolve(memoryTree).resolve(cgroup));
        Files.writeString(memory.resolve(total), "5000\n");
        boolean hybrid = memoryTree.equals("memory");
        Files.writeString(memory.resolve(hybrid ? "memory.max_usage_in_bytes" : "memory.peak"), "9000\n");
        Path periods = hybrid
                ? Files.createDirectories(folder.resolve("cpu").resolve(cgroup)).resolve("cpu.stat")
                : cpu;
        Files.writeString(memory.resolve("memory.stat"), "anon 7\nactive_file 9\n" + inactive + " 1000\n");
        Inventory inventory = ClusterFile.read(
                List.of(Files.writeString(
                        folder.resolve("pod.yaml"), """
                {kind: Pod, apiVersion: v1, metadata: {name: web, namespace: shop, uid: %s}, spec: {containers: [{name: main, resources: {limits: {cpu: 1, memory: 1Gi}}}]},
                 status: {podIP: 10.0.0.1, conditions: [{type: Ready, status: 'True', lastTransitionTime: '%s'}],
                  containerStatuses: [{name: main, containerID: 'containerd://%s', state: {running: {startedAt: '%s'}}}]}}
                """.formatted(UID, START.plusSeconds(20), ID, START))),
                _ -> {});
        CgroupTree tree = new CgroupTree(root);
        tree.step(START);
        ContainerSampler meters =
                new ContainerSampler(root, inventory, tree::directoryOf, new ExecSessions(folder.resolve("proc")));

        List<String> samples = new ArrayList<>();
        for (int[] secondsAndMillis : new int[][] {{2, 1000}, {10, 9000}, {25, 12_000}, {40, 12_150}, {400, 13_000}}) {
            Files.writeString(
                    periods,
                    "nr_periods %d\nnr_throttled %d\n".formatted(secondsAndMillis[0] * 10, secondsAndMillis[1] / 100));
            Files.writeString(
                    cpu,
                    "usage_usec " + secondsAndMillis[1] * 1000 + "\nuser_usec 1\n"
                            + (hybrid ? "" : Files.readString(periods)));
            meters.read(START.plusSeconds(secondsAndMillis[0]))
                    .forEach(each -> samples.add("%d ms, %dm, %d B of %d, %d/%d, %b"
                            .formatted(
                                    each.getSpanMillis(),
                                    each.getCpuMillicores(),
                                    each.getMemoryBytes(),
                                    each.getPeakMemoryBytes(),
                                    each.getThrottledPeriods(),
                                    each.getPeriods(),
                                    each.getStarting())));
        }

        assertThat(samples)
                .containsExactly(
                        "10000 ms, 900m, 4000 B of 9000, 90/100, true",
                        "15000 ms, 200m, 4000 B of 9000, 30/150, true",
                        "15000 ms, 10m, 4000 B of 9000, 1/150, false");
    }
}
