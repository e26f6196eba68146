package dev.ebb.controller.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.wire.Peers;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RefusalsTest {
    private static final String HEADLESS = "clusterIPs: [None], ports: [{port: 5432}]";
    private static final String DENY_ALL = "{spec: {podSelector: {}, policyTypes: [Ingress, Egress]}}";

    private final Stage stage = Stage.shop();

    private String assertNeverStops(String condition, String reason) {
        stage.metadata = "annotations: {ebb.dev/request: sleep}";
        assertThat(stage.pass("20m").done).isEmpty();
        assertThat(stage.condition(condition).status()).isEqualTo("False");
        assertThat(stage.condition(condition).reason()).isEqualTo(reason);
        assertThat(stage.events).containsExactly(reason);
        return stage.status().message();
    }

    @Test
    void aSelectorLeavesOutWhatIsExcludedControlledUnmatchedOrTheWaker() {
        stage.spec = "selector: {matchExpressions: [{key: tier, operator: NotIn, values: [data]}]}";
        stage.apps.get("db").metadata = "labels: {tier: data}";
        stage.apps.get("api").metadata = "annotations: {ebb.dev/exclude: 'true'}";
        stage.add("Deployment", "operated", 1).metadata = "ownerReferences: [{kind: Redis, name: r, controller: true}]";

        stage.add("CronJob", "nightly", 1);

        assertThat(stage.pass("16m").scalings()).containsExactly("web=0");
        assertThat(stage.status().workloads()).map(Member::name).containsExactly("web");
        assertThat(stage.waker.runs()).isTrue();
    }

    @Test
    void twoRulesThatClaimOneWorkload() {
        stage.others.add(Stage.rule("shop", "other", "workloads: [{kind: Deployment, name: api}], mode: Enforce", ""));
        assertThat(assertNeverStops("Ready", "Conflict")).contains("other", "Deployment api");
        assertThat(stage.api.current(stage.others.getFirst()).text("status", "reason"))
                .isEqualTo("Conflict");
    }

    @Test
    void aRuleInDryRunTakesNothingFromOneThatEnforces() {
        stage.asleep().others.add(Stage.rule("shop", "other", "workloads: [{kind: Deployment, name: api}]", ""));
        assertThat(stage.pass("1m").status().phase()).isEqualTo(Phase.ASLEEP);
        assertThat(stage.api.current(stage.others.getFirst()).text("status", "reason"))
                .isEqualTo("Conflict");
    }

    @Test
    void aNameThatIsNotThere() {
        stage.spec = "workloads: [{kind: Deployment, name: web}, {kind: Deployment, name: db}]";
        assertThat(assertNeverStops("Ready", "WorkloadNotFound")).contains("Deployment db");
    }

    @Test
    void aDependencyThatDoesNotAllowIt() {
        stage.spec += ", dependsOn: [{namespace: data, name: db}]";
        stage.others.add(Stage.rule("data", "db", "allowDependants: [shopping]", ""));
        assertThat(assertNeverStops("Ready", "DependencyRefused")).contains("allowDependants");
    }

    @Test
    void dependenciesThatLeadBack() {
        stage.spec += ", dependsOn: [{name: other}]";
        stage.others.add(Stage.rule("shop", "other", "dependsOn: [{name: shop}]", ""));
        assertNeverStops("Ready", "DependencyCycle");
    }

    @Test
    void claimsThatAStopWouldDelete() {
        stage.apps.get("db").spec = "persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}";
        assertNeverStops("Stoppable", "DeletesVolumes");
    }

    @Test
    void aPodOnItsNodesAddress() {
        stage.apps.get("web").pod = "hostNetwork: true";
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
        stage.services.put("db", service);
        assertNeverStops("Stoppable", reason);
    }

    @Test
    void twoHeadlessServicesOnOnePort() {
        stage.services.putAll(Map.of("db", HEADLESS, "api", HEADLESS));
        assertThat(assertNeverStops("Stoppable", "PortCollision")).contains("5432", "api", "db");
    }

    @Test
    void aCallerThatMayNeedOnePodOfSeveral() {
        stage.services.put("db", HEADLESS);
        stage.apps.get("db").spec = "serviceName: db";
        stage.scale("db", 3, "");
        stage.dial(Peers.of("apps", "Deployment", "bi", "reports"), stage.peer("db"), 5432, "db");
        assertNeverStops("Stoppable", "PodNames");
    }

    @Test
    void nothingThatCouldWakeIt() {
        stage.services.clear();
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
        stage.policies.add(policy);
        String message = assertNeverStops("Stoppable", "NetworkPolicy");

        for (String added : message.substring(message.indexOf('\n')).split("---\n", -1)) {
            stage.policies.add(added);
        }
        stage.asleep();
    }

    @Test
    void aPolicyAddedDuringSleepWakesIt() {
        stage.asleep().policies.add(DENY_ALL);
        assertThat(stage.pass("31s").replicas()).containsEntry("web", 3);
    }

    @Test
    void aHeadlessServiceKeepsThePodsPortAndNameAndOthersGetPortsOfTheirOwn() {
        stage.services.put("db", HEADLESS);
        stage.apps.get("db").spec = "serviceName: db";
        List<Status.Route> routes = stage.asleep().status().routes();

        assertThat(routes)
                .map(Status.Route::port)
                .doesNotHaveDuplicates()
                .hasSize(3)
                .contains(5432);
        assertThat(stage.api.made.row("endpointslices").values())
                .flatMap(slice -> slice.each("endpoints")
                        .map(each -> each.text("hostname"))
                        .toList())
                .containsExactlyInAnyOrder("", "", "db-0");
        stage.demand = "called";
        assertThat(stage.settle().asleep().status().routes()).isEqualTo(routes);
    }
}
