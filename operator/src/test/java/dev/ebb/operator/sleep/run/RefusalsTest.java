package dev.ebb.operator.sleep.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.api.rule.Member;
import dev.ebb.api.rule.Phase;
import dev.ebb.api.rule.RuleStatus;
import dev.ebb.common.Peers;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RefusalsTest {
    private static final String HEADLESS = "clusterIPs: [None], ports: [{port: 5432}]";
    private static final String DENY_ALL = "{spec: {podSelector: {}, policyTypes: [Ingress, Egress]}}";

    private final SimulatedNamespace simulation = SimulatedNamespace.shop();

    private String assertNeverStops(String condition, String reason) {
        simulation.metadata = "annotations: {ebb.dev/request: sleep}";
        assertThat(simulation.pass("20m").done).isEmpty();
        assertThat(simulation.condition(condition).status()).isEqualTo("False");
        assertThat(simulation.condition(condition).reason()).isEqualTo(reason);
        assertThat(simulation.events).containsExactly(reason);
        return simulation.status().message();
    }

    @Test
    void aSelectorLeavesOutWhatIsExcludedControlledUnmatchedOrTheWaker() {
        simulation.spec = "selector: {matchExpressions: [{key: tier, operator: NotIn, values: [data]}]}";
        simulation.apps.get("db").metadata = "labels: {tier: data}";
        simulation.apps.get("api").metadata = "annotations: {ebb.dev/exclude: 'true'}";
        simulation.add("Deployment", "operated", 1).metadata =
                "ownerReferences: [{kind: Redis, name: r, controller: true}]";

        simulation.add("CronJob", "nightly", 1);

        assertThat(simulation.pass("16m").scalings()).containsExactly("web=0");
        assertThat(simulation.status().workloads()).map(Member::name).containsExactly("web");
        assertThat(simulation.waker.runs()).isTrue();
    }

    @Test
    void twoRulesThatClaimOneWorkload() {
        simulation.others.add(SimulatedNamespace.rule(
                "shop", "other", "workloads: [{kind: Deployment, name: api}], mode: Enforce", ""));
        assertThat(assertNeverStops("Ready", "Conflict")).contains("other", "Deployment api");
        assertThat(simulation.api.current(simulation.others.getFirst()).text("status", "reason"))
                .isEqualTo("Conflict");
    }

    @Test
    void aRuleInDryRunTakesNothingFromOneThatEnforces() {
        simulation
                .asleep()
                .others
                .add(SimulatedNamespace.rule("shop", "other", "workloads: [{kind: Deployment, name: api}]", ""));
        assertThat(simulation.pass("1m").status().phase()).isEqualTo(Phase.ASLEEP);
        assertThat(simulation.api.current(simulation.others.getFirst()).text("status", "reason"))
                .isEqualTo("Conflict");
    }

    @Test
    void aNameThatIsNotThere() {
        simulation.spec = "workloads: [{kind: Deployment, name: web}, {kind: Deployment, name: db}]";
        assertThat(assertNeverStops("Ready", "WorkloadNotFound")).contains("Deployment db");
    }

    @Test
    void aDependencyThatDoesNotAllowIt() {
        simulation.spec += ", dependsOn: [{namespace: data, name: db}]";
        simulation.others.add(SimulatedNamespace.rule("data", "db", "allowDependants: [shopping]", ""));
        assertThat(assertNeverStops("Ready", "DependencyRefused")).contains("allowDependants");
    }

    @Test
    void dependenciesThatLeadBack() {
        simulation.spec += ", dependsOn: [{name: other}]";
        simulation.others.add(SimulatedNamespace.rule("shop", "other", "dependsOn: [{name: shop}]", ""));
        assertNeverStops("Ready", "DependencyCycle");
    }

    @Test
    void claimsThatAStopWouldDelete() {
        simulation.apps.get("db").spec = "persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}";
        assertNeverStops("Stoppable", "DeletesVolumes");
    }

    @Test
    void aPodOnItsNodesAddress() {
        simulation.apps.get("web").pod = "hostNetwork: true";
        assertNeverStops("Stoppable", "HostPort");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "clusterIPs: [10.96.0.1], ports: [{port: 80, protocol: SCTP}] | Sctp",
                "clusterIPs: [10.96.0.1], ports: [{port: 80}], internalTrafficPolicy: Local | NodeLocalService",
                "clusterIPs: [10.96.0.1], ports: [{port: 80, nodePort: 30080}], externalTrafficPolicy: Local | NodeLocalService",
                "clusterIPs: [None], ports: [{port: 7448}] | PortCollision"
            })
    void aServiceThatTheWakerCannotStandInFor(String service, String reason) {
        simulation.services.put("db", service);
        assertNeverStops("Stoppable", reason);
    }

    @Test
    void aCallerThatMayNeedOnePodOfSeveral() {
        simulation.services.put("db", HEADLESS);
        simulation.apps.get("db").spec = "serviceName: db";
        simulation.scale("db", 3, "");
        simulation.dial(Peers.of("apps", "Deployment", "bi", "reports"), simulation.peer("db"), 5432, "db");
        assertNeverStops("Stoppable", "PodNames");
    }

    @Test
    void nothingThatCouldWakeIt() {
        simulation.services.clear();
        assertNeverStops("Stoppable", "NoService");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                DENY_ALL,
                "{spec: {podSelector: {matchLabels: {app: db}}, policyTypes: [Ingress], ingress: [{from: [{podSelector: {matchLabels: {app: api}}}]}]}}",
                "{spec: {podSelector: {}, policyTypes: [Egress], egress: [{ports: [{port: 53, protocol: UDP}]}]}}"
            })
    void aPolicyThatWouldCutTheWakerOffUntilThoseInTheConditionAreAdded(String policy) {
        simulation.policies.add(policy);
        String message = assertNeverStops("Stoppable", "NetworkPolicy");

        for (String added : message.substring(message.indexOf('\n')).split("---\n", -1)) {
            simulation.policies.add(added);
        }
        simulation.asleep();
    }

    @Test
    void aPolicyAddedDuringSleepWakesIt() {
        simulation.asleep().policies.add(DENY_ALL);
        assertThat(simulation.pass("31s").replicas()).containsEntry("web", 3);
    }

    @Test
    void aHeadlessServiceKeepsThePodsPortAndNameAndOthersGetPortsOfTheirOwn() {
        simulation.services.put("db", HEADLESS);
        simulation.apps.get("db").spec = "serviceName: db";
        List<RuleStatus.Route> routes = simulation.asleep().status().routes();

        assertThat(routes)
                .map(RuleStatus.Route::port)
                .doesNotHaveDuplicates()
                .hasSize(3)
                .contains(5432);
        assertThat(simulation.api.made.row("endpointslices").values())
                .flatMap(slice -> slice.each("endpoints")
                        .map(each -> each.text("hostname"))
                        .toList())
                .containsExactlyInAnyOrder("", "", "db-0");
        simulation.demand = "called";
        assertThat(simulation.settle().asleep().status().routes()).isEqualTo(routes);
    }
}
