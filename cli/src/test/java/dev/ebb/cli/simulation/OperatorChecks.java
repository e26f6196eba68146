package dev.ebb.cli.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.api.rule.Phase;
import dev.ebb.api.rule.Rule;
import dev.ebb.kube.Kind;
import dev.ebb.kube.json.Tree;
import dev.ebb.kube.resources.ContainerResources;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Holds each write of the reconcilers against what has truly happened. */
final class OperatorChecks {
    /** How long a write that lands late may cost calls: until a kubelet or a lagging watch has had its turn. */
    private static final Duration LATE_WRITE_HEALS = Duration.ofSeconds(60);

    private final Schedule schedule;
    private final Cluster cluster;
    private final Callers callers;
    private final ApiConnection api;
    private final ControllerProcess controller;
    private final List<Call> calls;

    /** By rule: when a pod of it listened on a node with no agent. */
    private final Map<String, NavigableMap<Instant, ActualPod>> unobserved = new HashMap<>();

    /** By rule: from when on the window of its latest stop must be free of use. */
    private final Map<String, Instant> idleFrom = new HashMap<>();

    /** The workloads that Ebb has taken out of their Services, and that have not been back since. */
    private final Set<String> takenOut = new HashSet<>();

    /** The workloads that have had a pod run out of memory, and their template put right since. */
    private final Set<String> undone = new HashSet<>();

    private int checkedTo;
    private final Set<String> starved = new HashSet<>();

    OperatorChecks(
            Schedule schedule,
            Cluster cluster,
            Callers callers,
            ApiConnection api,
            ControllerProcess controller,
            List<Call> calls) {
        this.schedule = schedule;
        this.cluster = cluster;
        this.callers = callers;
        this.api = api;
        this.controller = controller;
        this.calls = calls;
        api.observer = this::check;
        callers.unanswered = this::unanswered;
        Manifests.RULES.forEach(rule -> unobserved.put(rule, new TreeMap<>()));
    }

    void noAgentOn(String node) {
        for (ActualPod pod : cluster.running()) {
            if (pod.node.equals(node) && pod.ready && !rule(pod).isEmpty()) {
                unobserved.get(rule(pod)).put(schedule.now(), pod);
            }
        }
    }

    private String rule(ActualPod pod) {
        return cluster.workload(pod.workload) instanceof Workload workload ? workload.rule : "";
    }

    /** Comes after the cluster's step. */
    void step() {
        takenOut.removeIf(name -> !cluster.routed(name).isEmpty());
        for (; checkedTo < cluster.store.log.size(); checkedTo++) {
            ObjectStore.Change change = cluster.store.log.get(checkedTo);
            if (change.resource().equals(Kind.DEPLOYMENT.plural)
                    && cluster.workload(change.object().text("metadata", "name")) instanceof Workload workload) {
                followTemplate(workload, ActualPod.container(change.object().at("spec", "template")));
            }
        }
    }

    /** A cut that has made a pod crash is undone, and not made again. */
    private void followTemplate(Workload workload, Tree container) {
        if (!workload.startsWith(container)) {
            assertThat(undone)
                    .as("the workloads whose cut was undone, as %s is cut", workload.name)
                    .doesNotContain(workload.name);
            if (cluster.pods(workload.name).stream().anyMatch(pod -> pod.listensFrom.equals(Instant.MAX))) {
                starved.add(workload.name);
            }
        } else if (starved.remove(workload.name)) {
            undone.add(workload.name);
            schedule.count("cuts undone");
        }
    }

    private void unanswered(Workload workload) {
        if (takenOut.contains(workload.name)
                && schedule.isDue(api.landedLateAt().plus(LATE_WRITE_HEALS))) {
            throw new AssertionError(
                    "a call to " + workload.name + " is lost, as Ebb has taken its pods out and no waker answers");
        }
    }

