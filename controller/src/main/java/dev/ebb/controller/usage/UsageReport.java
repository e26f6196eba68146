package dev.ebb.controller.usage;

import com.google.common.collect.Maps;
import dev.ebb.common.Peers;
import dev.ebb.common.Times;
import dev.ebb.inventory.Container;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Node;
import dev.ebb.inventory.Pod;
import dev.ebb.v1.Consumption;
import dev.ebb.v1.ContainerUsage;
import dev.ebb.v1.GetUsageResponse;
import dev.ebb.v1.Peer;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Sets what is requested against what is used. */
public record UsageReport(Inventory inventory, UsageProfiles profiles) {
    private static final Comparator<UsageProfiles.Key> ORDER =
            Comparator.comparing(UsageProfiles.Key::workload, Peers.ORDER).thenComparing(UsageProfiles.Key::container);

    public GetUsageResponse of(Predicate<Peer> selected, Instant now) {
        Map<UsageProfiles.Key, Consumption.Builder> containers = new TreeMap<>(ORDER);
        Map<String, Consumption.Builder> namespaces = new TreeMap<>();
        Map<String, Consumption.Builder> pools = new TreeMap<>();
        Map<String, String> poolOfNode = Map.copyOf(Maps.transformValues(inventory.liveNodes(), Node::pool));
        for (Pod pod : inventory.runningPods()) {
            for (Container container : selected.test(pod.workload()) ? pod.containers() : List.<Container>of()) {
                UsageProfiles.Latest sample = profiles.latest(pod, container, now);
                add(containers, new UsageProfiles.Key(pod.workload(), container.name()), container, sample);
                add(namespaces, pod.namespace(), container, sample);
                add(pools, poolOfNode.getOrDefault(pod.node(), ""), container, sample);
            }
        }
        Set<Peer> present = inventory.workloads();
        profiles.keys().stream()
                .filter(key -> selected.test(key.workload()) && present.contains(key.workload()))
                .forEach(key -> containers.putIfAbsent(key, Consumption.newBuilder()));

        GetUsageResponse.Builder answer = GetUsageResponse.newBuilder().setAsOf(Times.proto(now));
        containers.forEach((key, sum) -> {
            ContainerUsage.Builder row = ContainerUsage.newBuilder()
                    .setWorkload(key.workload())
                    .setContainer(key.container())
                    .setNow(sum);
            if (profiles.read(key, profile -> history(profile, now)) instanceof ContainerUsage.History history) {
                row.setHistory(history);
            }
            answer.addContainers(row);
        });
        namespaces.forEach(
                (name, sum) -> answer.addNamespacesBuilder().setName(name).setNow(sum));
        pools.forEach((name, sum) -> answer.addNodePoolsBuilder().setName(name).setNow(sum));
        return answer.build();
    }

    private static <K> void add(
            Map<K, Consumption.Builder> sums, K key, Container container, UsageProfiles.@Nullable Latest sample) {
        Consumption.Builder sum = sums.computeIfAbsent(key, _ -> Consumption.newBuilder());
        if (sample == null) {
            sum.setUnmeasured(sum.getUnmeasured() + 1);
            return;
        }
        sum.setMeasured(sum.getMeasured() + 1)
                .setRequestedCpus(
                        plusMillicores(sum.getRequestedCpus(), container.cpu().request()))
                .setUsedCpus(plusMillicores(sum.getUsedCpus(), sample.millicores()));
        if (sample.memoryBytes() >= 0) {
            sum.setRequestedMemoryBytes(
                            sum.getRequestedMemoryBytes() + container.memory().request())
                    .setUsedMemoryBytes(sum.getUsedMemoryBytes() + sample.memoryBytes());
        }
    }

    private static double plusMillicores(double cpus, long millicores) {
        return (Math.round(cpus * 1e3) + millicores) / 1e3;
    }

    private static ContainerUsage.History history(UsageProfile profile, Instant now) {
        ContainerUsage.History.Builder history = ContainerUsage.History.newBuilder()
                .setObserved(Times.proto(profile.observed()))
                .setInUse(Times.proto(profile.inUse()))
                .setCpus(profile.cpu().percentile(95) / 1e3)
                .setCpusInUse(profile.cpu().percentileInUse(95) / 1e3)
                .setCpusStarting(profile.cpu().peakOfStart() / 1e3)
                .setPeakMemoryBytes((double) profile.memory().peak());
        if (profile.kill(now) instanceof UsageProfile.Kill kill) {
            history.setKilled(Times.proto(kill.noticedAt()));
        }
        return history.build();
    }
}
