package dev.ebb.cluster;

import static dev.ebb.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.harness.Lab;
import dev.ebb.kube.json.Tree;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** A stop does no harm: to data, to work under way, or to a caller. The longest start first. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
abstract class StopChecks extends Checks {
    private static final String SQL = "psql -h db -U postgres -tAc ";
    private static final String LOCAL_SQL = "psql -h localhost -U postgres -tAc ";

    StopChecks(Lab lab) {
        super(lab);
    }

    @Test
    @Order(1)
    @Execution(ExecutionMode.CONCURRENT)
    void aHelmReleaseWithRedisAndPostgresKeepsItsDataThroughSleepsAndUpgrades() {
        Sleeper shop = new Sleeper(cluster, "release");
        IntConsumer deploy = replicas -> cluster.helm(
                        "release",
                        shop.web(replicas),
                        Servers.redis("redis").deployment(),
                        Servers.postgres("db", "release").as("StatefulSet", "{}"),
                        Sleeper.rule("app", "selector: {}, mode: Enforce, idleAfter: 15s"))
                .output();
        cluster.apply("release");
        deploy.accept(1);
        cluster.awaitReady("release", "web", "redis", "db");
        cluster.inPod("release", "deploy/redis", "redis-cli set order 42");
        eventually(() -> cluster.inPod(
                "release", "statefulset/db", LOCAL_SQL + "'create table if not exists orders as select 7'"));

        shop.await("Asleep");
        assertThat(shop.replicas()).isEqualTo("redis=1 web=0 db=0");
        assertThat(ebb.run("rules", "-n", "release")).contains("Deployment redis (EphemeralData)");
        assertThat(ebb.run("recommend", "-n", "release", "-o", "json"))
                .contains("HAS_RULE")
                .doesNotContain("mode: DryRun");
        eventually(() -> assertThat(shop.kubectl("describe", "deployment/web"))
                .contains("by the AutoStoppingRule app (no use for 15s)", "ebb.dev/restore-replicas: 1"));

        for (int replicas : List.of(2, 1)) {
            deploy.accept(replicas);
            shop.awaitRestored("redis=1 web=%d db=1".formatted(replicas));
            eventually(
                    () -> assertThat(shop.kubectl("describe", "statefulset/db")).doesNotContain("ebb.dev/stopped"));
            deploy.accept(replicas);
            shop.await("Asleep");
        }
        assertThat(cluster.inPod("release", "deploy/redis", "redis-cli get order; " + SQL + "'select * from orders'"))
                .isEqualTo("42\n7\n");
        assertThat(shop.events()).doesNotContain("Contested");
        shop.remove();
    }

    @Test
    @Order(2)
    @Execution(ExecutionMode.CONCURRENT)
    void aJobThatStartsDuringTheStopKeepsItsDatabaseAndAWakeFiresNoMissedOne() {
        Sleeper app = new Sleeper(cluster, "jobs");
        String queries = "for i in $(seq 40); do " + SQL + "'select 1' || exit; sleep 0.3; done";
        app.deployWith(
                "idleAfter: 1h, suspendCronJobs: true",
                Servers.postgres("db", "jobs").as("StatefulSet", "{}"),
                Servers.withPrograms("report", queries)
                        .cronJob()
                        .replace("\"suspend\":true", "\"suspend\":false")
                        .replace("@daily", "0 0 29 2 *"));
        eventually(() -> cluster.inPod("jobs", "statefulset/db", LOCAL_SQL + "'select 1'"));
        eventually(() -> {
            app.ask("sleep");
            assertThat(app.status(".phase")).isEqualTo("Stopping");
        });
        app.kubectl("create", "job", "now", "--from=cronjob/report");
        app.kubectl("wait", "job/now", "--for=condition=Complete", "--timeout=120s");
        assertThat(cluster.field("jobs", "job/now", ".status.failed")).isEmpty();
        assertThat(app.events()).contains("a Job of CronJob report is under way");

        app.sleep()
                .kubectl(
                        "patch",
                        "cronjob/report",
                        "--subresource=status",
                        "-p",
                        "status: {lastScheduleTime: '2020-03-01T00:00:00Z'}");
        app.ask("wake");
        app.awaitRestored("db=1");
        assertThat(cluster.field("jobs", "cronjob/report", ".spec.suspend")).isEqualTo("false");
        assertThat(Instant.parse(cluster.field("jobs", "cronjob/report", ".status.lastScheduleTime")))
                .isAfter(Instant.parse(cluster.field("jobs", "job/now", ".status.completionTime")));
        assertThat(app.kubectl("get", "jobs", "-o", "name")).isEqualTo("job.batch/now\n");
        app.remove();
    }

