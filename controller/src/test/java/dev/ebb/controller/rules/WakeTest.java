package dev.ebb.controller.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.inventory.kube.Refusal;
import dev.ebb.inventory.kube.Tree;
import java.time.Duration;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A wake ends, and says how. */
class WakeTest {
    private final Stage stage = Stage.shop();
    private final Random random = new Random(1);

    private void callEachSecond(String service, int seconds) {
        for (int second = 0; second < seconds; second++) {
            stage.visit(service, random);
            stage.pass("1s");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"no probe", "published early", "a selector that takes in a worker"})
    void callersAreHeldUntilThePortTakesConnections(String kind) {
        App web = stage.apps.get("web");
        web.start = Duration.ofSeconds(25);
        switch (kind) {
            case "no probe" -> web.container = "";
            case "published early" -> stage.services.put("web", Stage.SERVICE + ", publishNotReadyAddresses: true");
            default -> {
                App worker = stage.add("Deployment", "worker", 1);
                worker.labels = "app: web";
                worker.listens = false;
            }
        }
        stage.asleep();
        callEachSecond("web", 20);
        assertThat(stage.status().phase()).isEqualTo(Phase.WAKING);
        assertThat(stage.waker.held).hasSize(20);
        assertThat(stage.pass("15s").status().phase()).isEqualTo(Phase.AWAKE);
        assertThat(stage.delivered).isEqualTo(20);
        assertThat(stage.routed.get("web")).containsAll(web.addresses());
    }

    @Test
    void noServiceIsHeldWithoutAWakerToCarryIt() {
        stage.apps.get("web").container = "";
        stage.asleep().wakerUp = false;
        assertThat(stage.pass("35s").routed.get("web")).hasSize(3);
    }

    @Test
    void aMemberThatNeverGetsReadyIsNamedAndTheTimerWorksAgain() {
        stage.asleep().apps.get("web").ready = false;
        stage.demand = "called";
        assertThat(stage.pass("6m").status().phase()).isEqualTo(Phase.AWAKE);
        assertThat(stage.condition("Woken").message()).isEqualTo("Deployment web does not come up: no pod is ready");
        assertThat(stage.status().message()).contains("Deployment web");
        assertThat(stage.waker.application().getWorkloads(2).getTrouble()).isNotEmpty();
        assertThat(stage.pass("7m").waker.runs()).isFalse();
        stage.asleep();
    }

    @Test
    void aCallIsStillDeliveredToAMemberThatComesUpAfterTheWakeHasEnded() {
        stage.spec = "workloads: [{kind: Deployment, name: web}]";
        stage.traffic.clear();
        stage.asleep().apps.get("web").start = Duration.ofMinutes(4);
        callEachSecond("web", 1);
        assertThat(stage.pass("3m").status().phase()).isEqualTo(Phase.AWAKE);
        assertThat(stage.pass("70s").delivered).isOne();
        assertThat(stage.condition("Woken")).isNull();
        assertThat(stage.waker.isIn("web")).isFalse();
    }

    @Test
    void aWorkloadWhoseScalingIsRefusedHoldsUpNoOther() {
        stage.traffic.clear();
        stage.asleep().api.faults = new FakeApiServer.Faults() {
            @Override
            public void before(String verb, String path) throws Refusal {
                if (path.contains("/api/scale")) {
                    throw new Refusal(403, "frozen");
                }
            }
        };
        stage.demand = "called";
        assertThat(stage.settle().replicas()).isEqualTo(Map.of("web", 3, "api", 0, "db", 1));
        assertThat(stage.status().message()).contains("frozen");
    }

    @Test
    void itWakesWithNoLeaseWhileTheServerShedsAllThatAWakeCanDoWithout() {
        stage.asleep().leading = false;
        stage.api.faults = new FakeApiServer.Faults() {
            @Override
            public void before(String verb, String path) throws Refusal {
                if (path.matches(".*(networkpolicies|limitranges|resourcequotas|namespaces/shop)")) {
                    throw new Refusal(429, "too many requests");
                }
            }
        };
        stage.pass("1m").demand = "called";
        assertThat(stage.settle().replicas()).isEqualTo(Map.of("web", 3, "api", 2, "db", 1));
        assertThat(stage.pass("20m").status().phase())
                .as("but it stops nothing")
                .isEqualTo(Phase.AWAKE);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "limitranges | limits: [{type: Container, min: {cpu: 50m}}] | 50m 64Mi 1 256Mi",
                "limitranges | limits: [{type: Pod, max: {cpu: 500m, memory: 128Mi}}] | 10m 64Mi 500m 128Mi",
                "limitranges | limits: [{type: Container, maxLimitRequestRatio: {cpu: 2, memory: 1}}] | 50m 96Mi 100m 96Mi",
                "limitranges | limits: [{type: Container, min: {cpu: 2, memory: 1Gi}}] | 2 1Gi 2 1Gi",
                "resourcequotas | hard: {limits.cpu: 200m, requests.memory: 40Mi} | 10m 40Mi 200m 256Mi"
            })
    void theWakerFitsItsNamespace(String resource, String spec, String sizes) {
        stage.objects.put(resource, "spec: {%s}".formatted(spec));
        Tree resources = stage.asleep()
                .api
                .made
                .get("deployments", WakerDeployment.NAME)
                .each("spec", "template", "spec", "containers")
                .findFirst()
                .orElseThrow()
                .at("resources");
        assertThat(Stream.of("requests", "limits")
                        .flatMap(part -> Stream.of("cpu", "memory").map(each -> resources.text(part, each))))
                .containsExactly(sizes.split(" "));
    }

    @Test
    void aQuotaMustHaveRoomForTheWakerBesideEveryPodThatAWakeBringsBack() {
        stage.objects.put(
                "resourcequotas", "{spec: {hard: {requests.memory: 6Gi}}, status: {used: {requests.memory: 5Gi}}}");
        stage.apps.get("web").pods = 2;
        assertThat(stage.pass("1s").condition("Stoppable").reason()).isEqualTo("NoRoomForWaker");
        assertThat(stage.pass("1h").done).isEmpty();
    }

    @Test
    void aRefusalOfTheWakersPodShowsAtOnce() {
        stage.waker.refusal = "violates PodSecurity";
        stage.askToSleep();
        assertThat(stage.pass("1s").status().phase()).isEqualTo(Phase.AWAKE);
        assertThat(stage.status().message()).isEqualTo("the waker is not available: violates PodSecurity");
    }

    @Test
    void podsThatCannotBeTakenOutOfTheirServiceAreNotStopped() {
        stage.askToSleep();
        for (int second = 0; second < 60; second++) {
            stage.pass("1s").apps.get("web").withdrawn = false;
        }
        assertThat(stage.scalings()).isEmpty();
        assertThat(stage.status().reason()).isEqualTo("NotDrained");
    }
}
