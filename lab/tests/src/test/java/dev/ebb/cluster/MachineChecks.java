package dev.ebb.cluster;

import static dev.ebb.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.harness.Lab;
import dev.ebb.v1.GetDiagnosesResponse;
import java.time.Duration;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** An application that machines never leave alone goes to sleep, stays asleep, and wakes for a person. */
abstract class MachineChecks extends Checks {
    MachineChecks(Lab lab) {
        super(lab);
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    @Tag("slow")
    void aReleaseSleepsUnderItsRecommendedRuleAndStaysAsleepAfterOnePatch() {
        Sleeper shop = new Sleeper(cluster, "machines");
        String rule = "autostoppingrules.ebb.dev/shop";
        cluster.apply("machines");
        cluster.helm(
                        "machines",
                        // Less than its waker takes would get no rule.
                        shop.server("web", App.WAIT)
                                .container("resources: {requests: {cpu: 50m, memory: 64Mi}}")
                                .service("type: NodePort")
                                .deployment(),
                        Shared.ingress("machines.test", "web"),
                        new App("nightly", "node2", "true").cronJob())
                .output();
        eventually(() -> shop.curl(Sleeper.viaIngress("machines.test", "/")));
        cluster.apply(
                "machine-callers",
                new App(
                                "uptime",
                                "node1",
                                "while sleep 4; do wget -qO- -U Acmewatch/1.0 --header 'Host: machines.test' http://traefik.shared; done >/dev/null")
                        .deployment());

        eventually(() -> assertThat(ebb.run("recommend", "-n", "machines", "-o", "json"))
                .contains("clockwork: false", "kind: CronJob"));
        cluster.onHost("outside", Ebb.COMMAND + " recommend -n machines -o yaml | kubectl apply -f -");
        shop.kubectl("patch", rule, "--type=merge", "-p", "spec: {mode: Enforce, idleAfter: 10s}");

        // The waker does not know this monitor, and the status tells of that.
        eventually(() -> assertThat(cluster.field("machines", rule, ".status.wakes[0]"))
                .contains("Acmewatch/1.0", "healthUserAgents"));
        eventually(() -> assertThat(cluster.field("machines", rule, ".status.wakes[0].inARow"))
                .isIn("2", "3"));
        eventually(() -> assertThat(cluster.field("machines", rule, ".status.pause.reason"))
                .isEqualTo("BackingOff"));
        cluster.onHost(
                "outside",
                ebb.ask(GetDiagnosesResponse.newBuilder(), "why", "machines")
                        .getDiagnoses(0)
                        .getPatchCommand());
        eventually(() ->
                assertThat(cluster.field("machines", rule, ".status.phase")).isEqualTo("Asleep"));
        String since = cluster.field("machines", rule, ".status.since");
        Awaitility.await()
                .pollInSameThread()
                .pollInterval(Duration.ofSeconds(2))
                .during(Duration.ofSeconds(20))
                .atMost(Duration.ofSeconds(60))
                .until(() -> cluster.field("machines", rule, ".status.since").equals(since));

        assertThat(shop.curl(Sleeper.viaIngress("machines.test", "/"))).contains("hello");
        shop.remove();
        new Sleeper(cluster, "machine-callers").remove();
    }
}
