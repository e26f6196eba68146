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

    private final Cluster cluster;
    private final List<Pod> pods;
    private final List<SimulatedAgent> agents;
    private final MapServiceGrpc.MapServiceBlockingStub controller;
    private final long[] connections;
    private final Random random = new Random(1);

    private ControllerLoad(Cluster cluster, InetSocketAddress address) {
        this.cluster = cluster;
        pods = IntStream.range(0, cluster.pods()).mapToObj(cluster::pod).toList();
        agents = IntStream.range(0, cluster.nodes())
                .mapToObj(node -> new SimulatedAgent(cluster.node(node), Dialer.PLAINTEXT.dial(address)))
                .toList();
        controller = MapServiceGrpc.newBlockingStub(Dialer.PLAINTEXT.dial(address));
        connections = new long[cluster.pods() * Cluster.CALLS_PER_POD];
    }

    static void main(String[] arguments) throws IOException, InterruptedException {
        var address = new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(arguments[2]));
        new ControllerLoad(new Cluster(Integer.parseInt(arguments[0])), address)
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

        Instant start = Instant.now();
        Duration cpuAtStart = process.info().totalCpuDuration().orElseThrow();
        List<CompletableFuture<Double>> answers = new ArrayList<>();
        for (int second = seconds / 2; second < seconds; second++) {
            // At no fixed point of the controller's own second.
            answers.add(CompletableFuture.supplyAsync(
                    this::timeOneMap,
                    CompletableFuture.delayedExecutor(
                            random.nextInt(1000), TimeUnit.MILLISECONDS, Thread::startVirtualThread)));
            second();
        }
        double cores = process.info()
                        .totalCpuDuration()
                        .orElseThrow()
                        .minus(cpuAtStart)
                        .toMillis()
                / (double) Duration.between(start, Instant.now()).toMillis();
        double[] millis =
                answers.stream().mapToDouble(CompletableFuture::join).sorted().toArray();
        long peakKib = Files.readAllLines(Path.of("/proc/" + process.pid() + "/status")).stream()
                .filter(line -> line.startsWith("VmHWM"))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                .sum();

        System.out.printf(
                "%d agents, %d pods, %d edges: %.2f cores, %d MiB at most; a namespace's map in %.0f ms (median), %.0f ms (99th percentile), %.0f ms (slowest)%n",
                agents.size(),
                pods.size(),
                connections.length,
                cores,
                peakKib / 1024,
                millis[millis.length / 2],
                millis[millis.length * 99 / 100],
                millis[millis.length - 1]);
        checkTotals();
    }

    private SimulatedAgent agentOf(int pod) {
        return agents.get(pod % agents.size());
    }

    /** One more connection on an edge, as both its ends report it. */
    private void connect(int edge) {
        int client = edge / Cluster.CALLS_PER_POD;
        int server = cluster.callee(client, edge % Cluster.CALLS_PER_POD);
        long total = ++connections[edge];
        agentOf(client).called(2L * edge + 1, pods.get(client), Cluster.serviceOf(server), total);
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
        List<Edge> _ = edgesOf(Cluster.namespace(0));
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
                    .mapToObj(Cluster::namespace)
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
