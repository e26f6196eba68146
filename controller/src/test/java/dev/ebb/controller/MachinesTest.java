package dev.ebb.controller;

import static dev.ebb.controller.World.called;
import static dev.ebb.controller.World.served;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.api.rule.Rule;
import dev.ebb.common.RequestAndLimit;
import dev.ebb.common.Times;
import dev.ebb.controller.store.Store;
import dev.ebb.inventory.Container;
import dev.ebb.inventory.Pod;
import dev.ebb.inventory.Program;
import dev.ebb.kube.json.Tree;
import dev.ebb.v1.Application;
import dev.ebb.v1.ContainerSample;
import dev.ebb.v1.Diagnosis;
import dev.ebb.v1.Filter;
import dev.ebb.v1.GetApplicationsRequest;
import dev.ebb.v1.GetDiagnosesRequest;
import dev.ebb.v1.GetRecommendationsRequest;
import dev.ebb.v1.Peer;
import dev.ebb.v1.Recommendation;
import dev.ebb.v1.ReportRequest;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** From agents' reports of an uptime check and a worker's polls to states, recommendations, diagnoses and the store. */
class MachinesTest {
    private static final Peer WEB = World.workload("web");

    private final World world = new World();
    private final Pod web = world.pod("web-1", "node1", "10.0.1.1");
    private final Pod worker = world.pod("worker-1", "node1", "10.0.1.2");

    @TempDir
    Path directory;

    private Store store;
    private World.FakeAgent agent;
    private long checks;
    private long extraBytes;
    private boolean polls;

    @BeforeEach
    void start() {
        open();
        agent = world.agent("node1");
        world.service("web", "10.96.0.1", "app", "web");
    }

    private void open() {
        store = Store.open(directory, world.inventory, world, Controller.Settings.DEFAULT);
        world.controller = store.controller();
    }

    @AfterEach
    void close() {
        store.close();
    }

    private void report() {
        agent.report(served(1, "203.0.113.9", web, 8080, checks).setBytesToServer(100 * checks + extraBytes));
    }

    private void passMinutes(int minutes) {
        for (int i = 0; i < 3 * minutes; i++) {
            checks++;
            report();
            if (polls) {
                agent.report(called(2, worker, "198.51.100.7", 443, checks));
            }
            world.pass(20);
        }
    }

    private Application.State state() {
        var request = GetApplicationsRequest.newBuilder()
                .setIdleAfter(Times.proto(Duration.ofMinutes(5)))
                .setFilter(Filter.newBuilder().setWorkload("web"));
        return world.controller
                .applicationQueries()
                .getApplications(request.build())
                .getApplications(0)
                .getState();
    }

    private static Rule rule(String spec, String status) {
        return Rule.read(Tree.parse("""
            {"metadata": {"namespace": "shop", "name": "shop"},
             "spec": {"workloads": [{"kind": "Deployment", "name": "web"}, {"kind": "Deployment", "name": "worker"}], "idleAfter": "5m", "mode": "Enforce" %s},
             "status": {"since": "2026-01-05T10:00:00Z" %s}}""".formatted(spec, status)));
    }

    private Diagnosis why(Rule rule) {
        return world.controller
                .applicationQueries()
                .getDiagnoses(
                        GetDiagnosesRequest.newBuilder()
                                .setNamespace("shop")
                                .setRule("shop")
                                .build(),
                        List.of(rule))
                .getDiagnoses(0);
    }

    @Test
    void anApplicationThatOnlyMachinesCallIsToldFromOneInUseAndItsHistoryToo() {
        passMinutes(10);
        assertThat(state()).isEqualTo(Application.State.MACHINES_ONLY);

        extraBytes = 7;
        passMinutes(2);
        assertThat(state()).isEqualTo(Application.State.IN_USE);
        assertThat(world.timelines(6).getFirst()).startsWith("CCCUC");

        world.pass(600);
        assertThat(state()).isEqualTo(Application.State.IDLE);
    }

