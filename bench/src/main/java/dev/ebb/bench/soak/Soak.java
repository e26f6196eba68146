package dev.ebb.bench.soak;

import static java.util.stream.Collectors.joining;

import dev.ebb.bench.players.PodPlayer;
import dev.ebb.bench.players.WakerPlayer;
import dev.ebb.common.Durations;
import dev.ebb.common.Times;
import dev.ebb.kube.Installation;
import dev.ebb.testbed.Testbed;
import dev.ebb.v1.GetIdlenessRequest;
import dev.ebb.v1.GetMapRequest;
import dev.ebb.v1.Idleness;
import dev.ebb.v1.MapServiceGrpc;
import dev.ebb.v1.MapServiceGrpc.MapServiceBlockingStub;
import dev.ebb.v1.WatchRequest;
import dev.ebb.wire.Dialer;
import dev.ebb.wire.SecureDialer;
import io.grpc.ManagedChannel;
import io.grpc.StatusRuntimeException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;

/** Churns, and every half minute pauses to check the totals and the timers, and to read the gauges. */
final class Soak {
    /** A fixed number, with time to spare, so that a busy machine gives the daemons as much to hold as a quiet one. */
    private static final int STEPS_PER_SAMPLE = 180;

    private static final Duration SAMPLE_EVERY = Duration.ofSeconds(30);

    /** A busy machine can stall either daemon for minutes. */
    static final Duration TIMEOUT = Duration.ofMinutes(8);

