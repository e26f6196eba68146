package dev.ebb.operator.sleep.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.api.rule.Member;
import dev.ebb.api.rule.Phase;
import dev.ebb.kube.ApiException;
import dev.ebb.kube.json.Tree;
import dev.ebb.operator.sleep.RuleWriter;
import dev.ebb.operator.snapshot.WakerObjects;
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
    private final SimulatedNamespace simulation = SimulatedNamespace.shop();
    private final Random random = new Random(1);

    private void callEachSecond(String service, int seconds) {
        for (int second = 0; second < seconds; second++) {
            simulation.visit(service, random);
            simulation.pass("1s");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"no probe", "published early", "a selector that takes in a worker"})
    void callersAreHeldUntilThePortTakesConnections(String kind) {
        App web = simulation.apps.get("web");
        web.start = Duration.ofSeconds(25);
        switch (kind) {
            case "no probe" -> web.container = "";
            case "published early" ->
                simulation.services.put("web", SimulatedNamespace.SERVICE + ", publishNotReadyAddresses: true");
            default -> {
                App worker = simulation.add("Deployment", "worker", 1);
                worker.labels = "app: web";
                worker.listens = false;
            }
        }
        simulation.asleep();
        callEachSecond("web", 20);
        assertThat(simulation.status().phase()).isEqualTo(Phase.WAKING);
        assertThat(simulation.waker.held).hasSize(20);
        assertThat(simulation.pass("15s").status().phase()).isEqualTo(Phase.AWAKE);
        assertThat(simulation.delivered).isEqualTo(20);
        assertThat(simulation.routed.get("web")).containsAll(web.addresses());
    }

    @ParameterizedTest
    @ValueSource(strings = {"a call", "a request"})
    void callersAreHeldInAWakeThatBeginsBeforeTheWakerHasConfirmedTheSleep(String cause) {
        App web = simulation.apps.get("web");
        web.start = Duration.ofSeconds(25);
        web.container = "";
        simulation.settle().askToSleep();
        simulation.stepUntil(Phase.ASLEEP);
        simulation.waker.reportsLag = true;
        simulation.settle();
        if (cause.equals("a request")) {
            simulation.askToWake();
            simulation.settle();
        }

        simulation.waker.reportsLag = false;
        callEachSecond("web", 20);
        assertThat(simulation.lost).isEmpty();
        assertThat(simulation.pass("15s").delivered).isEqualTo(20);
    }

    @Test
    void callersAreHeldInAWakeThatAWakerAsksForAfterASilence() {
        App web = simulation.apps.get("web");
        web.start = Duration.ofSeconds(25);
        web.container = "";
        simulation.asleep().waker.silent = true;
        callEachSecond("web", 15);
        assertThat(simulation.status().phase()).isEqualTo(Phase.ASLEEP);

        simulation.waker.silent = false;
        callEachSecond("web", 20);
        assertThat(simulation.lost).isEmpty();
        assertThat(simulation.pass("15s").delivered).isEqualTo(35);
    }

    @Test
    void aServiceIsLetGoWhenItsWakerConfirmsNothing() {
        simulation.apps.get("web").container = "";
        simulation.asleep().waker.reportsLag = true;
        simulation.askToWake();
        assertThat(simulation.pass("5s").routed.get("web")).isEmpty();
        assertThat(simulation.pass("15s").routed.get("web")).hasSize(3);
    }

    @Test
    void aScaleDownThatIsStillOnItsWayWhenTheStopEndsIsRefused() {
        App web = simulation.apps.get("web");
        simulation.askToSleep();
        assertThat(simulation.pass("1s").status().phase()).isEqualTo(Phase.STOPPING);
        String version = Integer.toString(web.version);
        simulation.demand = "called";
        assertThat(simulation.pass("1m").status().phase()).isEqualTo(Phase.AWAKE);

        Member member = simulation.status().workloads().stream()
                .filter(each -> each.name().equals("web"))
                .findAny()
                .orElseThrow();
        assertThatThrownBy(() ->
                        new RuleWriter(simulation.api).scale(SimulatedNamespace.NS, member, version, 0, simulation.now))
                .hasMessageContaining("has been modified");
        assertThat(web.annotations).isEmpty();
    }

    @Test
    void aWakeDoesNotWaitForTheMap() {
        simulation.apps.get("web").start = Duration.ofSeconds(25);
        simulation.asleep().visit("web", random);
        int before = simulation.mapReads;

        assertThat(simulation.pass("20s").replicas()).containsEntry("web", 3);
        assertThat(simulation.mapReads).isEqualTo(before);
        assertThat(simulation.pass("15s").delivered).isOne();
        assertThat(simulation.mapReads).isGreaterThan(before);
    }

    @Test
    void noServiceIsHeldWithoutAWakerToCarryIt() {
        simulation.apps.get("web").container = "";
        simulation.asleep().wakerUp = false;
        assertThat(simulation.pass("35s").routed.get("web")).hasSize(3);
    }

    @Test
    void aMemberThatNeverGetsReadyIsNamedAndTheTimerWorksAgain() {
        simulation.asleep().apps.get("web").ready = false;
        simulation.demand = "called";
        assertThat(simulation.pass("6m").status().phase()).isEqualTo(Phase.AWAKE);
        assertThat(simulation.condition("Woken").message())
                .isEqualTo("Deployment web does not come up: no pod is ready");
        assertThat(simulation.status().message()).contains("Deployment web");
        assertThat(simulation.waker.application().getWorkloads(2).getTrouble()).isNotEmpty();
        assertThat(simulation.pass("7m").waker.runs()).isFalse();
        simulation.asleep();
    }

    @Test
    void aCallIsStillDeliveredToAMemberThatComesUpAfterTheWakeHasEnded() {
        simulation.spec = "workloads: [{kind: Deployment, name: web}]";
        simulation.traffic.clear();
        simulation.asleep().apps.get("web").start = Duration.ofMinutes(4);
        callEachSecond("web", 1);
        assertThat(simulation.pass("3m").status().phase()).isEqualTo(Phase.AWAKE);
        assertThat(simulation.pass("70s").delivered).isOne();
        assertThat(simulation.condition("Woken")).isNull();
        assertThat(simulation.waker.isIn("web")).isFalse();
    }

    @Test
    void aWorkloadWhoseScalingIsRefusedHoldsUpNoOther() {
        simulation.traffic.clear();
        simulation.asleep().api.faults = new FakeApiServer.Faults() {
            @Override
            public void before(String verb, String path) throws ApiException {
                if (path.contains("/api/scale")) {
                    throw new ApiException(403, "frozen");
                }
            }
        };
        simulation.demand = "called";
        assertThat(simulation.settle().replicas()).isEqualTo(Map.of("web", 3, "api", 0, "db", 1));
        assertThat(simulation.status().message()).contains("frozen");
    }

    @Test
    void itWakesWithNoLeaseWhileTheServerShedsAllThatAWakeCanDoWithout() {
        simulation.asleep().leading = false;
        simulation.api.faults = new FakeApiServer.Faults() {
            @Override
            public void before(String verb, String path) throws ApiException {
                if (path.matches(".*(networkpolicies|limitranges|resourcequotas|namespaces/shop)")) {
                    throw new ApiException(429, "too many requests");
                }
            }
        };
        simulation.pass("1m").demand = "called";
        assertThat(simulation.settle().replicas()).isEqualTo(Map.of("web", 3, "api", 2, "db", 1));
        assertThat(simulation.pass("20m").status().phase())
                .as("but it stops nothing")
                .isEqualTo(Phase.AWAKE);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "limitranges | limits: [{type: Container, min: {cpu: 50m}}] | 50m 24Mi 1 256Mi",
                "limitranges | limits: [{type: Pod, max: {cpu: 500m, memory: 128Mi}}] | 10m 24Mi 500m 128Mi",
                "limitranges | limits: [{type: Container, maxLimitRequestRatio: {cpu: 2, memory: 1}}] | 50m 96Mi 100m 96Mi",
                "limitranges | limits: [{type: Container, min: {cpu: 2, memory: 1Gi}}] | 2 1Gi 2 1Gi",
                "resourcequotas | hard: {limits.cpu: 200m, requests.memory: 20Mi} | 10m 20Mi 200m 256Mi"
            })
    void theWakerFitsItsNamespace(String resource, String spec, String sizes) {
        simulation.objects.put(resource, "spec: {%s}".formatted(spec));
        Tree resources = simulation
                .asleep()
                .api
                .made
                .get("deployments", WakerObjects.NAME)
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
        simulation.objects.put(
                "resourcequotas", "{spec: {hard: {requests.memory: 6Gi}}, status: {used: {requests.memory: 5Gi}}}");
        simulation.apps.get("web").pods = 2;
        assertThat(simulation.pass("1s").condition("Stoppable").reason()).isEqualTo("NoRoomForWaker");
        assertThat(simulation.pass("1h").done).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"nothing else", "the controller is down", "the waker is not heard"})
    void aCallerStaysHeldLongAfterAWakeIfThePodHasFailedAgain(String meanwhile) {
        App web = simulation.apps.get("web");
        simulation.asleep().askToWake();
        assertThat(simulation.pass("1s").status().phase()).isEqualTo(Phase.AWAKE);
        web.listens = false;
        simulation.waker.held.add("web");
        simulation.waker.silent = meanwhile.equals("the waker is not heard");
        if (meanwhile.equals("the controller is down")) {
            simulation.outage("50s");
        } else {
            simulation.pass("50s");
        }
        simulation.waker.silent = false;
        web.listens = true;
        simulation.pass("10s");

        assertThat(simulation.lost).isEmpty();
        assertThat(simulation.delivered).isOne();
        assertThat(simulation.waker.runs()).isFalse();
    }

    @Test
    void aRefusalOfTheWakersPodShowsAtOnce() {
        simulation.waker.refusal = "violates PodSecurity";
        simulation.askToSleep();
        assertThat(simulation.pass("1s").status().phase()).isEqualTo(Phase.AWAKE);
        assertThat(simulation.status().message()).isEqualTo("the waker is not available: violates PodSecurity");
    }

    @Test
    void podsThatCannotBeTakenOutOfTheirServiceAreNotStopped() {
        simulation.askToSleep();
        for (int second = 0; second < 60; second++) {
            simulation.pass("1s").apps.get("web").withdrawn = false;
        }
        assertThat(simulation.scalings()).isEmpty();
        assertThat(simulation.status().reason()).isEqualTo("NotDrained");
    }
}