    @Test
    void theRecommendedRuleLeavesClockworkOutAndSaysWhich() {
        passMinutes(5);

        List<Recommendation> advice = world.controller
                .applicationQueries()
                .getRecommendations(GetRecommendationsRequest.getDefaultInstance(), List.of())
                .getRecommendationsList();

        assertThat(advice.getFirst().getRuleYaml()).contains("""
              # 203.0.113.9 calls shop/web on port 8080 with 120 B every 20s
              keepAwake:
                clockwork: false
            """);
        assertThat(advice.getLast().getOutcome()).as("the worker").isEqualTo(Recommendation.Outcome.CANNOT_WAKE);
        assertThat(advice.getLast().getRuleYaml()).isEmpty();
    }

    @Test
    void whatWasLearntOutlivesARestart() {
        passMinutes(10);
        store.flush();
        close();
        open();
        agent.connect();
        passMinutes(1);

        assertThat(state()).isEqualTo(Application.State.MACHINES_ONLY);
    }

    /** The fixture is the store that the test above closes, as version 7 wrote it. */
    @Test
    void whatWasLearntOutlivesTheRenumberingOfHalves() throws IOException {
        passMinutes(10);
        close();
        try (InputStream released = Store.class.getResourceAsStream("clockwork-7.db")) {
            Files.copy(released, directory.resolve(Store.FILE), StandardCopyOption.REPLACE_EXISTING);
        }
        open();
        agent.connect();
        passMinutes(1);

        assertThat(state()).isEqualTo(Application.State.MACHINES_ONLY);
    }

    @Test
    void trafficSinceTheRhythmsWereLastStoredIsUseAfterACrash() throws IOException {
        passMinutes(10);
        store.flush();
        extraBytes = 7;
        passMinutes(1);
        store.flush();
        Path crashed = Files.createDirectory(directory.resolve("crashed"));
        for (String file : List.of(Store.FILE, Store.FILE + "-wal")) {
            Files.copy(directory.resolve(file), crashed.resolve(file));
        }
        close();
        directory = crashed;
        open();
        agent.connect();
        passMinutes(1);

        assertThat(state()).isEqualTo(Application.State.IN_USE);
        passMinutes(6);
        assertThat(state()).isEqualTo(Application.State.MACHINES_ONLY);
    }

    @Test
    void allObstaclesAreListedAtOnceAndOnePatchCuresThem() {
        polls = true;
        Pod caller = world.pod("crawler-1", "node1", "10.0.1.3");
        passMinutes(10);
        agent.report(served(3, caller.addresses().getFirst().toString(), web, 8080, 1));
        String own = ", \"ignore\": [{\"port\": 9}]";

        Diagnosis diagnosis = why(rule(own, ""));

        assertThat(diagnosis.getObstaclesList())
                .map(each -> each.getReason() + ": " + each.getEvidence())
                .containsExactly(
                        "Clockwork: 203.0.113.9 calls shop/web on port 8080 with 120 B every 20s",
                        "Clockwork: shop/worker calls 198.51.100.7 on port 443 with 30 B every 20s",
                        "Used: shop/crawler calls shop/web on port 8080, last 0s ago");
        assertThat(diagnosis.getObstaclesList())
                .allMatch(each -> !each.getRisk().isEmpty());
        assertThat(diagnosis.getPatch()).isEqualTo("""
                {"spec":{"ignore":[{"port":9},{"from":"shop/crawler","port":8080,"to":"shop/web"}],"keepAwake":{"clockwork":false}}}""");
        Diagnosis patched = why(rule("," + diagnosis.getPatch().replaceAll("^\\{\"spec\":\\{|}}$", ""), ""));
        assertThat(patched.getObstaclesList()).isEmpty();
        assertThat(patched.getState()).isEqualTo(Application.State.MACHINES_ONLY);
    }

