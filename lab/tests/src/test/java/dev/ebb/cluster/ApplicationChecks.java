package dev.ebb.cluster;

import static dev.ebb.cluster.App.SERVE;
import static dev.ebb.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.harness.Lab;
import dev.ebb.harness.Run;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Applications, the rules that are recommended for them, and why they are awake. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
abstract class ApplicationChecks extends Checks {
    private static final String NS = "applications";
    private static final String MONITORS = "monitors";

    ApplicationChecks(Lab lab) {
        super(lab);
    }

    static void prepare(Cluster cluster) {
        cluster.apply(
                NS,
                new App("web", "node1", SERVE).service().deployment(),
                new App("db", "node2", SERVE).service().as("StatefulSet", "{}"),
                // YAML would read this name as false.
                new App("'no'", "node1", SERVE).service().deployment().replace("'no'", "no"));
        String check = Cluster.calls("web." + NS + ".svc.cluster.local", 80, 1);
        cluster.apply(
                MONITORS,
                new App("uptime", "node2", "while sleep 4; do (" + check + ") >/dev/null & done").deployment());
    }

    @AfterAll
    void removeWorkloads() {
        cluster.lab().kubectl("delete", "namespace", NS, MONITORS, "--wait=false");
    }

    @Test
    @Order(1)
    void recommendedRulesApplyAsTheyArePrinted() {
        cluster.awaitReady(NS, "web", "db");
        cluster.awaitRouted(NS, "db", "node1");
        cluster.call(NS, "deployment/web", "db", 80, 1);
        eventually(() -> assertThat(ebb.run("apps", "-n", NS)).containsPattern(NS + "/web +db, web "));
        eventually(() -> assertThat(ebb.run("recommend", "-n", NS)).contains("leaves out clockwork"));

        String said = cluster.onHost(
                "outside",
                "set -o pipefail; (" + Ebb.COMMAND + " recommend -n " + NS + " -o yaml | kubectl apply -f -) 2>&1");

        assertThat(said).contains("the history is too short", "is in DryRun mode", "ebb.dev/no created");
        assertThat(cluster.field(NS, "autostoppingrule/web", ".spec")).isEqualTo("""
                {"idleAfter":"1h","keepAwake":{"clockwork":false},"mode":"DryRun","workloads":[{"group":"apps","kind":"StatefulSet","name":"db"},\
                {"group":"apps","kind":"Deployment","name":"web"}]}""");
    }

    @Test
    @Order(2)
    void aLabelOnAWorkloadRegroupsItWithNoRollout() {
        cluster.kubectl(NS, "label", "statefulset/db", "ebb.dev/shared=true");

        eventually(() -> assertThat(ebb.run("apps", "-n", NS))
                .containsPattern(NS + "/web +web .*" + NS + "/db")
                .containsPattern(NS + "/db +StatefulSet +it has the label ebb.dev/shared"));
    }

    @Test
    void anUptimeMonitorIsPointedOutWithItsIgnoreRule() {
        eventually(() -> assertThat(ebb.run("why", NS + "/web"))
                .contains("is ACTIVE", "from=monitors/uptime,to=applications/web,port=8080")
                .containsPattern("monitors/uptime has called 8080/TCP every [3-5](s|s\\d+ms) "));
    }

    @Test
    void anEditorOfTheNamespaceMayWriteRulesThereAndNowhereElse() {
        cluster.kubectl(NS, "create", "rolebinding", "editor", "--clusterrole=edit", "--user=editor");
        String ask = "kubectl auth can-i create autostoppingrules.ebb.dev --as editor -n ";

        eventually(() -> assertThat(cluster.onHost("outside", ask + NS + " || true; " + ask + "default || true"))
                .isEqualTo("yes\nno\n"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {workloads: [{kind: Deployment, name: web}], idleAfter: 1h30m}             | "mode":"DryRun"
            {workloads: [{kind: Deployment, name: web}], idleAfter: 0m}                | must be a duration above zero
            {workloads: [{kind: Deployment, name: web}], idleAfter: soon}              | must be a duration above zero
            {workloads: [{kind: Deployment, name: web}], idleAfter: 5m, mode: enforce} | Unsupported value
            {workloads: [{kind: Deployment, name: a/b}], idleAfter: 5m}                | name in body should match
            {workloads: [{kind: A, name: a}, {kind: A, name: a}], idleAfter: 5m}       | Duplicate value
            {workloads: [], idleAfter: 5m}                                             | at least 1
            """)
    void theApiServerDefaultsAndValidatesARule(String spec, String answer) {
        String rule =
                "---\n{apiVersion: ebb.dev/v1alpha1, kind: AutoStoppingRule, metadata: {name: x}, spec: " + spec + "}";
        Run run = Run.of(
                cluster.lab()
                        .on("outside", "kubectl", "-n", NS, "create", "--dry-run=server", "-o=jsonpath={.spec}", "-f-"),
                rule);

        assertThat(run.out() + run.err()).contains(answer);
    }
}
