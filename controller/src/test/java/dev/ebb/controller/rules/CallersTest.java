package dev.ebb.controller.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.inventory.kube.Refusal;
import dev.ebb.v1.Peer;
import dev.ebb.wire.Peers;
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

    private final Stage stage = Stage.shop();

    CallersTest() {
        stage.inventory.putWorkload("reports", REPORTS);
        stage.foreign.put(
                "deployments", "{metadata: {name: reports}, spec: {template: {metadata: {labels: {app: reports}}}}}");
    }

    private String refusal(String reason) {
        assertThat(stage.pass("20m").done).isEmpty();
        assertThat(stage.condition("Stoppable").reason()).isEqualTo(reason);
        return stage.status().message();
    }

    private void isolate(String app, String rules) {
        stage.policies.add(
                "{metadata: {name: %s}, spec: {podSelector: {matchLabels: {app: %1$s}}, policyTypes: [Ingress], ingress: [%s]}}"
                        .formatted(app, rules));
    }

    /** Whether the policies on the waker's pod let this pod call the Service through it. */
    private boolean reaches(String service, String namespace, String app) {
        int port = stage.waker.route(service).orElseThrow().getPort();
        return Policy.read(stage.api.made.get("networkpolicies", WakerDeployment.NAME)).ingress().stream()
                .anyMatch(permit -> permit.opens("TCP", port, Map.of())
                        && permit.selects(
                                Map.of("app", app),
                                Map.of("kubernetes.io/metadata.name", namespace),
                                namespace.equals(Stage.NS)));
    }

    @Test
    void aCallToAPodsAddressPreventsTheStopUntilItsCallerIsGone() {
        stage.dial(REPORTS, stage.peer("db"), 8080, "");
        assertThat(refusal("DirectCaller")).contains("bi/reports", "StatefulSet db", "a pod's own address");
        stage.inventory.remove("reports", stage.now);
        stage.asleep();
    }

    @Test
    void soDoesACallToAPortThatNoServiceHasUnlessTheRuleOverridesIt() {
        stage.call(Stage.VISITOR, stage.peer("api"), 7000);
        assertThat(refusal("DirectCaller")).contains("203.0.113.9", "port 7000");
        stage.spec += ", stopAnyway: [api]";
        stage.asleep();
    }

    @Test
    void aCallFromARuleThatDependsOnItDoesNotAsThatWakesItFirst() {
        stage.spec += ", allowDependants: [bi]";
        stage.others.add(Stage.rule(
                "bi",
                "reports",
                "dependsOn: [{namespace: shop, name: shop}]",
                "phase: Asleep, workloads: [{apiVersion: apps/v1, kind: Deployment, name: reports}]"));
        stage.dial(REPORTS, stage.peer("db"), 8080, "");
        stage.asleep();
    }

    @Test
    void aCallThroughAServiceAndAnIngressControllersCallToAPodDoNot() {
        Peer ingress = Peers.of("apps", "Deployment", "edge", "traefik");
        stage.inventory.putWorkload("traefik", ingress);
        stage.dial(REPORTS, stage.peer("db"), 8080, "db");
        stage.dial(ingress, stage.peer("web"), 8080, "");
        stage.asleep();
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
        stage.foreign.put(
                "networkpolicies", "{spec: {podSelector: {}, policyTypes: [Egress], egress: [%s]}}".formatted(egress));
        stage.dial(REPORTS, stage.peer("db"), 8080, "db");
        String message = refusal("NetworkPolicy");
        assertThat(message).startsWith("bi/reports calls the Service db");
        stage.foreign.put("networkpolicies", message.substring(message.indexOf('\n')));
        stage.asleep();
    }

    @Test
    void eachPortOfTheWakerAdmitsOnlyThoseWhomItsPodsDo() {
        isolate("api", OWN_NAMESPACE);
        isolate(
                "db",
                "{from: [{podSelector: {matchLabels: {app: api}}}, {podSelector: {matchLabels: {app.kubernetes.io/name: ebb-waker}}}], ports: [{port: 8080}]}, {ports: [{port: 9187}]}");
        stage.asleep();
        assertThat(Stream.of("web", "api", "db")
                        .map(service -> List.of(
                                reaches(service, "bi", "api"),
                                reaches(service, "shop", "web"),
                                reaches(service, "shop", "api"))))
                .containsExactly(List.of(true, true, true), List.of(false, true, true), List.of(false, false, true));
        stage.demand = "called";
        assertThat(stage.pass("5m").api.made.isEmpty()).isTrue();
    }

    @Test
    void aPolicyThatGoesByALabelOfThePodAloneHoldsWhileThereIsNoPod() {
        stage.apps.get("db").labels = "pod-name: db-0";
        stage.policies.add(
                "{spec: {podSelector: {matchLabels: {pod-name: db-0}}, policyTypes: [Ingress], ingress: [%s]}}"
                        .formatted(OWN_NAMESPACE));
        stage.asleep().apps.get("db").labels = "";
        stage.restart();
        stage.pass("1m");
        assertThat(reaches("db", "bi", "reports")).isFalse();
    }

    @Test
    void aPolicyThatOpensTheWakerToMoreThanThePodsPreventsTheStop() {
        isolate("db", OWN_NAMESPACE);
        stage.policies.add(
                "{metadata: {name: wide}, spec: {podSelector: {matchLabels: {app.kubernetes.io/name: ebb-waker}}, policyTypes: [Ingress], ingress: [{}]}}");
        assertThat(refusal("NetworkPolicy")).contains("wide", "Service db");
    }

    @Test
    void theWakerListensOnNoPortWhileItsPolicyIsRefused() {
        isolate("db", OWN_NAMESPACE);
        stage.api.faults = new FakeApiServer.Faults() {
            @Override
            public void before(String verb, String path) throws Refusal {
                assertThat(stage.waker.route("db")).isEmpty();
                if (verb.equals("apply") && path.contains("networkpolicies")) {
                    throw new Refusal(403, "not here");
                }
            }
        };
        assertThat(refusal("WakerUnavailable")).contains("not here");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aServiceWithReadyPodsOutsideTheRuleIsLeftToThemUntilTheyGo(boolean forced) {
        App canary = stage.outsider("canary");
        canary.labels = "app: web";
        canary.container = "readinessProbe: {tcpSocket: {port: 8080}}";
        stage.spec +=
                ", schedules: [{sleep: '0 10 * * *', wake: '0 13 * * *', timeZone: UTC, force: %b}]".formatted(forced);
        assertThat(stage.asleep().waker.isIn("web")).isFalse();
        assertThat(stage.waker.isIn("api")).isTrue();
        canary.ready = false;
        assertThat(stage.settle().waker.isIn("web")).isTrue();
        stage.pass("1s").call(Stage.VISITOR, canary.peer(), 8080);
        assertThat(stage.settle().replicas())
                .as("after a call that the canary answered")
                .containsEntry("web", forced ? 0 : 3);
    }
}
