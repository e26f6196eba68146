package dev.ebb.bench;

import dev.ebb.inventory.Pod;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Filter;
import dev.ebb.v1.GetMapRequest;
import dev.ebb.v1.MapServiceGrpc;
import dev.ebb.wire.Dialer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** {@code NODES SECONDS PORT PID}: loads a {@link BenchedController}, and prints what the second half of that cost it. */
final class ControllerLoad {
    private static final int CHANGING_PERCENT = 5;

    /** A large controller writes its store once in this time. */
    private static final int STRETCH_SECONDS = 15;

    private final SyntheticCluster cluster;
    private final List<Pod> pods;
    private final List<SimulatedAgent> agents;
    private final MapServiceGrpc.MapServiceBlockingStub controller;
    private final long[] connections;
    private final Random random = new Random(1);

    private ControllerLoad(SyntheticCluster cluster, InetSocketAddress address) {
        this.cluster = cluster;
        pods = IntStream.range(0, cluster.pods()).mapToObj(cluster::pod).toList();
        agents = IntStream.range(0, cluster.nodes())
                .mapToObj(node -> new SimulatedAgent(cluster.node(node), Dialer.PLAINTEXT.dial(address)))
                .toList();
        controller = MapServiceGrpc.newBlockingStub(Dialer.PLAINTEXT.dial(address));
        connections = new long[cluster.pods() * SyntheticCluster.CALLS_PER_POD];
    }

    static void main(String[] arguments) throws IOException, InterruptedException {
        var address = new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(arguments[2]));
        new ControllerLoad(new SyntheticCluster(Integer.parseInt(arguments[0])), address)
                .run(
                        Integer.parseInt(arguments[1]),
                        ProcessHandle.of(Long.parseLong(arguments[3])).orElseThrow());
        System.exit(0);
    }

    private void run(int seconds, ProcessHandle process) throws IOException, InterruptedException {
        IntStream.range(0, pods.size()).forEach(pod -> agentOf(pod).vouch(pods.get(pod)));
        IntStream.range(0, connections.length).forEach(this::connect);
        for (int second = 0; second < seconds / 2; second++) {
            Thread.startVirtualThread(this::timeOneMap);
            second();
        }

        List<CompletableFuture<Double>> answers = new ArrayList<>();
        double[] cores = new double[seconds / 2 / STRETCH_SECONDS];
        long writtenAtStart = figure(process, "io", "write_bytes");
        for (int stretch = 0; stretch < cores.length; stretch++) {
            long start = System.nanoTime();
            long cpuAtStart = cpuNanos(process);
            for (int second = 0; second < STRETCH_SECONDS; second++) {
                // At no fixed point of the controller's own second.
                answers.add(CompletableFuture.supplyAsync(
                        this::timeOneMap,
                        CompletableFuture.delayedExecutor(
                                random.nextInt(1000), TimeUnit.MILLISECONDS, Thread::startVirtualThread)));
                second();
            }
            cores[stretch] = (cpuNanos(process) - cpuAtStart) / (double) (System.nanoTime() - start);
        }
        System.out.printf("%d agents, %d pods, %d edges%n", agents.size(), pods.size(), connections.length);
        print("cores", cores);
        print(
                "a namespace's map, ms",
                answers.stream().mapToDouble(CompletableFuture::join).toArray());
        System.out.printf(
                "written: %.1f MB/s%n", (figure(process, "io", "write_bytes") - writtenAtStart) / 1e6 / answers.size());
        checkTotals();
        System.out.printf("resident at most: %d MiB%n", figure(process, "status", "VmHWM") / 1024);
    }

    private static long cpuNanos(ProcessHandle process) {
        return process.info().totalCpuDuration().orElseThrow().toNanos();
    }

    private static long figure(ProcessHandle process, String file, String name) throws IOException {
        return Files.readAllLines(Path.of("/proc", String.valueOf(process.pid()), file)).stream()
                .filter(line -> line.startsWith(name))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                .sum();
    }

    private static void print(String title, double[] all) {
        Arrays.sort(all);
        int last = all.length - 1;
        System.out.printf(
                "%s: median %.2f, 95th percentile %.2f, range %.2f to %.2f, of %d%n",
                title, all[last / 2], all[Math.ceilDiv(last * 95, 100)], all[0], all[last], all.length);
    }

    private SimulatedAgent agentOf(int pod) {
        return agents.get(pod % agents.size());
    }

    /** One more connection on an edge, as both its ends report it. */
    private void connect(int edge) {
        int client = edge / SyntheticCluster.CALLS_PER_POD;
        int server = cluster.callee(client, edge % SyntheticCluster.CALLS_PER_POD);
        long total = ++connections[edge];
        agentOf(client).called(2L * edge + 1, pods.get(client), SyntheticCluster.serviceOf(server), total);
        agentOf(server).served(2L * edge + 2, pods.get(client), pods.get(server), total);
    }

    private void second() throws InterruptedException {
        Instant start = Instant.now();
        random.ints(connections.length * CHANGING_PERCENT / 100, 0, connections.length)
                .forEach(this::connect);
        for (int agent = 0; agent < agents.size(); agent++) {
            agents.get(agent).send();
            Thread.sleep(Duration.between(Instant.now(), start.plusMillis(1000L * (agent + 1) / agents.size())));
        }
    }

    private double timeOneMap() {
        long start = System.nanoTime();
        List<Edge> _ = edgesOf(SyntheticCluster.namespace(0));
        return (System.nanoTime() - start) / 1e6;
    }

    private List<Edge> edgesOf(String namespace) {
        return controller
                .getMap(GetMapRequest.newBuilder()
                        .setFilter(Filter.newBuilder().setNamespace(namespace))
                        .build())
                .getEdgesList();
    }

    private void checkTotals() throws InterruptedException {
        long sent = Arrays.stream(connections).sum();
        long counted = 0;
        for (int attempt = 0; attempt < 5 && counted != sent; attempt++) {
            Thread.sleep(1000);
            counted = IntStream.range(0, cluster.workloads())
                    .mapToObj(SyntheticCluster::namespace)
                    .distinct()
                    .flatMap(namespace -> edgesOf(namespace).stream())
                    .mapToLong(Edge::getConnections)
                    .sum();
        }
        if (counted != sent) {
            throw new IllegalStateException(sent + " connections were reported, and " + counted + " counted");
        }
    }
}
