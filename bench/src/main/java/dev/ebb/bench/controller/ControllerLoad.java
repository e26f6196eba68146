package dev.ebb.bench.controller;

import dev.ebb.bench.SyntheticCluster;
import dev.ebb.common.Times;
import dev.ebb.inventory.Pod;
import dev.ebb.kube.ApiClient;
import dev.ebb.kube.ApiPaths;
import dev.ebb.kube.ApiTransport;
import dev.ebb.kube.Installation;
import dev.ebb.kube.Kind;
import dev.ebb.kube.KubeClients;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Filter;
import dev.ebb.v1.GetIdlenessRequest;
import dev.ebb.v1.GetMapRequest;
import dev.ebb.v1.Idleness;
import dev.ebb.v1.MapServiceGrpc;
import dev.ebb.wire.SecureDialer;
import io.grpc.ManagedChannel;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthGrpc;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * {@code NODES SECONDS PID PERCENT...}: loads the controller of a cluster of {@link SyntheticObjects} until all agents are in and all rules reconciled. Then, with
 * each of these shares of the edges changing each second, it goes on for so long, and prints what the second half of that time cost it.
 */
final class ControllerLoad {
    private static final int SAMPLE_SECONDS = 15;

    private static final int MAX_STARTING_SECONDS = 900;

    private static final Installation INSTALLATION = new Installation(Installation.DEFAULT_NAMESPACE);

    /** A large controller writes its store once in this time. */
    private static final int STRETCH_SECONDS = 15;

    private final SyntheticCluster cluster;
    private final List<Pod> pods;
    private final List<SimulatedAgent> agents;
    private final MapServiceGrpc.MapServiceBlockingStub controller;
    private final long[] connections;
    private final Random random = new Random(1);

    private final ApiClient api;
    private final String authorities;
    private int second;
    private int changingPercent;

    private ControllerLoad(SyntheticCluster cluster, ApiClient api) throws IOException {
        this.cluster = cluster;
        this.api = api;
        authorities = api.get(INSTALLATION.authoritiesPath()).text("data", "ca.crt");
        pods = IntStream.range(0, cluster.pods()).mapToObj(cluster::pod).toList();
        agents = pods.subList(0, cluster.nodes()).parallelStream()
                .map(pod -> new SimulatedAgent(pod.node(), dialAs(pod)))
                .toList();
        controller = MapServiceGrpc.newBlockingStub(dialAs(pods.getFirst()));
        connections = new long[cluster.pods() * SyntheticCluster.CALLS_PER_POD];
    }

    static void main(String[] arguments) throws IOException, InterruptedException {
        ApiClient api = new ApiTransport(KubeClients.client(null), Duration.ofMinutes(1));
        new ControllerLoad(new SyntheticCluster(Integer.parseInt(arguments[0])), api)
                .run(
                        Integer.parseInt(arguments[1]),
                        ProcessHandle.of(Long.parseLong(arguments[2])).orElseThrow(),
                        Arrays.stream(arguments).skip(3).map(Integer::valueOf).toList());
        System.exit(0);
    }

    /** With a token that is bound to this pod, and so to its node. */
    private ManagedChannel dialAs(Pod pod) {
        String token = tokenOf(pod);
        ManagedChannel channel =
                new SecureDialer(INSTALLATION.serverName(), () -> authorities, () -> token).dial("127.0.0.1", 7447);
        // Few handshakes at a time, as this process has the work of all agents.
        var _ = HealthGrpc.newBlockingStub(channel).withWaitForReady().check(HealthCheckRequest.getDefaultInstance());
        return channel;
    }