    private static final Duration WINDOW = Duration.ofMinutes(1);
    private static final Installation INSTALLATION = new Installation(Installation.DEFAULT_NAMESPACE);
    private static final InetSocketAddress CONTROLLER = new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 7447);

    private final ExpectedTraffic expected = new ExpectedTraffic();
    private final List<Gauge> gauges = new ArrayList<>();
    private final ApiServer api;
    private final Dialer dialer;
    private int sample;

    private Soak(ApiServer api, String token) {
        this.api = api;
        dialer = new SecureDialer(INSTALLATION.serverName(), this::authorities, () -> token);
    }

    static void main(String[] arguments) throws Exception {
        Path work = Path.of(arguments[1]);
        boolean level;
        try (ApiServer api = new ApiServer(work.resolve("pki/kubeconfig"))) {
            String token = api.install(work.resolve("home/crds.yaml"));
            Files.writeString(work.resolve("pki/token"), token);
            level = new Soak(api, token).run(Duration.ofMinutes(Long.parseLong(arguments[0])), work);
        }
        System.exit(level ? 0 : 1);
    }

    private boolean run(Duration length, Path work) throws Exception {
        try (Testbed testbed = Testbed.create();
                Daemon controller = new Daemon(
                        work,
                        "1g",
                        "controller",
                        "--listen=0.0.0.0:" + CONTROLLER.getPort(),
                        "--data=" + work + "/data",
                        "--retention=" + Durations.text(ExpectedTraffic.RETENTION),
                        "--waker-image=none",
                        "--least-history=20s");
                Daemon agent = new Daemon(
                        work,
                        "320m",
                        "agent",
                        "--cgroup=" + testbed.cgroup(),
                        "--node=" + ApiServer.NODE,
                        "--token-file=" + work + "/pki/token",
                        "--controller=127.0.0.1:" + CONTROLLER.getPort())) {
            watch("agent", agent);
            gauges.add(new Gauge("agent kernel entries", 100, agent::kernelEntries));
            watch("controller", controller);
            Churn churn = new Churn(testbed, api, expected);
            await(() -> idleness(Churn.UNUSED).hasUnusedSince() ? List.of() : List.of("the agent does not report"));
            try (PodPlayer _ = new PodPlayer(
                            api.client,
                            api.requests,
                            new EmptyCgroups(testbed.cgroup()),
                            namespace -> namespace.startsWith(Previews.PREFIX),
                            (_, _) -> {});
                    WakerPlayer wakers = new WakerPlayer(authorities())) {
                soak(length, churn, new Previews(api.requests, wakers));
            }
        }
        System.out.printf("%-24s %9d %9d %9d %9d %9s%n", "median in quarter", 1, 2, 3, 4, "limit");
        gauges.forEach(gauge -> System.out.println(gauge.summary()));
        return gauges.stream().allMatch(Gauge::isLevel);
    }

    private void soak(Duration length, Churn churn, Previews previews) throws ExecutionException, InterruptedException {
        System.out.println(
                "seconds\t" + gauges.stream().map(gauge -> gauge.name).collect(joining("\t")));
        Instant start = Instant.now();
        for (sample = 1; sample <= length.dividedBy(SAMPLE_EVERY); sample++) {
            churnFrom(start.plus(SAMPLE_EVERY.multipliedBy(sample - 1L)), churn);
            await(this::faults);
            previews.check();
            System.out.println(start.until(Instant.now()).toSeconds() + "\t"
                    + gauges.stream()
                            .map(gauge -> String.valueOf(gauge.sample()))
                            .collect(joining("\t")));
        }
        await(() -> idleness(Churn.UNUSED).getState() == Idleness.State.IDLE
                ? List.of()
                : List.of("a workload that nobody called is not idle"));
        System.out.printf(
                "%n%d pods, %d edges and %d connections: exact at each of %d checks%n",
                churn.podsStarted(), expected.edges(), expected.connections(), sample - 1);
        System.out.printf("%s%n%n", previews.finish());
    }

    /** Empty until the controller has published them. */
    private String authorities() {
        try {
            return api.requests.find(INSTALLATION.authoritiesPath()).text("data", "ca.crt");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void watch(String name, Daemon daemon) {
        gauges.add(new Gauge(name + " heap KiB", 256, () -> daemon.heapKib(sample)));
        gauges.add(new Gauge(name + " native KiB", 1_024, daemon::nativeKib));
        gauges.add(new Gauge(name + " descriptors", 2, daemon::descriptors));
    }

    private static void churnFrom(Instant start, Churn churn) throws InterruptedException {
        for (int step = 0; step < STEPS_PER_SAMPLE; step++) {
            Thread.sleep(Instant.now()
                    .until(start.plus(SAMPLE_EVERY.multipliedBy(step).dividedBy(STEPS_PER_SAMPLE))));
            churn.step();
        }
    }

    private List<String> faults() {
        for (String workload : Churn.LASTING) {
            Idleness verdict = idleness(workload);
            // A machine that is busy enough can stall the churn for a whole window.
            if (verdict.getState() == Idleness.State.IDLE
                    && expected.wasCalledAfter(
                            workload, Instant.now().minus(WINDOW).plusSeconds(5))) {
                throw new IllegalStateException(workload + " is in use, and was called idle: " + verdict);
            }
        }
        // A consumer that comes and goes must leave nothing behind either.
        ask(controller -> controller.watch(WatchRequest.getDefaultInstance()).next());
        return expected.differences(ask(controller -> controller.getMap(GetMapRequest.getDefaultInstance())));
    }

    private Idleness idleness(String workload) {
        GetIdlenessRequest.Builder request = GetIdlenessRequest.newBuilder().setIdleAfter(Times.proto(WINDOW));
        request.getFilterBuilder().setNamespace("default").setWorkload(workload);
        return ask(controller -> controller.getIdleness(request.build())).getWorkloadsList().stream()
                .findFirst()
                .orElse(Idleness.getDefaultInstance());
    }

    private <T> T ask(Function<MapServiceBlockingStub, T> question) {
        ManagedChannel channel = dialer.dial(CONTROLLER);
        try {
            return question.apply(MapServiceGrpc.newBlockingStub(channel).withDeadlineAfter(20, TimeUnit.SECONDS));
        } finally {
            channel.shutdownNow();
        }
    }

    private static void await(Supplier<List<String>> faults) throws InterruptedException {
        Instant deadline = Instant.now().plus(TIMEOUT);
        List<String> found;
        do {
            Thread.sleep(Duration.ofMillis(1_300)); // an agent reports each second
            try {
                found = faults.get();
            } catch (StatusRuntimeException e) {
                found = List.of("the controller does not answer: " + e.getMessage());
            }
        } while (!found.isEmpty() && Instant.now().isBefore(deadline));
        if (!found.isEmpty()) {
            throw new IllegalStateException(
                    found.size() + " faults:\n" + found.stream().limit(20).collect(joining("\n")));
        }
    }
}
