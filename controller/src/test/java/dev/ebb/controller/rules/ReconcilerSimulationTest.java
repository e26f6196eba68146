package dev.ebb.controller.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.controller.use.Use;
import dev.ebb.inventory.kube.Refusal;
import dev.ebb.wire.Durations;
import dev.ebb.wire.Times;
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

/** Random calls, work, deploys, refusals and crashes, a second at a time. {@code -Debb.seeds} runs more of them. */
class ReconcilerSimulationTest {
    private static final List<String> SERVED = List.of("web", "api", "db");
    private static final Duration WINDOW = Duration.ofSeconds(20);
    private static final Duration LONGEST_PHASE = Duration.ofMinutes(10);
    private static final int SECONDS = 400;

    private final Stage stage = Stage.shop();
    private final Map<String, Integer> deployed = new HashMap<>();
    private Random random;
    private int calls;
    private int sleeps;

    /** The last use that reached each workload's own pods. */
    private final Map<String, Instant> usedAt = new HashMap<>();

    private Instant troubledUntil = Instant.MIN;
    private Instant awayUntil = Instant.MIN;

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("ebb.seeds", 30));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void nothingInUseIsStoppedNoCallIsLostEveryPhaseEndsAndTheReplicasComeBack(int seed) {
        random = new Random(seed * 7919L);
        stage.idleAfter = "idleAfter: " + Durations.text(WINDOW) + ",";
        stage.spec += ", suspendCronJobs: true";
        stage.add("CronJob", "report", 1);
        stage.scale("db", 1 + random.nextInt(3), "");
        stage.scalers.put("api", false);
        for (String name : SERVED) {
            App app = stage.apps.get(name);
            app.start = Duration.ofSeconds(random.nextInt(6));
            if (random.nextInt(4) == 0) {
                stage.services.put(name, Stage.SERVICE + ", publishNotReadyAddresses: true");
            }
            app.container = random.nextInt(3) == 0 ? "" : app.container;
        }
        deployed.putAll(stage.replicas());
        stage.scaling = this::assertNotInUse;
        stage.api.faults = new Faults();
        stage.settle();

        for (int second = 0; second < SECONDS; second++) {
            happen();
            tick();
        }
        troubledUntil = awayUntil = Instant.MIN;
        stage.apps.get("report").pods = 0;
        // A stop that was refused is not tried again for ten minutes.
        stage.pass("12m");
        assertThat(stage.status().phase()).as("left alone, %s", stage.status()).isEqualTo(Phase.ASLEEP);
        visit();
        stage.keepAwakeUntil = stage.now.plusSeconds(3600).toString();
        stage.pass("1m").pass("1m");

        assertThat(stage.status().phase()).isEqualTo(Phase.AWAKE);
        assertThat(stage.replicas()).isEqualTo(deployed);
        assertThat(stage.scalers).containsEntry("api", false);
        assertThat(stage.lost).isEmpty();
        assertThat(stage.delivered).isEqualTo(calls);
        assertThat(stage.api.made.isEmpty()).as("nothing of Ebb's is left").isTrue();
        assertThat(stage.apps.values()).allMatch(app -> app.annotations.isEmpty());
        assertThat(sleeps).isPositive();
    }

    private void happen() {
        String name = SERVED.get(random.nextInt(SERVED.size()));
        App app = stage.apps.get(name);
        // Most of what can go wrong does so in a stop.
        switch (random.nextInt(stage.status().phase() == Phase.STOPPING ? 90 : 240)) {
            case 0, 1, 2 -> visit();
            case 3 -> {
                if (app.pods > 0) {
                    stage.inContainers.add(Use.past(Use.Kind.CPU, app.peer(), stage.now, "it computes"));
                    usedAt.put(name, stage.now);
                }
            }
            case 4 -> stage.apps.get("report").pods = 1;
            case 5 -> {
                // A Service that does not wait for a probe refuses calls after any deploy, with or without Ebb.
                if (app.container.contains("Probe") && !stage.services.get(name).contains("publish")) {
                    deployed.put(name, 1 + random.nextInt(4));
                    app.image += random.nextBoolean() ? "1" : "";
                    app.scale(deployed.get(name), "helm", stage.now);
                }
            }
            case 6 -> stage.askToSleep();
            case 7, 8, 9 -> troubledUntil = stage.now.plusSeconds(random.nextInt(20));
            case 10 -> {
                awayUntil = stage.now.plusSeconds(random.nextInt(15));
                stage.restart();
            }
            default -> stage.apps.get("report").pods &= random.nextInt(4) == 0 ? 0 : 1;
        }
    }

    private void visit() {
        String name = SERVED.get(random.nextInt(SERVED.size()));
        int before = stage.delivered;
        stage.kubernetes();
        stage.visit(name, random);
        calls++;
        if (stage.delivered > before) {
            usedAt.put(name, stage.now);
        }
    }

    private void tick() {
        if (stage.now.isAfter(awayUntil)) {
            stage.settle();
        }
        stage.now = stage.now.plusSeconds(1);
        stage.kubernetes();
        Status status = stage.status();
        if (status.phase() == Phase.STOPPING || status.phase() == Phase.WAKING) {
            assertThat(status.since().until(stage.now)).isLessThan(LONGEST_PHASE);
        }
    }

    private void assertNotInUse(App app, int replicas) {
        if (replicas == 0) {
            sleeps++;
            assertThat(stage.routed.getOrDefault(app.name, List.of()))
                    .as("the pods that %s leads to as it is stopped", app.name)
                    .isEmpty();
            assertThat(stage.waker.held)
                    .as("calls that are held as %s is stopped", app.name)
                    .isEmpty();
            assertThat(stage.apps.get("report").pods)
                    .as("Jobs that run as %s is stopped", app.name)
                    .isZero();
            assertThat(usedAt.getOrDefault(app.name, Instant.MIN))
                    .as("the last use of %s, which is stopped at %s", app.name, stage.now)
                    .isBeforeOrEqualTo(Times.later(
                            stage.now.minus(WINDOW),
                            stage.status().reason().equals("Requested")
                                    ? stage.status().since()
                                    : Instant.MIN));
        }
    }

    private final class Faults implements FakeApiServer.Faults {
        private boolean strikes(int oneIn) {
            return stage.now.isBefore(troubledUntil) && random.nextInt(oneIn) == 0;
        }

        @Override
        public void before(String verb, String path) throws IOException {
            if (strikes(verb.equals("get") ? 30 : 4)) {
                throw new Refusal(List.of(403, 409, 429, 500).get(random.nextInt(4)), "refused");
            }
        }

        /** The write has landed, and its answer is lost, perhaps with the controller. */
        @Override
        public void after() throws IOException {
            if (strikes(5)) {
                if (random.nextBoolean()) {
                    stage.restart();
                    throw new UncheckedIOException(new IOException("the controller has died"));
                }
                throw new IOException("the connection broke");
            }
        }
    }
}
