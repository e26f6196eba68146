package dev.ebb.operator.sleep.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.api.rule.Phase;
import dev.ebb.api.rule.RuleStatus;
import dev.ebb.common.Durations;
import dev.ebb.common.Times;
import dev.ebb.controller.use.Use;
import dev.ebb.kube.ApiException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random calls, work, deploys, late reports, refusals and crashes, a second at a time. {@code -Debb.seeds} runs more of them. */
class ReconcilerSimulationTest {
    private static final List<String> SERVED = List.of("web", "api", "db");
    private static final Duration WINDOW = Duration.ofSeconds(20);
    private static final Duration LONGEST_PHASE = Duration.ofMinutes(10);
    private static final int SECONDS = 400;

    private final SimulatedNamespace simulation = SimulatedNamespace.shop();
    private final Map<String, Integer> deployed = new HashMap<>();
    private Random random;
    private int calls;
    private int sleeps;

    /** The last use that reached each workload's own pods. */
    private final Map<String, Instant> usedAt = new HashMap<>();

    private Instant troubledUntil = Instant.MIN;
    private Instant awayUntil = Instant.MIN;
    private Instant reportsLagUntil = Instant.MIN;

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("ebb.seeds", 30));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void nothingInUseIsStoppedNoCallIsLostEveryPhaseEndsAndTheReplicasComeBack(int seed) {
        random = new Random(seed * 7919L);
        simulation.idleAfter = "idleAfter: " + Durations.text(WINDOW) + ",";
        simulation.spec += ", suspendCronJobs: true";
        simulation.add("CronJob", "report", 1);
        simulation.scale("db", 1 + random.nextInt(3), "");
        simulation.scalers.put("api", false);
        for (String name : SERVED) {
            App app = simulation.apps.get(name);
            app.start = Duration.ofSeconds(random.nextInt(6));
            if (random.nextInt(4) == 0) {
                simulation.services.put(name, SimulatedNamespace.SERVICE + ", publishNotReadyAddresses: true");
            }
            app.container = random.nextInt(3) == 0 ? "" : app.container;
        }
        simulation.ingress(
                "nginx.org/ingress-controller", SERVED.subList(0, seed % 4).toArray(String[]::new));
        deployed.putAll(simulation.replicas());
        simulation.scaling = this::assertNotInUse;
        simulation.api.faults = new Faults();
        simulation.settle();

        for (int second = 0; second < SECONDS; second++) {
            happen();
            tick();
        }
        troubledUntil = awayUntil = Instant.MIN;
        simulation.waker.reportsLag = false;
        simulation.apps.get("report").pods = 0;
        // A stop that was refused is not tried again for ten minutes.
        simulation.pass("12m");
        assertThat(simulation.status().phase())
                .as("left alone, %s", simulation.status())
                .isEqualTo(Phase.ASLEEP);
        visit();
        simulation.keepAwakeUntil = simulation.now.plusSeconds(3600).toString();
        simulation.pass("1m").pass("1m");

        assertThat(simulation.status().phase()).isEqualTo(Phase.AWAKE);
        assertThat(simulation.replicas()).isEqualTo(deployed);
        assertThat(simulation.scalers).containsEntry("api", false);
        assertThat(simulation.lost).isEmpty();
        assertThat(simulation.delivered).isEqualTo(calls);
        assertThat(simulation.api.made.isEmpty()).as("nothing of Ebb's is left").isTrue();
        assertThat(simulation.api.endpoints.values())
                .allMatch(each -> each.labels("metadata", "labels").isEmpty());
        assertThat(simulation.apps.values()).allMatch(app -> app.annotations.isEmpty());
        assertThat(sleeps).isPositive();
    }

    private void happen() {
        String name = SERVED.get(random.nextInt(SERVED.size()));
        App app = simulation.apps.get(name);
        // Most of what can go wrong does so in a stop.
        switch (random.nextInt(simulation.status().phase() == Phase.STOPPING ? 90 : 240)) {
            case 0, 1, 2 -> visit();
            case 3 -> {
                if (app.pods > 0) {
                    simulation.inContainers.add(Use.past(Use.Kind.CPU, app.peer(), simulation.now, "it computes"));
                    usedAt.put(name, simulation.now);
                }
            }
            case 4 -> simulation.apps.get("report").pods = 1;
            case 5 -> {
                // A Service that does not wait for a probe refuses calls after any deploy, with or without Ebb.
                if (app.container.contains("Probe")
                        && !simulation.services.get(name).contains("publish")) {
                    deployed.put(name, 1 + random.nextInt(4));
                    app.image += random.nextBoolean() ? "1" : "";
                    app.scale(deployed.get(name), "helm", simulation.now);
                }
            }
            case 6 -> simulation.askToSleep();
            case 7, 8, 9 -> troubledUntil = simulation.now.plusSeconds(random.nextInt(20));
            case 10 -> {
                awayUntil = simulation.now.plusSeconds(random.nextInt(15));
                simulation.restart();
            }
            case 11, 12, 13, 14, 15, 16 -> reportsLagUntil = simulation.now.plusSeconds(1 + random.nextInt(3));
            default -> simulation.apps.get("report").pods &= random.nextInt(4) == 0 ? 0 : 1;
        }
    }

    private void visit() {
        String name = SERVED.get(random.nextInt(SERVED.size()));
        int before = simulation.delivered;
        simulation.kubernetes();
        simulation.visit(name, random);
        calls++;
        if (simulation.delivered > before) {
            usedAt.put(name, simulation.now);
        }
    }

    private void tick() {
        simulation.waker.reportsLag = simulation.now.isBefore(reportsLagUntil);
        if (simulation.now.isAfter(awayUntil)) {
            simulation.settle();
        }
        simulation.now = simulation.now.plusSeconds(1);
        simulation.kubernetes();
        RuleStatus status = simulation.status();
        if (status.phase() == Phase.STOPPING || status.phase() == Phase.WAKING) {
            assertThat(status.since().until(simulation.now)).isLessThan(LONGEST_PHASE);
        }
    }

    private void assertNotInUse(App app, int replicas) {
        if (replicas == 0) {
            sleeps++;
            assertThat(simulation.routed.getOrDefault(app.name, List.of()))
                    .as("the pods that %s leads to as it is stopped", app.name)
                    .isEmpty();
            assertThat(simulation.wakers)
                    .flatMap(waker -> waker.held)
                    .as("calls that are held as %s is stopped", app.name)
                    .isEmpty();
            assertThat(simulation.apps.get("report").pods)
                    .as("Jobs that run as %s is stopped", app.name)
                    .isZero();
            assertThat(usedAt.getOrDefault(app.name, Instant.MIN))
                    .as("the last use of %s, which is stopped at %s", app.name, simulation.now)
                    .isBeforeOrEqualTo(Times.later(
                            simulation.now.minus(WINDOW),
                            simulation.status().reason().equals("Requested")
                                    ? simulation.status().since()
                                    : Instant.MIN));
        }
    }

    private final class Faults implements FakeApiServer.Faults {
        private boolean strikes(int oneIn) {
            return simulation.now.isBefore(troubledUntil) && random.nextInt(oneIn) == 0;
        }

        @Override
        public void before(String verb, String path) throws IOException {
            if (strikes(verb.equals("get") ? 30 : 4)) {
                throw new ApiException(List.of(403, 409, 429, 500).get(random.nextInt(4)), "refused");
            }
        }

        /** The write has landed, and its answer is lost, perhaps with the controller. */
        @Override
        public void after() throws IOException {
            if (strikes(5)) {
                if (random.nextBoolean()) {
                    simulation.restart();
                    throw new UncheckedIOException(new IOException("the controller has died"));
                }
                throw new IOException("the connection broke");
            }
        }
    }
}
