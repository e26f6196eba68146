package dev.ebb.bench.soak;

import static java.util.stream.Collectors.joining;

import dev.ebb.common.Durations;
import dev.ebb.common.Times;
import dev.ebb.testbed.Testbed;
import dev.ebb.v1.GetIdlenessRequest;
import dev.ebb.v1.GetMapRequest;
import dev.ebb.v1.Idleness;
import dev.ebb.v1.MapServiceGrpc;
import dev.ebb.v1.MapServiceGrpc.MapServiceBlockingStub;
import dev.ebb.v1.WatchRequest;
import dev.ebb.wire.Dialer;
import io.grpc.ManagedChannel;
import io.grpc.StatusRuntimeException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;

/** Churns, and every half minute pauses to check the totals and the timers, and to read the gauges. */
final class Soak {
    /** A fixed number, with time to spare, so that a busy machine gives the daemons as much to hold as a quiet one. */
    private static final int STEPS_PER_SAMPLE = 180;

    private static final Duration SAMPLE_EVERY = Duration.ofSeconds(30);
    private static final Duration TIMEOUT = Duration.ofSeconds(40);
    private static final Duration WINDOW = Duration.ofMinutes(1);
    private static final InetSocketAddress CONTROLLER = new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 7447);

    private final Books books = new Books();
    private final List<Gauge> gauges = new ArrayList<>();
    private int sample;

    private Soak() {}

    static void main(String[] arguments) throws IOException, InterruptedException {
        System.exit(new Soak().run(Duration.ofMinutes(Long.parseLong(arguments[0])), Path.of(arguments[1])) ? 0 : 1);
    }

    private boolean run(Duration length, Path work) throws IOException, InterruptedException {
        String retention = Durations.text(Books.RETENTION);
        try (Testbed testbed = Testbed.create();
                ApiServer api = new ApiServer(work.resolve("pki/kubeconfig"));
                Daemon controller =
                        new Daemon(work, "1g", "controller", "--data=" + work + "/data", "--retention=" + retention);
                Daemon agent = new Daemon(
                        work,
                        "320m",
                        "agent",
                        "--cgroup=" + testbed.cgroup(),
                        "--node=" + ApiServer.NODE,
                        "--controller=127.0.0.1:" + CONTROLLER.getPort())) {
            watch("agent", agent);
            gauges.add(new Gauge("agent kernel entries", 100, agent::kernelEntries));
            watch("controller", controller);
            Churn churn = new Churn(testbed, api, books);
            await(() -> idleness(Churn.UNUSED).hasUnusedSince() ? List.of() : List.of("the agent does not report"));
            System.out.println(
                    "seconds\t" + gauges.stream().map(gauge -> gauge.name).collect(joining("\t")));
            Instant start = Instant.now();
            for (sample = 1; sample <= length.dividedBy(SAMPLE_EVERY); sample++) {
                churnFrom(start.plus(SAMPLE_EVERY.multipliedBy(sample - 1L)), churn);
                await(this::faults);
                System.out.println(start.until(Instant.now()).toSeconds() + "\t"
                        + gauges.stream()
                                .map(gauge -> String.valueOf(gauge.sample()))
                                .collect(joining("\t")));
            }
            await(() -> idleness(Churn.UNUSED).getState() == Idleness.State.IDLE
                    ? List.of()
                    : List.of("a workload that nobody called is not idle"));
            System.out.printf(
                    "%n%d pods, %d edges and %d connections: exact at each of %d checks%n%n",
                    churn.podsStarted(), books.edges(), books.connections(), sample - 1);
        }
        System.out.printf("%-24s %9d %9d %9d %9d %9s%n", "median in quarter", 1, 2, 3, 4, "limit");
        gauges.forEach(gauge -> System.out.println(gauge.summary()));
        return gauges.stream().allMatch(Gauge::isLevel);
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
                    && books.wasCalledAfter(
                            workload, Instant.now().minus(WINDOW).plusSeconds(5))) {
                throw new IllegalStateException(workload + " is in use, and was called idle: " + verdict);
            }
        }
        // A consumer that comes and goes must leave nothing behind either.
        ask(controller -> controller.watch(WatchRequest.getDefaultInstance()).next());
        return books.differences(ask(controller -> controller.getMap(GetMapRequest.getDefaultInstance())));
    }

    private static Idleness idleness(String workload) {
        GetIdlenessRequest.Builder request = GetIdlenessRequest.newBuilder().setIdleAfter(Times.proto(WINDOW));
        request.getFilterBuilder().setWorkload(workload);
        return ask(controller -> controller.getIdleness(request.build())).getWorkloadsList().stream()
                .findFirst()
                .orElse(Idleness.getDefaultInstance());
    }

    private static <T> T ask(Function<MapServiceBlockingStub, T> question) {
        ManagedChannel channel = Dialer.PLAINTEXT.dial(CONTROLLER);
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