    @Test
    void aCureThatWouldHidePeopleIsNotInThePatch() {
        passMinutes(10);
        extraBytes = 50;
        report();

        Diagnosis diagnosis = why(rule(", \"keepAwake\": {\"clockwork\": false}", ""));

        assertThat(diagnosis.getObstaclesList())
                .singleElement()
                .matches(each -> each.getReason().equals("Used") && !each.getInPatch());
        assertThat(diagnosis.getPatch()).isEmpty();
    }

    @Test
    void theStatusSpeaksForWhatTheWakerPassesOn() {
        Pod waker = world.pod("ebb-waker-1", "node1", "10.0.1.3");
        passMinutes(10);
        agent.report(served(3, waker.addresses().getFirst().toString(), web, 8080, 1));

        String clockwork = ", \"keepAwake\": {\"clockwork\": false}";
        String used = """
                , "conditions": [{"type": "Idle", "status": "False", "reason": "Used", "message": "used by 10.0.9.9"}]""";

        assertThat(why(rule(clockwork, "")).getObstaclesList()).isEmpty();
        assertThat(why(rule(clockwork, used)).getObstaclesList())
                .singleElement()
                .matches(each -> each.getEvidence().equals("used by 10.0.9.9")
                        && each.getCure().isEmpty());
    }

    @Test
    void cpuIsTurnedOffByThePatchOnlyWhileItIsWorkUnderWay() {
        world.withContainer(
                worker,
                new Container("main", RequestAndLimit.NONE, RequestAndLimit.NONE, 0, null, null, Program.OTHER));
        passMinutes(10);
        Rule rule = rule(", \"keepAwake\": {\"clockwork\": false}", "");
        agent.ingest.accept(ReportRequest.newBuilder()
                .addSamples(ContainerSample.newBuilder()
                        .setPod(worker.uid())
                        .setContainer("main")
                        .setSpanMillis(15_000)
                        .setCpuMillicores(900))
                .build());
        assertThat(why(rule).getPatch()).contains("\"cpu\":false");

        passMinutes(3);

        assertThat(why(rule).getObstaclesList())
                .singleElement()
                .matches(each -> each.getEvidence().startsWith("3m ago: the container main of worker"));
        assertThat(why(rule).getPatch()).isEmpty();
    }

    @Test
    void whatKeepsWakingItIsInThePatchAndStaysTextInAShell() {
        passMinutes(10);
        String wake = """
                {"at": "2026-01-05T10:00:00Z", "call": {"caller": "x", "method": "GET", "path": "/a"}, "cure": "waker.healthPaths: [\\"/a';b\\"]"}""";
        String clockwork = ", \"keepAwake\": {\"clockwork\": false}";

        assertThat(why(rule(clockwork, ", \"wakes\": [" + wake + "]")).getPatch())
                .isEmpty();
        assertThat(why(rule(clockwork, ", \"wakes\": [%s, %<s, %<s]".formatted(wake)))
                        .getPatchCommand())
                .isEqualTo(
                        "kubectl -n shop patch autostoppingrules.ebb.dev shop --type merge -p '{\"spec\":{\"waker\":{\"healthPaths\":[\"/a\\u0027;b\"]}}}'");
    }

    @Test
    void aNamespaceHasADiagnosisForEachApplicationWithNoRuleAndAWrongNameIsRefused() {
        passMinutes(5);
        var request = GetDiagnosesRequest.newBuilder().setNamespace("shop");
        ApplicationQueries queries = world.controller.applicationQueries();

        assertThat(queries.getDiagnoses(request.build(), List.of()).getDiagnosesList())
                .map(Diagnosis::getName)
                .containsExactly("web", "worker");
        assertThat(queries.getDiagnoses(request.build(), List.of(rule("", ""))).getDiagnosesList())
                .singleElement()
                .matches(each -> each.getHasRule() && each.getWorkloadsList().contains(WEB));
        assertThatThrownBy(() -> queries.getDiagnoses(request.setRule("nope").build(), List.of()))
                .hasMessageContaining("has no rule or application nope");
    }
}
