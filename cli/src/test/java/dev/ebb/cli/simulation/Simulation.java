package dev.ebb.cli.simulation;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Multiset;
import dev.ebb.api.rule.Phase;
import dev.ebb.api.rule.Rule;
import dev.ebb.kube.Kind;
import dev.ebb.kube.json.Tree;
import dev.ebb.v1.Idleness;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * One schedule: real agents, a real controller with its store, and the real reconcilers of rules and scalers, on a stepped
 * clock. They go through seeded {@link Fault}s and then a calm, and are held against what truly happened.
 */
final class Simulation {
    private static final int FAULTY_SECONDS = 200;
    private static final int LONG_QUIET_SECONDS = 660;

    /** No fault lasts longer. */
    private static final int RECOVERY_SECONDS = 60;

    /** For the last fault to end, the last name to be put right, and a window to pass. */
    private static final int CALM_SECONDS = 150;

    private final Schedule schedule;
    private final Cluster cluster;
    private final ApiConnection api;
    private final Callers callers;
    private final ControllerProcess controller;
    private final List<AgentProcess> agents;
    private final List<Call> calls = new ArrayList<>();
    private final MapChecks mapChecks;
    private final OperatorChecks operatorChecks;

    private Simulation(Schedule schedule, Path directory) {
        this.schedule = schedule;
        cluster = new Cluster(schedule);
        api = new ApiConnection(schedule, cluster.store);
        callers = new Callers(schedule, cluster, this::observe);
        controller = new ControllerProcess(schedule, cluster, callers, api, directory);
        agents = Cluster.NODES.stream()
                .map(name -> new AgentProcess(name, schedule, cluster, controller))
                .toList();
        mapChecks = new MapChecks(schedule, controller, calls);
        operatorChecks = new OperatorChecks(schedule, cluster, callers, api, controller, calls);
    }

    /** Returns how often each thing of note has happened. {@code directory} must be empty. After a failure, {@code history} is given each change to an object. */
    static Multiset<String> run(int seed, Path directory, Consumer<ObjectStore.Change> history) {
        Schedule schedule = new Schedule(seed);
        Simulation simulation = new Simulation(schedule, directory);
        try (ControllerProcess _ = simulation.controller) {
            simulation.run();
            return schedule.counts;
        } catch (AssertionError | RuntimeException e) {
            simulation.cluster.store.log.forEach(history);
            throw new AssertionError(schedule + ": " + e + "\n" + simulation.statuses(), e);
        }
    }

    private void run() {
        pass(3, false);
        controller.flush();

        schedule.calm(false);
        pass(FAULTY_SECONDS / 2, true);
        pass(schedule.has(Fault.LONG_QUIET) ? LONG_QUIET_SECONDS : 0, false);
        pass(FAULTY_SECONDS / 2, true);
        schedule.calm(true);
        Instant calmUntil = schedule.now().plusSeconds(CALM_SECONDS);

        sleepAndWake();
        uninstall();
        pass(
                (int) Math.max(
                        ControllerProcess.WINDOW.toSeconds() * 2,
                        schedule.now().until(calmUntil).toSeconds()),
                false);
        mapChecks.checkTheEnd(cluster.workloads);
    }

    /** Left alone each rule must sleep, and a call or its deletion must bring back what its owner last asked for. */
    private void sleepAndWake() {
        for (int second = 0; second < RECOVERY_SECONDS; second++) {
            pass(1, false);
            Manifests.RULES.forEach(this::endPause);
        }
        await(
                "all rules sleep",
                240,
                () -> Manifests.RULES.stream().allMatch(rule -> cluster.phase(rule) == Phase.ASLEEP));
        for (String rule : Manifests.RULES) {
            List<Workload> members = cluster.workloads.stream()
                    .filter(each -> each.rule.equals(rule))
                    .toList();
            assertThat(members)
                    .as("the members of %s, which is asleep", rule)
                    .allMatch(each -> cluster.replicas(each.name) == 0);
            if (schedule.oneIn(3)) {
                cluster.store.delete(Rule.RESOURCE, rule);
            } else {
                callers.callService(members.getFirst());
            }
        }
        // One may be asleep again by the time that the other is up.
        Set<String> waking = new HashSet<>(Manifests.RULES);
        await("each rule has been awake, with no call held", 60, () -> {
            waking.removeIf(this::hasWoken);
            return waking.isEmpty();
        });
    }

