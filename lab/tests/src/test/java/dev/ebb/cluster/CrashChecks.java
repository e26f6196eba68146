package dev.ebb.cluster;

import static dev.ebb.cluster.Cluster.SYSTEM;
import static dev.ebb.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.harness.Lab;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** Controllers that die or are removed while applications sleep. The last test uninstalls Ebb. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
abstract class CrashChecks extends Checks {
    CrashChecks(Lab lab) {
        super(lab);
    }

    private Sleeper twoTiers(String namespace) {
        Sleeper app = new Sleeper(cluster, namespace);
        // db is not ready while a file says so.
        App db = app.server("db", App.WAIT)
                .container("readinessProbe: {httpGet: null, exec: {command: [test, '!', -e, /notes/wait]}}");
        return app.deployWith(
                "idleAfter: 1h, startOrder: [db]", app.web(3), db.service().deployment());
    }

    @Test
    @Order(1)
    @Tag("slow")
    void withTheControllersKilledInEachPhaseTheRightReplicasComeBack() {
        Map<String, Sleeper> apps = Stream.of("stopping", "asleep", "waking", "awake")
                .map(name -> CompletableFuture.supplyAsync(() -> twoTiers(name), Thread.ofVirtual()::start))
                .toList()
                .stream()
                .map(CompletableFuture::join)
                .collect(Collectors.toMap(Sleeper::namespace, app -> app));
        Sleeper stopping = apps.get("stopping");
        Sleeper asleep = apps.get("asleep");
        Sleeper waking = apps.get("waking");
        Sleeper awake = apps.get("awake");
        asleep.ask("sleep");
        waking.sleep();
        cluster.onHost("node2", "touch /var/lib/notes/waking/wait");
        waking.ask("wake");
        waking.await(".workloads[0].state", "Started");
        asleep.await("Asleep");
        stopping.ask("sleep");
        stopping.await(".workloads[1].state", "Stopped");

        killControllers();

        assertThat(Stream.of(stopping, asleep, waking, awake).map(app -> app.status(".phase") + " " + app.replicas()))
                .containsExactly("Stopping db=1 web=0", "Asleep db=0 web=0", "Waking db=1 web=0", "Awake db=1 web=3");
        String call = asleep.nodePort();
        CompletableFuture<String> held =
                CompletableFuture.supplyAsync(() -> asleep.curl(call), Thread.ofVirtual()::start);
        cluster.onHost("node2", "rm /var/lib/notes/waking/wait");
        cluster.kubectl(SYSTEM, "scale", "statefulset/ebb-controller", "--replicas=1");

        assertThat(held.join()).contains("hello");
        // It may wake instead: a controller with no store can't tell the last one's route probes from use.
        eventually(() -> assertThat(stopping.status(".phase")).isIn("Asleep", "Awake"));
        assertThat(stopping.curl(stopping.nodePort())).contains("hello");
        Stream.of(stopping, asleep, waking, awake).forEach(app -> app.awaitRestored("db=1 web=3"));
        assertThat(awake.status(".conditions[?(@.type=='Idle')].status")).isNotEqualTo("True");
    }

    /** With SIGKILL, and so that none comes back. Their volumes go too. */
    private void killControllers() {
        String pods = cluster.kubectl(
                SYSTEM,
                "get",
                "pods",
                "-l",
                "app.kubernetes.io/component=controller",
                "-o",
                "jsonpath={.items[*].metadata.uid}");
        String kill =
                "find /sys/fs/cgroup -path '*pod%s*' -name cgroup.procs -exec cat {} + | sort -u | xargs -r kill -9 || true";
        String script = Stream.of(pods.split(" ")).map(kill::formatted).collect(Collectors.joining("; "));
        List.of("node1", "node2").forEach(node -> cluster.onHost(node, script));
        cluster.kubectl(SYSTEM, "scale", "statefulset/ebb-controller", "--replicas=0");
        cluster.kubectl(SYSTEM, "delete", "pods", "-l", "app.kubernetes.io/component=controller", "--grace-period=1");
    }

    @Test
    @Order(2)
    @Tag("slow")
    void aStreamThroughAWakerOnANodeWithNoAgentKeepsItsApplicationAwake() {
        Sleeper app = new Sleeper(cluster, "unseen");
        String installed = cluster.field(SYSTEM, "daemonset/ebb-agent", ".spec");
        cluster.kubectl(
                SYSTEM,
                "patch",
                "daemonset/ebb-agent",
                "-p",
                "spec: {updateStrategy: {type: OnDelete, rollingUpdate: null}, template: {spec: {nodeSelector: {kubernetes.io/hostname: node2}}}}");
        app.deployWith(
                "idleAfter: 1h, keepAwake: {openConnections: false}",
                new App("web", "node2", "exec nc -ll -p 8080 -e cat")
                        .service("type: NodePort")
                        .deployment());
        cluster.lab().kubectl("cordon", "node2");
        app.sleep();
        cluster.lab().kubectl("uncordon", "node2");
        app.edit("idleAfter: 5s");
        // It outlasts the time for which the waker keeps the route.
        String stream = "for i in $(seq 70); do echo $i; sleep 1; done | busybox nc "
                + app.nodePort().replace(':', ' ');
        assertThat(cluster.onHost("outside", stream).lines()).hasSize(70);
        assertThat(app.status(".saved.sleeps")).isEqualTo("1");
        app.remove();
        cluster.kubectl(
                SYSTEM,
                "patch",
                "daemonset/ebb-agent",
                "--type=json",
                "-p",
                "[{op: replace, path: /spec, value: %s}]".formatted(installed));
    }

    @Test
    @Order(3)
    void uninstallingRestoresWhatSleepsThoughNoControllerRunsAndABackupHasDroppedAStatus() {
        Sleeper app = new Sleeper(cluster, "left");
        Sleeper restored = new Sleeper(cluster, "restored");
        restored.deploy(restored.web(2)).ask("sleep");
        app.deploy(app.web(3)).sleep();
        restored.await("Asleep");
        eventually(
                () -> assertThat(restored.kubectl("describe", "deployment/web")).contains("ebb.dev/restore-replicas"));
        killControllers();
        restored.kubectl(
                "patch", Sleeper.RULE, "--type=json", "--subresource=status", "-p", "[{op: remove, path: /status}]");

        cluster.onHost("outside", "helm uninstall ebb --namespace ebb-system --timeout 2m");

        assertThat(restored.replicas()).isEqualTo("web=2");
        app.awaitRestored("web=3");
        assertThat(cluster.field("left", Sleeper.RULE, ".metadata.finalizers")).isEmpty();
        assertThat(cluster.lab()
                        .kubectl("get", "deployments", "-A", "-l", "app.kubernetes.io/name=ebb-waker", "-o", "name"))
                .isEmpty();
        eventually(() -> assertThat(app.curl("-m 2 " + app.nodePort())).contains("hello"));
    }
}
