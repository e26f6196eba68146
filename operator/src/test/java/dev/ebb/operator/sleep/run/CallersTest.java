package dev.ebb.operator.sleep.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.common.Peers;
import dev.ebb.kube.ApiException;
import dev.ebb.operator.snapshot.NetworkPolicyView;
import dev.ebb.operator.snapshot.WakerObjects;
import dev.ebb.v1.Peer;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every known caller reaches the waker, and nobody else does. */
class CallersTest {
    private static final Peer REPORTS = Peers.of("apps", "Deployment", "bi", "reports");
    private static final String OWN_NAMESPACE = "{from: [{podSelector: {}}]}";

    private final SimulatedNamespace simulation = SimulatedNamespace.shop();

    CallersTest() {
        simulation.inventory.putWorkload("reports", REPORTS);
        simulation.foreign.put(
                "deployments", "{metadata: {name: reports}, spec: {template: {metadata: {labels: {app: reports}}}}}");
    }

    private String refusal(String reason) {
        assertThat(simulation.pass("20m").done).isEmpty();
        assertThat(simulation.condition("Stoppable").reason()).isEqualTo(reason);
        return simulation.status().message();
    }

    private void isolate(String app, String rules) {
        simulation.policies.add(
                "{metadata: {name: %s}, spec: {podSelector: {matchLabels: {app: %1$s}}, policyTypes: [Ingress], ingress: [%s]}}"
                        .formatted(app, rules));
    }

    /** Whether the policies on the waker's pod let this pod call the Service through it. */
    private boolean reaches(String service, String namespace, String app) {
        int port = simulation.waker.route(service).orElseThrow().getPort();
        return NetworkPolicyView.read(simulation.api.made.get("networkpolicies", WakerObjects.NAME)).ingress().stream()
                .anyMatch(permit -> permit.opens("TCP", port, Map.of())
                        && permit.selects(
                                Map.of("app", app),
                                Map.of("kubernetes.io/metadata.name", namespace),
                                namespace.equals(SimulatedNamespace.NS)));
    }

    @Test
    void aCallToAPodsAddressPreventsTheStopUntilItsCallerIsGone() {
        simulation.dial(REPORTS, simulation.peer("db"), 8080, "");
        assertThat(refusal("DirectCaller")).contains("bi/reports", "StatefulSet db", "a pod's own address");
        simulation.inventory.remove("reports", simulation.now);
        simulation.asleep();
    }

    @Test
    void soDoesACallToAPortThatNoServiceHasUnlessTheRuleOverridesIt() {
        simulation.call(SimulatedNamespace.VISITOR, simulation.peer("api"), 7000);
        assertThat(refusal("DirectCaller")).contains("203.0.113.9", "port 7000");
        simulation.spec += ", stopAnyway: [api]";
        simulation.asleep();
    }

    @Test
    void aCallFromARuleThatDependsOnItDoesNotAsThatWakesItFirst() {
        simulation.spec += ", allowDependants: [bi]";
        simulation.others.add(SimulatedNamespace.rule(
                "bi",
                "reports",
                "dependsOn: [{namespace: shop, name: shop}]",
                "phase: Asleep, workloads: [{apiVersion: apps/v1, kind: Deployment, name: reports}]"));
        simulation.dial(REPORTS, simulation.peer("db"), 8080, "");
        simulation.asleep();
    }