    private String tokenOf(Pod pod) {
        Map<String, Object> spec = Map.of(
                "audiences",
                List.of(Installation.AUDIENCE),
                "boundObjectRef",
                Map.of("apiVersion", "v1", "kind", "Pod", "name", pod.name()));
        try {
            return api.post(
                            ApiPaths.core(pod.namespace(), "serviceaccounts", "default") + "/token",
                            Map.of("spec", spec))
                    .text("status", "token");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A real cluster is never still: ten pods come and ten go each second. */
    private void rollOut() {
        SyntheticObjects objects = new SyntheticObjects(cluster);
        AtomicInteger step = new AtomicInteger();
        var _ = Executors.newSingleThreadScheduledExecutor(
                        Thread.ofPlatform().daemon().factory())
                .scheduleAtFixedRate(() -> objects.rollOut(step.getAndIncrement()), 0, 100, TimeUnit.MILLISECONDS);
    }

    private void run(int seconds, ProcessHandle process, List<Integer> percents)
            throws IOException, InterruptedException {
        IntStream.range(0, pods.size()).forEach(pod -> agentOf(pod).vouch(pods.get(pod)));
        IntStream.range(0, connections.length).forEach(this::connect);
        System.out.printf("%d agents, %d pods, %d edges%n", agents.size(), pods.size(), connections.length);
        rollOut();
        changingPercent = percents.getFirst();
        join();
        awaitRules();
        for (int percent : percents) {
            changingPercent = percent;
            System.out.printf("with %d%% of the edges changing each second:%n", percent);
            measure(seconds, process);
        }
        checkTotals();
        checkRules();
        checkStreams();
    }

    private void measure(int seconds, ProcessHandle process) throws IOException, InterruptedException {
        for (int each = 0; each < seconds / 2; each++) {
            Thread.startVirtualThread(this::timeOneMap);
            second();
        }

        List<CompletableFuture<Double>> answers = new ArrayList<>();
        List<CompletableFuture<Double>> unknown = new ArrayList<>();
        double[] cores = new double[seconds / 2 / STRETCH_SECONDS];
        double[] resident = new double[cores.length];
        long began = System.nanoTime();
        long writtenAtStart = figure(process, "io", "write_bytes");
        for (int stretch = 0; stretch < cores.length; stretch++) {
            long start = System.nanoTime();
            long cpuAtStart = cpuNanos(process);
            for (int each = 0; each < STRETCH_SECONDS; each++) {
                answers.add(withinASecond(this::timeOneMap));
                if (each % 3 == 0) {
                    unknown.add(withinASecond(this::countUnknown));
                }
                second();
            }
            cores[stretch] = (cpuNanos(process) - cpuAtStart) / (double) (System.nanoTime() - start);
            resident[stretch] = figure(process, "status", "VmRSS") / 1024.0;
        }
        double took = (System.nanoTime() - began) / 1e9;
        System.out.printf("%d rounds of reports took %.0f s%n", answers.size(), took);
        print("cores", cores);
        print("resident, MiB", resident);
        print("a namespace's map, ms", joined(answers));
        print("a namespace's workloads that are UNKNOWN", joined(unknown));
        System.out.printf("written: %.1f MB/s%n", (figure(process, "io", "write_bytes") - writtenAtStart) / 1e6 / took);
        System.out.printf("resident at most: %d MiB%n", figure(process, "status", "VmHWM") / 1024);
    }

    /** Last, so that a run in which the controller fell behind still gives its figures. */
    private void checkStreams() {
        int aborted = agents.stream().mapToInt(SimulatedAgent::aborted).sum();
        if (aborted > 0) {
            throw new IllegalStateException("the controller ended " + aborted + " streams for want of a report");
        }
    }

    /** All agents connect at once, as when a controller has started. */
    private void join() throws InterruptedException {
        Instant start = Instant.now();
        while (!agents.stream().allMatch(SimulatedAgent::isAnswered)) {
            if (second == MAX_STARTING_SECONDS) {
                throw new IllegalStateException("not all agents got in");
            }
            if (second % 30 == 29) {
                System.out.println(
                        agents.stream().filter(SimulatedAgent::isAnswered).count() + " agents are in");
            }
            second();
        }
        System.out.printf(
                "all agents were in after %d s%n", start.until(Instant.now()).toSeconds());
    }

    /** The first pass over every rule is part of a controller's start. */
    private void awaitRules() throws IOException, InterruptedException {
        while (rulesByPhase().containsKey("")) {
            if (second >= MAX_STARTING_SECONDS) {
                throw new IllegalStateException("not all rules were reconciled");
            }
            for (int each = 0; each < STRETCH_SECONDS; each++) {
                second();
            }
        }
        System.out.printf("all rules were reconciled within %d rounds of reports%n", second);
    }

    private Map<String, Long> rulesByPhase() throws IOException {
        return api.get(Kind.RULE.path("", ""))
                .each("items")
                .collect(Collectors.groupingBy(rule -> rule.text("status", "phase"), Collectors.counting()));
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
        random.ints(connections.length * changingPercent / 100, 0, connections.length)
                .forEach(this::connect);
        for (int agent = 0; agent < agents.size(); agent++) {
            if (agents.get(agent).isAnswered() && agent % SAMPLE_SECONDS == second % SAMPLE_SECONDS) {
                for (int pod = agent; pod < pods.size(); pod += agents.size()) {
                    agents.get(agent)
                            .sampled(
                                    pods.get(pod),
                                    5 + random.nextInt(40),
                                    (100L + random.nextInt(50)) << 20,
                                    SAMPLE_SECONDS);
                }
            }
            agents.get(agent).send();
            Thread.sleep(Duration.between(Instant.now(), start.plusMillis(1000L * (agent + 1) / agents.size())));
        }
        second++;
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

    /** How many workloads of one namespace are UNKNOWN. Its pods are on many nodes. */
    private double countUnknown() {
        return controller
                .getIdleness(GetIdlenessRequest.newBuilder()
                        .setFilter(Filter.newBuilder().setNamespace(SyntheticCluster.namespace(0)))
                        .setIdleAfter(Times.proto(Duration.ofMillis(1)))
                        .build())
                .getWorkloadsList()
                .stream()
                .filter(each -> each.getState() == Idleness.State.UNKNOWN)
                .count();
    }

    /** At no fixed point of the controller's own second. */
    private CompletableFuture<Double> withinASecond(Supplier<Double> question) {
        return CompletableFuture.supplyAsync(
                question,
                CompletableFuture.delayedExecutor(
                        random.nextInt(1000), TimeUnit.MILLISECONDS, Thread::startVirtualThread));
    }

    private static double[] joined(List<CompletableFuture<Double>> answers) {
        return answers.stream().mapToDouble(CompletableFuture::join).toArray();
    }

    /** Each rule must have been reconciled, and have found its namespace in use. */
    private void checkRules() throws IOException {
        Map<String, Long> states = rulesByPhase();
        if (!states.keySet().equals(Set.of("Awake"))) {
            throw new IllegalStateException("the rules are " + states);
        }
        System.out.println("rules: " + states);
    }

    private void checkTotals() throws InterruptedException {
        long sent = Arrays.stream(connections).sum();
        long counted = 0;
        for (int attempt = 0; attempt < 5 && counted != sent; attempt++) {
            Thread.sleep(1000);
            counted = cluster.namespaces().stream()
                    .flatMap(namespace -> edgesOf(namespace).stream())
                    .mapToLong(Edge::getConnections)
                    .sum();
        }
        agents.forEach(SimulatedAgent::requireOpen);
        if (counted != sent) {
            throw new IllegalStateException(sent + " connections were reported, and " + counted + " counted");
        }
    }
}