    private void check(ApiConnection.Request request) {
        ApiConnection.Target target = request.target();
        Tree body = request.body();
        if (target.resource().equals(Rule.RESOURCE)) {
            if (body.text("status", "phase").equals(Phase.STOPPING.text())
                    && cluster.phase(target.name()) == Phase.AWAKE) {
                checkStopBegins(target.name());
            }
        } else if (target.subresource().equals("scale")) {
            // One that rests on an old reading will be refused.
            Tree version = cluster.store.find(target.resource(), target.name()).at("metadata", "resourceVersion");
            if (body.number("spec", "replicas") == 0
                    && body.at("metadata", "resourceVersion").equals(version)) {
                checkScaleDown(cluster.workload(target.name()));
            }
        } else if (target.resource().equals(Kind.POD.plural)
                && target.subresource().equals("status")) {
            takenOut.add(cluster.pod(target.name()).workload);
        } else if (target.subresource().equals("resize")) {
            checkSizes(cluster.pod(target.name()).workload, ActualPod.container(body), "resizes in place");
        } else if (body.value() instanceof List<?> steps) {
            Tree resources = new Tree(steps.getLast()).at("value");
            checkSizes(target.name(), ObjectStore.tree(Map.of("resources", resources)), "rollouts");
        }
    }

    /** A whole window must have been observed, and free of use. It may end a little before now. */
    private void checkStopBegins(String rule) {
        Instant from = schedule.now().minus(Manifests.IDLE_AFTER).plus(MapChecks.slack(schedule));
        Instant until = schedule.now().minus(MapChecks.LAG);
        idleFrom.put(rule, from);
        assertThat(uses(rule, from)
                        .filter(call -> !call.time.isAfter(until) && (call.toldAt != null || isKnowable(call.server))))
                .as("calls as the stop of %s begins", rule)
                .isEmpty();
        assertThat(unobserved.get(rule).subMap(from, false, until, true).values().stream()
                        .filter(this::isKnowable))
                .as("pods with no agent, as the stop of %s begins", rule)
                .isEmpty();
    }

    /** Nothing shows a pod that has come and gone while the controller's watch was behind, unless its agent tells of it. */
    private boolean isKnowable(ActualPod pod) {
        return !schedule.isDue(pod.ended) || controller.met(pod);
    }

    private void checkScaleDown(Workload workload) {
        schedule.count("workloads stopped");
        takenOut.add(workload.name);
        assertThat(cluster.routed(workload.name))
                .as("the pods that %s leads to as it is stopped", workload.name)
                .isEmpty();
        assertThat(callers.held().filter(call -> call.application().equals(workload.rule)))
                .as("calls that are held as %s is stopped", workload.name)
                .isEmpty();
        assertThat(uses(workload.rule, idleFrom.get(workload.rule))
                        .filter(call -> call.server.workload.equals(workload.name) && controller.wasTold(call)))
                .as("calls that the controller knows of as %s is stopped", workload.name)
                .isEmpty();
    }

    private Stream<Call> uses(String rule, Instant after) {
        return calls.reversed().stream()
                .takeWhile(call -> call.time.isAfter(after))
                .filter(call -> !call.refused
                        && rule(call.server).equals(rule)
                        && (call.client == null || !rule(call.client).equals(rule)));
    }

    /** No change may escape its trial, or go below what is used or the scaler's bounds. */
    private void checkSizes(String workload, Tree container, String kind) {
        schedule.count(kind);
        ContainerResources sizes = ContainerResources.read(container);
        assertThat(sizes.cpu().request())
                .as("the CPU of %s", workload)
                .isGreaterThanOrEqualTo(Manifests.MIN_MILLICORES);
        assertThat(sizes.memory().request())
                .as("the memory of %s", workload)
                .isGreaterThanOrEqualTo(Workload.USED_BYTES);
        assertThat(cluster.store
                        .find(Kind.SCALER.plural, workload)
                        .at("status", "trial")
                        .exists())
                .as("the change of %s is on trial", workload)
                .isTrue();
    }
}