    @Test
    @Order(3)
    @Execution(ExecutionMode.CONCURRENT)
    void workThatShowsOnlyAsCpuAndAnExecSessionRunToTheirEnds() {
        Sleeper app = new Sleeper(cluster, "busy");
        String work =
                "until [ -e /tmp/go ]; do sleep 1; done; timeout 40 sha256sum /dev/zero; echo done >>/notes/all; sleep 86400";
        app.deploy(app.server("web", work)
                .container("resources: {requests: {cpu: 100m}, limits: {cpu: 100m}}")
                .service("type: NodePort")
                .deployment());
        cluster.inPod("busy", "deploy/web", "touch /tmp/go");
        app.edit("idleAfter: 10s");
        app.await(".reason", "Computing");
        app.await("Asleep");
        assertThat(app.notes()).containsExactly("done");

        app.edit("idleAfter: 1h");
        app.kubectl("scale", "deployment/web", "--replicas=1");
        app.awaitRestored("web=1");
        app.kubectl("scale", "deployment/web", "--replicas=2");
        app.await(".timer.cause", "admin scaled deployments/web");
        CompletableFuture<String> session = CompletableFuture.supplyAsync(
                () -> cluster.inPod("busy", "deploy/web", "sleep 40; echo survived"), Thread.ofVirtual()::start);
        eventually(() -> assertThat(app.status(".timer.cause")).contains("ran a command"));
        app.edit("idleAfter: 10s");
        app.await(".reason", "Exec");
        assertThat(session.join()).isEqualTo("survived\n");
        app.await("Asleep");
        app.remove();
    }

    @Test
    @Order(4)
    @Execution(ExecutionMode.CONCURRENT)
    void aConsumerAndATunnelAreLeftRunningAndAWorkerWithAMetricsServiceIsAtWork() {
        cluster.apply(
                "brokers",
                Servers.redis("redis").deployment(),
                new App("queue", "node1", App.SERVE).service().deployment());
        cluster.awaitRouted("brokers", "redis", "node2");
        String pop = "redis-cli -h redis.brokers --raw blpop %s 0 | tail -n 1";
        Sleeper app = new Sleeper(cluster, "consumers");
        App tunnelled = Servers.withPrograms("site", App.SERVE).service();
        app.deployWith(
                "idleAfter: 10s",
                app.web(1),
                Servers.withPrograms("worker", "while :; do echo got $(%s); done".formatted(pop.formatted("jobs")))
                        .deployment(),
                tunnelled
                        .sidecar("while :; do wget -qO- localhost:8080; %s; done".formatted(pop.formatted("requests")))
                        .deployment());
        Sleeper poller = new Sleeper(cluster, "pollers");
        poller.deployWith(
                "idleAfter: 5s",
                new App("worker", "node1", "httpd -p 8080; while sleep 1; do wget -qO- queue.brokers; done")
                        .service("ports: [{name: metrics, port: 9090, targetPort: 8080}]")
                        .deployment());

        app.await("Asleep");
        assertThat(app.replicas()).isEqualTo("site=1 web=0 worker=1");
        assertThat(app.status(".leftRunning[*].reason")).isEqualTo("Tunnel Consumer");
        cluster.inPod("brokers", "deploy/redis", "redis-cli lpush jobs parcel");
        eventually(() -> assertThat(app.kubectl("logs", "deploy/worker")).contains("got parcel"));
        poller.await(".reason", "Working");
        assertThat(poller.events()).doesNotContain("Stopping");

        app.edit("stopAnyway: [worker]");
        eventually(() ->
                assertThat(app.status(".phase") + " " + app.replicas()).isEqualTo("Asleep site=1 web=0 worker=0"));
        Stream.of(app, poller, new Sleeper(cluster, "brokers")).forEach(Sleeper::remove);
    }

