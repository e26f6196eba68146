package dev.ebb.cluster;

import static dev.ebb.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.harness.Lab;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Changes of size that break real programs, or that can't cure them. */
abstract class TrialChecks extends Checks {
    /** Its heap is a quarter of its limit, and it holds 150 MiB. Only this file tells that it is a JVM. */
    private static final String JVM = """
            apiVersion: v1
            kind: ConfigMap
            metadata: {name: app}
            data:
              start: exec /jdk/bin/java -XX:+UseSerialGC -XX:TieredStopAtLevel=1 /app/App.java
              App.java: |
                static byte[][] held = new byte[600][256 << 10];
                void main() throws Exception {
                  var server = com.sun.net.httpserver.HttpServer.create(new InetSocketAddress(8080), 0);
                  server.createContext("/", call -> { call.sendResponseHeaders(200, 2); call.getResponseBody().write("ok".getBytes()); call.close(); });
                  server.start();
                }
            """;

    /** Refuses to start with a limit below 200 MiB. */
    private static final String FUSSY =
            "[ $(cat /sys/fs/cgroup/memory.max /sys/fs/cgroup/memory/memory.limit_in_bytes 2>/dev/null) -gt 200000000 ]"
                    + " || exit 3; httpd -p 8080; until rm /tmp/restart 2>/dev/null; do sleep 1; done";

    TrialChecks(Lab lab) {
        super(lab);
    }

    private static App fussy() {
        return new App("web", "node1", FUSSY)
                .container(Scaled.LARGE)
                .container("readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 1}");
    }

    private static String hungry(String name, int mebibytes) {
        return new App(
                        name,
                        "node1",
                        "dd if=/dev/zero bs=%dM count=1 of=/dev/null && exec sleep 86400".formatted(mebibytes))
                .container("resources: {requests: {cpu: 10m, memory: 32Mi}, limits: {memory: 48Mi}}")
                .deployment();
    }

