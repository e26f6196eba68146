package dev.ebb.bench;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.ebb.common.Counts;
import dev.ebb.controller.apps.ActivityHistory;
import dev.ebb.controller.apps.Applications;
import dev.ebb.controller.cost.PriceList;
import dev.ebb.controller.use.ObservedUse;
import dev.ebb.controller.use.Traffic;
import dev.ebb.inventory.Inventory;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Peer;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/** What grouping and history cost at 500 nodes, with a full week: on one thread, a stepped clock and no map. */
final class ApplicationLoad implements Applications.Source {
    private static final SyntheticCluster CLUSTER = new SyntheticCluster(500);
    private static final int EDGES = CLUSTER.pods() * SyntheticCluster.CALLS_PER_POD;
    private static final int SECONDS = 300;
    private static final int BLOCK_BYTES = 256;

    private final Inventory inventory = Inventory.fixed();
    private final Peer[] clients = new Peer[EDGES];
    private final Peer[] servers = new Peer[EDGES];
    private final List<Peer> workloads;
    private final ListMultimap<Peer, Integer> edgesOf = ArrayListMultimap.create();
    private final Random random = new Random(1);
    private Instant now = Instant.parse("2026-01-05T00:00:00Z");

    private ApplicationLoad() {
        IntStream.range(0, CLUSTER.pods()).mapToObj(CLUSTER::pod).forEach(inventory::put);
        IntStream.range(0, CLUSTER.workloads()).mapToObj(CLUSTER::service).forEach(inventory::put);
        workloads = List.copyOf(inventory.workloads());
        // As in the map, a peer is one object, but not the one that the timers have.
        int replicas = CLUSTER.pods() / CLUSTER.workloads();
        List<Peer> peers = IntStream.range(0, CLUSTER.workloads())
                .mapToObj(workload -> CLUSTER.pod(workload * replicas).workload())
                .toList();
        for (int edge = 0; edge < EDGES; edge++) {
            int pod = edge / SyntheticCluster.CALLS_PER_POD;
            clients[edge] = peers.get(pod / replicas);
            servers[edge] = peers.get(CLUSTER.callee(pod, edge % SyntheticCluster.CALLS_PER_POD) / replicas);
            edgesOf.put(servers[edge], edge);
        }
    }

    static void main() {
        new ApplicationLoad().run();
    }

    @Override
    public void workloads(List<ActivityHistory.Coverage> covered, List<Peer> doubted) {
        workloads.forEach(workload -> covered.add(new ActivityHistory.Coverage(workload, Instant.EPOCH, now)));
    }

    @Override
    public void uses(BiConsumer<Peer, Peer> each) {
        for (int edge = 0; edge < EDGES; edge++) {
            each.accept(clients[edge], servers[edge]);
        }
    }

    /** Each workload's edges, as if from the map. */
    @Override
    public ObservedUse usage(Set<Peer> members) {
        return new ObservedUse(
                members.stream()
                        .flatMap(member -> edgesOf.get(member).stream())
                        .map(edge -> new Traffic(
                                clients[edge],
                                servers[edge],
                                8080,
                                Edge.Class.USE,
                                now,
                                null,
                                "",
                                false,
                                Counts.ZERO,
                                null))
                        .toList(),
                List.of(),
                Map.of(),
                Map.of());
    }

    private void run() {
        long empty = liveBytes();
        Applications applications = new Applications(inventory, () -> now, Applications.WEEK, this);
        byte[] block = new byte[BLOCK_BYTES];
        for (Peer workload : workloads) {
            for (int number : ActivityHistory.blocksAt(now)) {
                random.nextBytes(block);
                applications.history().restore(new ActivityHistory.Block(workload, number), block);
            }
        }
        load(applications); // for the compiler
        System.out.printf("cores: %.3f%n", cpuSeconds(() -> load(applications)) / SECONDS);
        System.out.printf("heap: %d MiB%n", (liveBytes() - empty) >> 20);
        var prices = PriceList.NONE;
        System.out.printf(
                "all recommendations: %.2f s%n",
                cpuSeconds(() -> applications.recommend(_ -> true, prices, List.of())));
        System.out.printf(
                "all timelines of a week: %.2f s%n", cpuSeconds(() -> applications.activity(_ -> true, 168, 60)));
    }

    /** Both sides of 5% of the edges each second, and a page that asks for one namespace's applications. */
    private void load(Applications applications) {

        for (int second = 0; second < SECONDS; second++) {
            now = now.plusSeconds(1);
            for (int posting = 0; posting < EDGES / 10; posting++) {
                int edge = random.nextInt(EDGES);
                applications.history().use(clients[edge], servers[edge], 8080, posting % 2 == 0, false, now);
            }
            applications.step();
            var _ = applications.list(
                    workload -> workload.getNamespace().equals(SyntheticCluster.namespace(0)), Duration.ofMinutes(15));
        }
    }

    private static double cpuSeconds(Runnable work) {
        long start = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
        work.run();
        return (ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - start) / 1e9;
    }

    private static long liveBytes() {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}