    private boolean hasWoken(String rule) {
        return cluster.phase(rule) == Phase.AWAKE
                && callers.held().noneMatch(call -> call.application().equals(rule));
    }

    /** After a refusal, or several wakes in a row, a rule tries no stop until it is edited. */
    private void endPause(String name) {
        Tree rule = cluster.store.find(Rule.RESOURCE, name);
        if (rule.text("status", "pause", "generation").equals(rule.text("metadata", "generation"))) {
            long generation = (long) rule.number("metadata", "generation") + 1;
            cluster.store.patch(Rule.RESOURCE, name, Map.of("metadata", Map.of("generation", generation)));
        }
    }

    private void uninstall() {
        Manifests.RULES.forEach(rule -> cluster.store.delete(Rule.RESOURCE, rule));
        await(
                "each workload runs, with its replicas",
                120,
                () -> cluster.workloads.stream().allMatch(this::runs));
        cluster.workloads.forEach(workload -> cluster.store.delete(Kind.SCALER.plural, workload.name));
        await("nothing of Ebb's is left", 120, () -> leftBehind().findAny().isEmpty());
        assertThat(cluster.workloads).allMatch(this::runs);
    }

    private boolean runs(Workload workload) {
        List<ActualPod> pods = cluster.pods(workload.name);
        Tree template =
                cluster.store.find(Kind.DEPLOYMENT.plural, workload.name).at("spec", "template");
        return cluster.replicas(workload.name) == workload.replicas
                && pods.size() == workload.replicas
                && pods.stream().allMatch(pod -> pod.ready && pod.template.equals(template));
    }

    private Stream<Tree> leftBehind() {
        return Stream.of(
                        Rule.RESOURCE,
                        Kind.DEPLOYMENT.plural,
                        Kind.SLICE.plural,
                        Kind.NETWORK_POLICY.plural,
                        "endpoints")
                .flatMap(resource -> cluster.store.list(resource).stream())
                .map(object -> object.at("metadata"))
                .filter(metadata -> cluster.workload(metadata.text("name")) == null
                        || !metadata.labels("annotations").isEmpty()
                        || metadata.labels("labels").keySet().stream().anyMatch(key -> key.startsWith("ebb.dev/")));
    }

    private void await(String what, int seconds, BooleanSupplier done) {
        for (int second = 0; !done.getAsBoolean(); second++) {
            if (second == seconds) {
                throw new AssertionError("waited " + seconds + " s until " + what);
            }
            pass(1, false);
        }
    }

    private void pass(int seconds, boolean withCalls) {
        for (int second = 0; second < seconds; second++) {
            schedule.tick();
            api.step();
            cluster.step();
            operatorChecks.step();
            controller.injectFaults();
            if (withCalls) {
                callers.callAtRandom();
            }
            callers.stepWakers();
            for (AgentProcess agent : agents) {
                agent.step();
                if (agent.isDown()) {
                    operatorChecks.noAgentOn(agent.node);
                }
            }
            controller.step();
            controller.idleness().stream()
                    .filter(workload -> workload.getState() == Idleness.State.IDLE)
                    .forEach(mapChecks::checkIdle);
        }
    }

    private void observe(Call call) {
        calls.add(call);
        agents.forEach(agent -> agent.observe(call));
    }

    private String statuses() {
        Stream<String> ebbs = Stream.of(Rule.RESOURCE, Kind.SCALER.plural)
                .flatMap(resource -> cluster.store.list(resource).stream())
                .map(each -> "%s: %s %s: %s"
                        .formatted(
                                each.text("metadata", "name"),
                                each.text("status", "phase"),
                                each.text("status", "reason"),
                                each.text("status", "message")));
        Stream<String> workloads = cluster.workloads.stream()
                .map(each ->
                        "%s has %d of %d replicas".formatted(each.name, cluster.replicas(each.name), each.replicas));
        return Stream.of(
                        Stream.of(controller.toString()),
                        ebbs,
                        workloads,
                        leftBehind()
                                .map(each -> "of Ebb's: " + each.text("name") + " "
                                        + each.labels("annotations").keySet()))
                .flatMap(each -> each)
                .collect(joining("\n"));
    }
}