    @Test
    @Order(5)
    @Execution(ExecutionMode.CONCURRENT)
    void whatACollectorPushesIsUseAndWakesItsStore() {
        Sleeper store = new Sleeper(cluster, "pushed");
        store.deploy(store.server("web", App.WAIT)
                .container("ports: [{name: http-metrics, containerPort: 8080}]")
                .service()
                .deployment());
        cluster.apply("pushers", new App("alloy", "node1", App.WAIT).deployment());
        cluster.awaitReady("pushers", "alloy");
        cluster.awaitRouted("pushed", "web", "node1");
        String push = "wget -qO- --post-data $(head -c 20000 /dev/zero | tr '\\0' x) web.pushed/cgi-bin/note";
        assertThat(cluster.inPod("pushers", "deploy/alloy", push)).contains("noted");
        store.await(".message", "used by pushers/alloy");

        String since = store.sleep().status(".since");
        assertThat(cluster.inPod("pushers", "deploy/alloy", "wget -qO- web.pushed/metrics"))
                .isEmpty();
        assertThat(store.status(".since")).isEqualTo(since);
        assertThat(cluster.inPod("pushers", "deploy/alloy", push)).contains("noted");
        assertThat(store.notes()).hasSize(2);
        Stream.of(store, new Sleeper(cluster, "pushers")).forEach(Sleeper::remove);
    }

    @Test
    @Order(6)
    @Execution(ExecutionMode.CONCURRENT)
    void aCallerThatWouldMissTheWakerIsNamedAndTheWakerAdmitsNoMoreThanThePods() {
        Sleeper app = new Sleeper(cluster, "called");
        String policy = "{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: own}, spec: {%s}}";
        cluster.apply(
                "callers",
                new App("direct", "node1", App.WAIT).deployment(),
                new App("fenced", "node1", App.WAIT).deployment(),
                policy.formatted(
                        "podSelector: {}, policyTypes: [Egress], egress: [{to: [{namespaceSelector: {}, podSelector: {matchLabels: {app: web}}}]}]"));
        app.deploy(
                app.server("web", App.WAIT)
                        .service("{type: NodePort, externalTrafficPolicy: Local}")
                        .deployment(),
                policy.formatted("podSelector: {matchLabels: {app: web}}, ingress: [{from: [{podSelector: {}}]}]"));
        app.await(".reason", "NodeLocalService");
        app.kubectl("patch", "service/web", "-p", "spec: {externalTrafficPolicy: Cluster}");

        cluster.awaitReady("callers", "direct", "fenced");
        cluster.awaitRouted("called", "web", "node1");
        cluster.call("callers", "deploy/fenced", "web.called", 80, 1);
        app.await(".reason", "NetworkPolicy");
        String cure = app.status(".message");
        assertThat(cure).startsWith("callers/fenced calls the Service web");
        cluster.apply("callers", cure.substring(cure.indexOf('\n')));
        cluster.kubectl(
                "callers", "patch", "networkpolicy/own", "-p", "spec: {podSelector: {matchLabels: {app: fenced}}}");

        cluster.call("callers", "deploy/direct", cluster.podField("called", "web", ".status.podIP"), 8080, 1);
        app.await(".reason", "DirectCaller");
        assertThat(app.status(".message"))
                .startsWith("callers/direct has called Deployment web at a pod's own address");
        cluster.kubectl("callers", "delete", "deployment/direct", "--cascade=foreground");

        String port = app.sleep().status(".routes[0].port");
        assertThat(cluster.field("called", "networkpolicy/ebb-waker", ".spec.ingress[*].ports[*].port"))
                .isEqualTo("7448 " + port);
        assertThat(cluster.field("called", "networkpolicy/ebb-waker", ".spec.ingress[1].from[*]"))
                .startsWith("{\"podSelector\":{}} {\"namespaceSelector\"")
                .contains("ebb-system", "controller");
        Stream.of(app, new Sleeper(cluster, "callers")).forEach(Sleeper::remove);
    }