    @Test
    void aCallThroughAServiceAndAnIngressControllersCallToAPodDoNot() {
        Peer ingress = Peers.of("apps", "Deployment", "edge", "traefik");
        simulation.inventory.putWorkload("traefik", ingress);
        simulation.dial(REPORTS, simulation.peer("db"), 8080, "db");
        simulation.dial(ingress, simulation.peer("web"), 8080, "");
        simulation.asleep();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{to: [{namespaceSelector: {}, podSelector: {matchLabels: {app: db}}}]}",
                "{ports: [{port: 8080}]}",
                "{to: [{podSelector: {}}]}",
                "{to: [{ipBlock: {cidr: 0.0.0.0/0, except: [10.0.0.0/8]}}]}"
            })
    void aCallerWhoseEgressPolicyShutsTheWakerOutIsNamedWithThePolicyToAdd(String egress) {
        simulation.foreign.put(
                "networkpolicies", "{spec: {podSelector: {}, policyTypes: [Egress], egress: [%s]}}".formatted(egress));
        simulation.dial(REPORTS, simulation.peer("db"), 8080, "db");
        String message = refusal("NetworkPolicy");
        assertThat(message).startsWith("bi/reports calls the Service db");
        simulation.foreign.put("networkpolicies", message.substring(message.indexOf('\n')));
        simulation.asleep();
    }

    @Test
    void eachPortOfTheWakerAdmitsOnlyThoseWhomItsPodsDo() {
        isolate("api", OWN_NAMESPACE);
        isolate(
                "db",
                "{from: [{podSelector: {matchLabels: {app: api}}}, {podSelector: {matchLabels: {app.kubernetes.io/name: ebb-waker}}}], ports: [{port: 8080}]}, {ports: [{port: 9187}]}");
        simulation.asleep();
        assertThat(Stream.of("web", "api", "db")
                        .map(service -> List.of(
                                reaches(service, "bi", "api"),
                                reaches(service, "shop", "web"),
                                reaches(service, "shop", "api"))))
                .containsExactly(List.of(true, true, true), List.of(false, true, true), List.of(false, false, true));
        simulation.demand = "called";
        assertThat(simulation.pass("5m").api.made.isEmpty()).isTrue();
    }

    @Test
    void aPolicyThatGoesByALabelOfThePodAloneHoldsWhileThereIsNoPod() {
        simulation.apps.get("db").labels = "pod-name: db-0";
        simulation.policies.add(
                "{spec: {podSelector: {matchLabels: {pod-name: db-0}}, policyTypes: [Ingress], ingress: [%s]}}"
                        .formatted(OWN_NAMESPACE));
        simulation.asleep().apps.get("db").labels = "";
        simulation.restart();
        simulation.pass("1m");
        assertThat(reaches("db", "bi", "reports")).isFalse();
    }

    @Test
    void aPolicyThatOpensTheWakerToMoreThanThePodsPreventsTheStop() {
        isolate("db", OWN_NAMESPACE);
        simulation.policies.add(
                "{metadata: {name: wide}, spec: {podSelector: {matchLabels: {app.kubernetes.io/name: ebb-waker}}, policyTypes: [Ingress], ingress: [{}]}}");
        assertThat(refusal("NetworkPolicy")).contains("wide", "Service db");
    }

    @Test
    void theWakerListensOnNoPortWhileItsPolicyIsRefused() {
        isolate("db", OWN_NAMESPACE);
        simulation.api.faults = new FakeApiServer.Faults() {
            @Override
            public void before(String verb, String path) throws ApiException {
                assertThat(simulation.waker.route("db")).isEmpty();
                if (verb.equals("apply") && path.contains("networkpolicies")) {
                    throw new ApiException(403, "not here");
                }
            }
        };
        assertThat(refusal("WakerUnavailable")).contains("not here");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aServiceWithReadyPodsOutsideTheRuleIsLeftToThemUntilTheyGo(boolean forced) {
        App canary = simulation.outsider("canary");
        canary.labels = "app: web";
        canary.container = "readinessProbe: {tcpSocket: {port: 8080}}";
        simulation.spec +=
                ", schedules: [{sleep: '0 10 * * *', wake: '0 13 * * *', timeZone: UTC, force: %b}]".formatted(forced);
        assertThat(simulation.asleep().waker.isIn("web")).isFalse();
        assertThat(simulation.waker.isIn("api")).isTrue();
        canary.ready = false;
        assertThat(simulation.settle().waker.isIn("web")).isTrue();
        simulation.pass("1s").call(SimulatedNamespace.VISITOR, canary.peer(), 8080);
        assertThat(simulation.settle().replicas())
                .as("after a call that the canary answered")
                .containsEntry("web", forced ? 0 : 3);
    }
}
