package dev.ebb.controller.cost;

import dev.ebb.api.rule.Savings;
import dev.ebb.common.Peers;
import dev.ebb.common.ResourceRequests;
import dev.ebb.common.Times;
import dev.ebb.controller.nodes.StoppedPods;
import dev.ebb.controller.totals.Amounts;
import dev.ebb.controller.usage.UsageProfile;
import dev.ebb.controller.usage.UsageProfiles;
import dev.ebb.inventory.Container;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Pod;
import dev.ebb.v1.Consumption;
import dev.ebb.v1.ContainerUsage;
import dev.ebb.v1.GetUsageResponse;
import dev.ebb.v1.Peer;
import dev.ebb.v1.Reservation;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Sets what is requested against what is used. */
public record UsageReport(Inventory inventory, UsageProfiles profiles, List<StoppedPods> asleep, PoolPrices prices) {
    private static final Comparator<UsageProfiles.Key> ORDER =
            Comparator.comparing(UsageProfiles.Key::workload, Peers.ORDER).thenComparing(UsageProfiles.Key::container);

    public GetUsageResponse.Builder of(Predicate<Peer> selected, Instant now) {
        Map<UsageProfiles.Key, Consumption.Builder> containers = new TreeMap<>(ORDER);
        Map<Peer, Consumption.Builder> workloads = new HashMap<>();
        Map<String, Consumption.Builder> namespaces = new HashMap<>();
        Map<String, Consumption.Builder> pools = new HashMap<>();
        for (Pod pod : inventory.runningPods()) {
            for (Container container : selected.test(pod.workload()) ? pod.containers() : List.<Container>of()) {
                UsageProfiles.Latest sample = profiles.latest(pod, container, now);
                add(containers, new UsageProfiles.Key(pod.workload(), container.name()), container, sample);
                add(workloads, pod.workload(), container, sample);
                add(namespaces, pod.namespace(), container, sample);
                add(pools, inventory.poolOf(pod.node()), container, sample);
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
        List<Share> shares = shares(selected, containers.keySet(), now);
        reserved(shares, share -> share.workload().getNamespace(), Comparator.<String>naturalOrder())
                .forEach((name, sum) -> answer.addNamespacesBuilder()
                        .setName(name)
                        .setNow(sum(namespaces, name))
                        .setReserved(sum));
        reserved(shares, Share::pool, Comparator.<String>naturalOrder())
                .forEach((name, sum) -> answer.addNodePoolsBuilder()
                        .setName(name)
                        .setNow(sum(pools, name))
                        .setReserved(sum));
        reserved(shares, Share::workload, Peers.ORDER).entrySet().stream()
                .sorted(Comparator.comparingDouble(each -> -each.getValue().getRank()))
                .forEach(each -> answer.addWorkloadsBuilder()
                        .setWorkload(each.getKey())
                        .setNow(sum(workloads, each.getKey()))
                        .setReserved(each.getValue()));
        return answer;
    }

    private static <K> Consumption.Builder sum(Map<K, Consumption.Builder> sums, K key) {
        return sums.getOrDefault(key, Consumption.newBuilder());
    }

    /** A pod, or all the pods of a workload that sleeps. */
    private record Share(
            Peer workload, String pool, int running, int pending, int sleeping, Amounts requested, Amounts unused) {}

    private List<Share> shares(Predicate<Peer> selected, Set<UsageProfiles.Key> containers, Instant now) {
        Map<Peer, Amounts> usedByOnePod = new HashMap<>();
        for (UsageProfiles.Key key : containers) {
            if (profiles.read(key, UsageReport::usual) instanceof Amounts used) {
                usedByOnePod.merge(key.workload(), used, Amounts::plus);
            }
        }
        List<Share> shares = new ArrayList<>();
        Set<Peer> stopped = new HashSet<>();
        for (StoppedPods each : asleep) {
            Amounts requested =
                    Amounts.of(each.footprint().requests(), each.footprint().gpus());
            Amounts used =
                    usedByOnePod.getOrDefault(each.workload(), Amounts.NONE).times(each.pods());
            shares.add(new Share(
                    each.workload(), each.footprint().pool(), 0, 0, each.pods(), requested, unused(requested, used)));
            stopped.add(each.workload());
        }
        for (Pod pod : inventory.podsSince(now)) {
            if (!pod.life().ended() && !stopped.contains(pod.workload())) {
                Amounts requested = Amounts.of(pod.requests(), pod.placement().gpus());
                int running = pod.running() ? 1 : 0;
                Amounts unused = unused(requested, usedByOnePod.getOrDefault(pod.workload(), Amounts.NONE));
                shares.add(new Share(
                        pod.workload(), inventory.poolOf(pod.node()), running, 1 - running, 0, requested, unused));
            }
        }
        return shares.stream().filter(share -> selected.test(share.workload)).toList();
    }

    private static Amounts usual(UsageProfile profile) {
        return Amounts.of(
                new ResourceRequests(profile.cpu().percentile(95) / 1e3, (double)
                        profile.memory().peak()),
                0);
    }

    /** The use of a GPU is not known. */
    private static Amounts unused(Amounts requested, Amounts used) {
        return new Amounts(
                0, Math.max(0, requested.cpu() - used.cpu()), Math.max(0, requested.memory() - used.memory()), 0, 0);
    }

    private <K> Map<K, Reservation.Builder> reserved(
            List<Share> shares, Function<Share, K> group, Comparator<K> order) {
        Map<K, Reservation.Builder> sums = new TreeMap<>(order);
        for (Share share : shares) {
            Reservation.Builder sum = sums.computeIfAbsent(group.apply(share), _ -> Reservation.newBuilder());
            PriceList list = prices.in(share.pool);
            sum.setRunningPods(sum.getRunningPods() + share.running)
                    .setPendingPods(sum.getPendingPods() + share.pending)
                    .setSleepingPods(sum.getSleepingPods() + share.sleeping)
                    .setCpus(Savings.round(sum.getCpus() + share.requested.cpu()))
                    .setMemoryBytes(sum.getMemoryBytes() + share.requested.memory() * Amounts.GIB)
                    .setUnusedCpus(Savings.round(sum.getUnusedCpus() + share.unused.cpu()))
                    .setUnusedMemoryBytes(sum.getUnusedMemoryBytes() + share.unused.memory() * Amounts.GIB)
                    .setRank(sum.getRank()
                            + share.unused.at(prices.overall().isEmpty() ? Amounts.WEIGHTS : list.prices()));
            if (!list.isEmpty()) {
                sum.setHourlyCost(sum.getHourlyCost() + share.requested.at(list.prices()))
                        .setUnusedHourlyCost(sum.getUnusedHourlyCost() + share.unused.at(list.prices()));
            }
        }
        return sums;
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