    @Test
    @Order(7)
    @Execution(ExecutionMode.CONCURRENT)
    void aCanaryOutsideTheRuleAnswersEveryCallOfAForcedWindow() {
        Sleeper app = new Sleeper(cluster, "canary");
        app.deploy(
                app.server("web", App.WAIT)
                        .metadata("labels: {site: shop}")
                        .service("{type: NodePort, selector: {app: null, site: shop}}")
                        .deployment()
                        .replace("\"app\":null,", ""),
                app.server("canary", App.WAIT)
                        .metadata("labels: {site: shop}")
                        .as("Deployment", "metadata: {labels: {ebb.dev/exclude: 'true'}}"));
        app.openWindow(true);
        app.await("Asleep");
        assertThat(app.replicas()).isEqualTo("canary=1 web=0");
        assertThat(app.curl(app.nodePort() + "/?[1-60]").lines())
                .containsOnly("hello")
                .hasSize(60);
        app.remove();
    }

    @Test
    @Order(8)
    @Execution(ExecutionMode.CONCURRENT)
    void noServiceLeadsToAPodThatHasBeenToldToEnd() {
        Sleeper app = new Sleeper(cluster, "ending");
        // Each notes its name at SIGTERM, and then stays for a while.
        String lingering =
                "cd /tmp; echo hello >index.html; httpd -p 8080; trap 'echo $HOSTNAME >>/notes/all; sleep 3; exit' TERM; sleep 86400 & wait";
        Function<String, App> server =
                name -> app.server(name, App.WAIT).script(lingering).pod("terminationGracePeriodSeconds: 10");
        app.deploy(
                server.apply("web").service("publishNotReadyAddresses: true").deployment(),
                server.apply("db").service().as("StatefulSet", "spec: {replicas: 2}"));
        app.ask("sleep");
        Set<String> seenEnding = new HashSet<>();
        eventually(() -> {
            List<String> ending = cluster.onHost("node2", "cat /var/lib/notes/ending/all 2>/dev/null || true")
                    .lines()
                    .toList();
            List<String> routed = Tree.parse(app.kubectl("get", "endpointslices", "-o", "json"))
                    .each("items")
                    .flatMap(slice -> slice.each("endpoints"))
                    .filter(each -> each.is("conditions", "ready"))
                    .map(each -> each.text("targetRef", "name"))
                    .toList();
            if (!ending.isEmpty()) {
                seenEnding.addAll(routed);
            }
            assertThat(ending).hasSize(3);
        });
        assertThat(seenEnding)
                .as("the endpoints from the first SIGTERM on")
                .isNotEmpty()
                .allMatch(name -> name.startsWith("ebb-waker"));
        app.await("Asleep");
        app.ask("wake");
        app.awaitRestored("web=1 db=2");
        app.remove();
    }

    @Test
    @Order(9)
    @Execution(ExecutionMode.CONCURRENT)
    void aPodThatIsBeingDrainedCannotBeMarkedReadyUntilTheStopIsOver() {
        Sleeper app = new Sleeper(cluster, "drained");
        app.deployWith("idleAfter: 1h, waker: {settleFor: 1h}", app.web(1)).ask("sleep");
        app.await("Stopping");
        String pod = "pod/" + cluster.podField("drained", "web", ".metadata.name");
        Consumer<String> mark = condition -> app.kubectl(
                "patch",
                pod,
                "--subresource=status",
                "-p",
                "status: {conditions: [{type: Ready, %s}]}".formatted(condition));
        mark.accept("status: 'False', reason: StoppedByEbb, message: the rule app is about to stop it");
        assertThatThrownBy(() -> mark.accept("status: 'True'")).hasMessageContaining("keeps it unready");
        app.ask("wake");
        cluster.awaitReady("drained", "web");
        app.remove();
    }
}
