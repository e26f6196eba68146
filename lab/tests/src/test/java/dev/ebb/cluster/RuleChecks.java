package dev.ebb.cluster;

import static dev.ebb.cluster.Cluster.eventually;
import static dev.ebb.cluster.Sleeper.RULE;
import static dev.ebb.cluster.Sleeper.viaIngress;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.harness.Lab;
import dev.ebb.harness.Run;
import dev.ebb.v1.Idleness;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Schedules, kubectl as use, auto-delete, proxy detection and migration, each in namespaces of its own. */
abstract class RuleChecks extends Checks {
    private static final String AS_EBB = "--as=system:serviceaccount:ebb-system:ebb-controller";

    RuleChecks(Lab lab) {
        super(lab);
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void aForcedWindowTurnsCallersAwayUntilItsEndAndThenWakes() {
        Sleeper app = new Sleeper(cluster, "scheduled");
        app.deploy(app.web(2));
        ZonedDateTime now = ZonedDateTime.now(ZoneId.of("Asia/Kathmandu"));
        schedule(app, now.minusMinutes(1), now.plusHours(1), "Asia/Kathmandu");

        app.await("Asleep");
        assertThat(app.status(".schedule.state") + " " + app.status(".schedule.nextChange"))
                .isEqualTo("Forced " + now.plusHours(1).toInstant().truncatedTo(ChronoUnit.MINUTES));
        String until = "%tR (Asia/Kathmandu)".formatted(now.plusHours(1));
        String call = "curl -sSi -m 20 " + app.nodePort();
        assertThat(cluster.onHost("outside", call + " -H 'Accept: text/html'"))
                .contains("503 Service Unavailable", "<h1>app is down until", until);
        assertThat(cluster.onHost("outside", call + " -d order")).contains("Retry-After: 3", until, "not delivered");
        assertThat(app.status(".phase") + " " + app.replicas()).isEqualTo("Asleep web=0");

        ZonedDateTime soon = ZonedDateTime.now(now.getZone()).plusSeconds(65).truncatedTo(ChronoUnit.MINUTES);
        schedule(app, now.minusMinutes(1), soon, "Asia/Kathmandu");
        app.awaitRestored("web=2");
        assertThat(Instant.parse(app.status(".since"))).isAfter(soon.toInstant());
        assertThat(app.kubectl("events", "--for", RULE)).contains("its schedule has it awake again");

        assertThatThrownBy(() -> schedule(app, now, soon, "Mars/Olympus"))
                .hasMessageContaining("schedules[0].timeZone");
        assertThatThrownBy(() -> wakeAt(app, "0 25 * * *")).hasMessageContainingAll("schedules[0].wake", "hour (0-23)");
        wakeAt(app, "*/15,59 7-9,23 1-31/2 JAN-dec mon-FRI,7");
        wakeAt(app, "0 0 31 2 *");
        app.await(".reason", "Malformed");
        assertThat(app.status(".message")).contains("spec.schedules[0].wake '0 0 31 2 *'");
    }

    private static void wakeAt(Sleeper app, String time) {
        app.kubectl("patch", RULE, "--type=json", "-p", """
                [{"op": "replace", "path": "/spec/schedules/0/wake", "value": "%s"}]""".formatted(time));
    }

    private static void schedule(Sleeper app, ZonedDateTime sleep, ZonedDateTime wake, String zone) {
        app.kubectl("patch", RULE, "--type=merge", "-p", """
                {"spec": {"schedules": [{"sleep": "%tM %<tH * * *", "wake": "%tM %<tH * * *", "timeZone": "%s", "force": true}]}}
                """.formatted(sleep, wake, zone));
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void aPersonsKubectlIsUseAndAProgramsIsNot() {
        Sleeper app = new Sleeper(cluster, "touched");
        app.deploy(app.web(1));
        eventually(() -> {
            cluster.inPod("touched", "deploy/web", "true");
            assertThat(app.status(".timer.cause")).startsWith("admin ran a command in web-");
        });
        String hook =
                cluster.lab().kubectl("get", "validatingwebhookconfiguration/ebb", "-o", "jsonpath={.webhooks[0]}");
        assertThat(hook)
                .contains("\"failurePolicy\":\"Ignore\"", "\"timeoutSeconds\":1", "\"touched\"")
                .doesNotContain("\"default\"", "\"shared\"");

        eventually(() -> {
            cluster.onHost("outside", "timeout 3 kubectl -n touched port-forward service/web :80 || true");
            assertThat(app.status(".timer.cause")).startsWith("admin forwarded a port of web-");
        });
        app.kubectl("patch", RULE, "--type=merge", "-p", "{\"spec\": {\"idleAfter\": \"2s\"}}");
        app.await(".reason", "OpenConnection");
        app.kubectl("patch", RULE, "--type=merge", "-p", "{\"spec\": {\"idleAfter\": \"1h\"}}");

        String touch = app.sleep().status(".touch");
        app.kubectl("label", "deployment/web", "by=gitops", "--field-manager=argocd-controller");
        app.kubectl(
                "label",
                "deployment/web",
                "by=robot",
                "--overwrite",
                "--as=system:serviceaccount:ci:robot",
                "--as-group=system:masters");
        app.kubectl("label", "deployment/web", "by=rehearsal", "--overwrite", "--dry-run=server");
        assertThat(app.status(".phase") + app.status(".touch")).isEqualTo("Asleep" + touch);
        eventually(() -> {
            app.kubectl(
                    "label",
                    "service/web",
                    "by=t" + System.nanoTime(),
                    "--overwrite",
                    "--as=ada",
                    "--as-group=system:masters");
            assertThat(app.status(".phase")).isNotEqualTo("Asleep");
        });
        app.awaitRestored("web=1");
        assertThat(app.kubectl("events", "--for", RULE))
                .contains("ada changed services/web")
                .doesNotContain("changed deployments");
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void aNamespaceThatOptsInIsWarnedAndDeletedUnlessItIsUsed() {
        Sleeper app = new Sleeper(cluster, "doomed");
        app.deployWith("idleAfter: 5s, deleteAfter: 32s", app.web(1));
        app.await(".conditions[?(@.type=='Deletable')].reason", "NotLabelled");
        assertThatThrownBy(() -> cluster.lab().kubectl("delete", "namespace", "doomed", AS_EBB, "--wait=false"))
                .hasMessageContaining("may only delete a namespace with the label");
        app.await("Asleep");
        String url = app.nodePort();

        cluster.lab().kubectl("label", "namespace", "doomed", "ebb.dev/auto-delete=true");
        app.await(".conditions[?(@.type=='Deletable')].reason", "DeletionPending");
        assertThat(app.curl(url)).contains("hello");
        eventually(() ->
                assertThat(app.kubectl("events", "--for", RULE)).contains("will be deleted", "DeletionCancelled"));
        assertThat(app.status(".deletion.deleteAt")).isEmpty();

        cluster.lab()
                .kubectl("wait", "namespace/doomed", "--for=jsonpath={.status.phase}=Terminating", "--timeout=120s");
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void withProxyDetectionTheWakerSeesUseThatNoAgentVouchesForAndTheIngressIsPutBack() {
        Sleeper app = new Sleeper(cluster, "proxied");
        // An SCTP port keeps the agent from vouching for a pod.
        App web = app.server("web", App.WAIT).container("ports: [{containerPort: 9999, protocol: SCTP}]");
        cluster.apply("proxied", web.service().deployment(), Shared.ingress("proxied.test", "web"));
        String before = cluster.field("proxied", "ingress/proxied", ".spec");
        String visit = viaIngress("proxied.test", "/");
        eventually(() -> app.curl(visit));
        cluster.apply(
                "proxied",
                Sleeper.rule(
                        "app",
                        "workloads: [{kind: Deployment, name: web}], mode: Enforce, idleAfter: 1h, detection: Proxy"));

        app.await(".conditions[?(@.type=='Proxied')].status", "True");
        assertThat(cluster.field("proxied", "ingress/proxied", ".spec"))
                .isEqualTo(before.replace("\"web\"", "\"web-ebb-proxy\""));
        assertThat(cluster.field("proxied", "hpa/ebb-waker", ".spec.metrics[0].resource"))
                .contains("memory", "128Mi");
        eventually(() -> {
            assertThat(app.curl(visit)).contains("hello");
            assertThat(app.status(".reason")).isEqualTo("Used");
        });
        Ebb.assertState(ebb.idle("proxied", "1ms"), Idleness.State.UNKNOWN, "web");

        app.kubectl("patch", RULE, "--type=merge", "-p", "{\"spec\": {\"idleAfter\": \"6s\"}}");
        eventually(() -> {
            app.curl("-A ELB-HealthChecker/2.0 " + visit);
            assertThat(app.status(".phase")).as("with health checks alone").isEqualTo("Asleep");
        });
        app.kubectl("patch", RULE, "--type=merge", "-p", "{\"spec\": {\"idleAfter\": \"1h\"}}");
        assertThat(app.curl(visit)).contains("hello");

        app.kubectl("delete", RULE, "--wait=false");
        eventually(() -> {
            app.curl(visit);
            assertThat(app.kubectl("get", "autostoppingrules.ebb.dev,services", "-o", "name"))
                    .isEqualTo("service/web\n");
        });
        assertThat(cluster.field("proxied", "ingress/proxied", ".spec")).isEqualTo(before);
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void oldRulesInTheClusterAreMigratedOnce() {
        String old = "{apiVersion: ccm.harness.io/v1, kind: AutoStoppingRule, metadata: {name: %s}, spec: {%s}}";
        cluster.apply(
                "moving-in",
                new App("web", "node1", App.WAIT).service().deployment(),
                new App("db", "node1", App.WAIT).as("StatefulSet", "{}"),
                old.formatted("front", """
                        service: {name: web, port: 80}, idleTimeMins: 90, hideProgressPage: true,
                        dependencies: [{selector: {workload: {name: db, type: statefulset}}, wait: 5}]"""),
                old.formatted("stale", "service: {name: gone}"));
        cluster.awaitReady("moving-in", "web", "db");
        cluster.kubectl(
                "moving-in", "wait", "deployment/web", "statefulset/db", "--for=jsonpath={.status.readyReplicas}=1");
        ProcessBuilder migrate = cluster.lab().on("outside", Ebb.COMMAND, "migrate", "-n", "moving-in", "--apply");

        Run first = Run.of(migrate, "");
        Run second = Run.of(migrate, "");

        assertThat(first.output()).isEqualTo("moving-in/db created\nmoving-in/front created\n");
        assertThat(first.err())
                .contains("skipped moving-in/stale: there is no Service gone", "dropped dependencies[0].wait");
        assertThat(second.output()).isEmpty();
        assertThat(second.err()).contains("covers Deployment web already");
        String rule = "autostoppingrule.ebb.dev/front";
        cluster.kubectl("moving-in", "wait", rule, "--for=condition=Ready", "--timeout=60s");
        assertThat(cluster.field("moving-in", rule, ".spec"))
                .contains("\"dependsOn\":[{\"name\":\"db\"}]", "1h30m", "DryRun", "\"hidePage\":true");
        cluster.lab().kubectl("delete", "namespace", "moving-in", "--wait=false");
    }
}
