package dev.ebb.cluster;

import static dev.ebb.cluster.Cluster.eventually;
import static dev.ebb.cluster.Sleeper.RULE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.harness.Lab;
import java.util.stream.Stream;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** A wake loses nothing, ends, and says how. The longest start first. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
abstract class WakeChecks extends Checks {
    WakeChecks(Lab lab) {
        super(lab);
    }

    @Test
    @Order(1)
    @Execution(ExecutionMode.CONCURRENT)
    @Tag("slow")
    void aMemberThatNeverGetsReadyIsNamedAndTheRuleWorksAgain() {
        Sleeper app = new Sleeper(cluster, "broken");
        app.deploy(
                        app.web(1),
                        "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}",
                        app.server("side", App.WAIT)
                                .container("envFrom: [{configMapRef: {name: settings}}]")
                                .service()
                                .deployment())
                .sleep();
        app.kubectl("delete", "configmap/settings");
        assertThat(app.curl(app.nodePort())).contains("hello");
        app.await(".reason", "NotReady");
        app.kubectl("wait", RULE, "--for=condition=Woken=False", "--timeout=180s");
        assertThat(ebb.run("rules", "-n", "broken"))
                .contains("Awake", "Deployment side does not come up: CreateContainerConfigError");
        app.edit("idleAfter: 5s");
        app.await("Asleep");
        app.remove();
    }

    @Test
    @Order(2)
    @Execution(ExecutionMode.CONCURRENT)
    void callersAreHeldUntilThePortTakesConnectionsWhateverKubernetesCallsReady() {
        Sleeper app = new Sleeper(cluster, "late");
        String late = "sleep 8; " + App.SERVE;
        String probe = "readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 1}";
        app.deploy(
                new App("web", "node2", late).service().deployment(),
                new App("published", "node2", late)
                        .container(probe)
                        .service("publishNotReadyAddresses: true")
                        .deployment(),
                new App("shared", "node2", late)
                        .container(probe)
                        .container("ports: [{name: http, containerPort: 8080}]")
                        .metadata("labels: {part: shared}")
                        .service("{selector: {app: null, part: shared}, ports: [{port: 80, targetPort: http}]}")
                        .deployment()
                        .replace("\"app\":null,", ""),
                new App("worker", "node2", App.WAIT)
                        .metadata("labels: {part: shared}")
                        .deployment());
        cluster.apply("early", new App("caller", "node1", App.WAIT).deployment());
        cluster.awaitReady("early", "caller");
        app.sleep();
        String calls =
                "for i in $(seq 16); do for s in web published shared; do (wget -qO- $s.late || echo $s $i) & done; sleep 1; done; wait";
        assertThat(cluster.inPod("early", "deploy/caller", calls).lines())
                .containsOnly("hello")
                .hasSize(48);
        app.awaitRestored("published=1 shared=1 web=1 worker=1");
        assertThat(cluster.inPod("early", "deploy/caller", "wget -qO- web.late published.late shared.late")
                        .lines())
                .hasSize(3);
        Stream.of(app, new Sleeper(cluster, "early")).forEach(Sleeper::remove);
    }

    @Test
    @Order(3)
    @Execution(ExecutionMode.CONCURRENT)
    void theWakerFitsALimitRangeAndAQuotaOrTheRuleSaysAtOnceWhyNot() {
        Sleeper app = new Sleeper(cluster, "limited");
        String quota = "{apiVersion: v1, kind: ResourceQuota, metadata: {name: all}, spec: {hard: {%s}}}";
        cluster.apply("limited", """
                {apiVersion: v1, kind: LimitRange, metadata: {name: floor}, spec: {limits: [
                  {type: Container, min: {cpu: 50m}, defaultRequest: {cpu: 50m}, default: {cpu: 200m}}]}}""");
        app.deploy(new App("web", "node2", App.SERVE).service("type: NodePort").deployment());
        cluster.apply("limited", quota.formatted("pods: 1"));
        app.await(".reason", "NoRoomForWaker");

        // Ebb does not work out a quota with a scope, and so leaves that refusal to the API server.
        app.kubectl("delete", "resourcequota/all");
        cluster.apply("limited", quota.formatted("pods: 1").replace("hard:", "scopes: [NotTerminating], hard:"));
        app.kubectl("wait", "resourcequota/all", "--for=jsonpath={.status.used.pods}=1");
        app.ask("sleep");
        app.kubectl("wait", RULE, "--for=jsonpath={.status.pause.reason}=WakerUnavailable", "--timeout=60s");
        assertThat(app.status(".pause.message")).contains("exceeded quota");

        app.kubectl("delete", "resourcequota/all");
        app.kubectl("wait", "deployment/ebb-waker", "--for=delete", "--timeout=60s");
        cluster.apply("limited", quota.formatted("limits.cpu: 900m"));
        app.kubectl("wait", "resourcequota/all", "--for=jsonpath={.status.used.limits\\.cpu}=200m");
        app.sleep();
        assertThat(cluster.field("limited", "deployment/ebb-waker", ".spec.template.spec.containers[0].resources.*.cpu")
                        .split(" "))
                .containsExactlyInAnyOrder("50m", "700m");
        assertThat(app.curl(app.nodePort())).contains("hello");
        app.remove();
    }

    @Test
    @Order(4)
    @Execution(ExecutionMode.CONCURRENT)
    void aRequestThatComesLateGetsWhatAnEarlyOneWouldAndALostStatusLosesNoReplica() {
        Sleeper app = new Sleeper(cluster, "slow");
        String since = app.deploy(app.web(2)).sleep().status(".since");
        String late = "(sleep 2; printf 'GET / HTTP/1.1\\r\\n%s\\r\\n\\r\\n'; sleep 1) | busybox nc "
                + app.nodePort().replace(':', ' ');
        assertThat(cluster.onHost("outside", late.replace("%s", "User-Agent: GoogleHC/1.0")))
                .startsWith("HTTP/1.1 200");
        assertThat(app.status(".since")).isEqualTo(since);
        app.openWindow(true);
        app.await(".schedule.state", "Forced");
        eventually(() -> assertThat(cluster.onHost("outside", late.replace("%s", "Accept: text/html")))
                .contains("503", "is down until"));

        app.kubectl("patch", RULE, "--type=json", "--subresource=status", "-p", "[{op: remove, path: /status}]");
        eventually(() -> assertThat(app.events()).contains("the rule's status was lost"));
        app.edit("schedules: null");
        app.awaitRestored("web=2");
        app.remove();
    }
}