    private void assertUndone(Scaled scaled, String limit) {
        eventually(() -> assertThat(scaled.status(".floors[0].resources.limits.memory"))
                .as(() -> scaled.status(""))
                .isEqualTo(limit));
        eventually(() -> assertThat(scaled.pod(".spec.containers[0].resources.limits.memory"))
                .isEqualTo(limit));

        eventually(() -> assertThat(
                        cluster.kubectl(scaled.namespace(), "events", "--for", "workloadscaler/web", "--types=Warning"))
                .contains("Undone"));
        new Sleeper(cluster, scaled.namespace()).remove();
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void aCutDuringSleepThatBreaksAJvmIsUndoneWhileItsCallerIsHeld() {
        Sleeper app = new Sleeper(cluster, "jvm")
                .deploy(
                        JVM,
                        Servers.withPrograms("web", "exec sh /app/start")
                                .pod(
                                        "volumes: [{name: jdk, hostPath: {path: '%s'}}, {name: app, configMap: {name: app}}]"
                                                .formatted(System.getProperty("java.home")))
                                .container("""
                        volumeMounts: [{name: jdk, mountPath: /jdk, readOnly: true}, {name: app, mountPath: /app}]
                        readinessProbe: {httpGet: {port: 8080}, periodSeconds: 2}
                        resources: {requests: {cpu: 50m, memory: 1Gi}, limits: {memory: 1Gi}}
                        """)
                                .service("type: NodePort")
                                .deployment());
        Scaled jvm = Scaled.deployment(cluster, "jvm", "web").scale("Preview", "");
        eventually(() -> assertThat(app.curl(app.nodePort()) + jvm.status(".recommendation.containers[0].observed"))
                .startsWith("ok1m"));
        app.sleep();
        jvm.scale("Auto", "");
        eventually(() ->
                assertThat(jvm.template("deployment")).as(() -> jvm.status("")).contains("512Mi"));

        assertThat(app.curl(app.nodePort())).isEqualTo("ok");
        assertUndone(jvm, "1Gi");
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void aStatefulSetsBrokenPodIsReplacedAndNoOtherMayBe() {
        cluster.apply("fussy-set", fussy().as("StatefulSet", "{}"));
        Scaled set = new Scaled(cluster, "fussy-set", "web", "apiVersion: apps/v1, kind: StatefulSet");
        cluster.awaitReady("fussy-set", "web");
        assertThatThrownBy(() -> cluster.kubectl(
                        "fussy-set", "delete", "pod/web-0", "--as=system:serviceaccount:ebb-system:ebb-controller"))
                .hasMessageContaining("only delete a pod that is not ready");
        assertUndone(set.scale("Auto", Scaled.SHRINK).awaitRecommended(), "256Mi");
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void aCutInPlaceIsUndoneWhenTheContainerFailsToRestart() {
        cluster.apply("fussy-pod", fussy().deployment());
        Scaled web = Scaled.deployment(cluster, "fussy-pod", "web");
        web.scale("InPlaceOrRecreate", Scaled.SHRINK).awaitRecommended().awaitShrunk();
        cluster.inPod("fussy-pod", "deploy/web", "touch /tmp/restart");
        assertUndone(web, "256Mi");
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void helmStillUpgradesAndAPersonsUndoIsRespected() {
        String manifest =
                new App("web", "node1", App.WAIT).container(Scaled.LARGE).deployment();
        cluster.apply("charted");
        cluster.helm("charted", manifest).output();
        Scaled web = Scaled.deployment(cluster, "charted", "web");
        web.scale("Auto", Scaled.SHRINK).awaitRecommended().awaitShrunk();

        cluster.helm("charted", manifest).output();
        assertThat(web.template("deployment")).contains("256Mi");
        eventually(() ->
                assertThat(web.template("deployment")).as(() -> web.status("")).isEqualTo(Scaled.SMALL));
        web.awaitShrunk();

        cluster.kubectl("charted", "rollout", "undo", "deployment/web");
        assertUndone(web, "256Mi");
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void whatIsKilledAtItsStartIsRaisedUntilItRunsOrItsCapIsNamed() {
        cluster.apply("starved", hungry("cured", 90), hungry("capped", 150));
        Scaled cured = Scaled.deployment(cluster, "starved", "cured")
                .scale("InPlaceOrRecreate", "memory: {limits: {max: 600Mi}}");
        Scaled capped = Scaled.deployment(cluster, "starved", "capped").scale("Auto", "memory: {limits: {max: 100Mi}}");

        capped.await("OutOfMemory");
        assertThat(capped.status(".message")).contains("100Mi");
        eventually(() -> assertThat(cured.status(".trial.state"))
                .as(() -> cured.status(""))
                .isEqualTo("Passed"));
        assertThat(cured.pod(".spec.containers[0].resources.limits.memory")).isEqualTo("112Mi");
        assertThat(cluster.field("starved", "deployment/capped", ".metadata.generation"))
                .as("after two raises")
                .isEqualTo("3");
        new Sleeper(cluster, "starved").remove();
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void aSleepingWorkloadIsNotRaisedPastTheQuotaOfItsWake() {
        Sleeper app = new Sleeper(cluster, "tight");
        app.deploy(
                "{apiVersion: v1, kind: ResourceQuota, metadata: {name: quota}, spec: {hard: {requests.memory: 356Mi}}}",
                app.web(2));
        Scaled web = Scaled.deployment(cluster, "tight", "web");
        web.scale("Auto", "memory: {requests: {min: 200Mi}}").awaitRecommended().await("Quota");
        app.sleep();
        eventually(() -> assertThat(web.status(".message")).contains("beside the pods that are yet to come"));
        assertThat(app.curl(app.nodePort())).isEqualTo("hello\n");
        app.awaitRestored("web=2");
        assertThat(web.template("deployment")).contains("8Mi");
        app.remove();
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void aLimitThatThrottlesIsNamedAndRaisedWhereThatIsAllowed() {
        cluster.apply(
                "throttled",
                new App("web", "node1", "while :; do :; done")
                        .container("resources: {requests: {cpu: 50m, memory: 16Mi}, limits: {cpu: 50m}}")
                        .deployment());
        Scaled web = Scaled.deployment(cluster, "throttled", "web");
        web.scale("Auto", "memory: {requests: {max: 16Mi}}").awaitRecommended().await("Throttled");
        web.scale("Preview", "cpu: {scalingPolicy: RequestsAndLimits}");
        eventually(() -> assertThat(web.status(".recommendation.containers[0].cpu.limit"))
                .isEqualTo("63m"));
        new Sleeper(cluster, "throttled").remove();
    }
}
