package dev.ebb.cluster;

import static dev.ebb.cluster.Cluster.SYSTEM;
import static dev.ebb.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.ebb.common.Times;
import dev.ebb.harness.Lab;
import dev.ebb.harness.Run;
import dev.ebb.v1.GetNodesResponse;
import dev.ebb.v1.GetSavingsResponse;
import dev.ebb.v1.GetUsageResponse;
import dev.ebb.v1.NodePool;
import dev.ebb.v1.Saved;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Savings, costs and nodes on a cluster of their own, whose controllers have no volumes. */
@Tag("cluster")
@Tag("slow")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class CostIT {
    @RegisterExtension
    static final Lab lab = Lab.cluster(2, "iptables");

    private final Cluster cluster = new Cluster(lab);
    private final Ebb ebb = new Ebb(lab, List.of());

    @BeforeAll
    static void install() {
        Run.of(
                        Lab.ROOT.resolve("lab/deploy").toString(),
                        "--set-json=prices={\"cpu\": 0.04, \"memory\": \"0.005\", \"storage\": 0.00005, \"currency\": \"USD\"}")
                .output();
    }

    @AfterAll
    static void keepLogs() {
        new Cluster(lab).keepLogs(CostIT.class);
    }

    private Saved saved() {
        return ebb.ask(GetSavingsResponse.newBuilder(), "savings", "--by", "label:team", "-l", "team=shop")
                .getTotal();
    }

    private Duration observed() {
        return Times.duration(ebb.ask(GetUsageResponse.newBuilder(), "usage", "-n", "kept", "deploy/web")
                .getContainers(0)
                .getHistory()
                .getObserved());
    }

    private void awaitControllers() {
        cluster.kubectl(SYSTEM, "rollout", "status", "statefulset/ebb-controller", "--timeout=300s");
    }

    @Test
    @Order(1)
    void savingsOutlastTheirNamespaceARollingRestartAndTheLossOfBothControllers() {
        Sleeper kept = new Sleeper(cluster, "kept");
        cluster.apply("kept", kept.web(1));
        Sleeper app = new Sleeper(cluster, "pr-1");
        app.deploy(app.server("web", App.WAIT)
                .container("resources: {requests: {cpu: 100m, memory: 256Mi}}")
                .service("type: NodePort")
                .as("Deployment", "spec: {replicas: 2}"));
        lab.kubectl("label", "namespace", "pr-1", "team=shop");
        app.sleep();
        eventually(() -> assertThat(saved().getHoursSlept()).isGreaterThan(20 / 3600.0));
        assertThat(ebb.ask(GetUsageResponse.newBuilder(), "usage", "pr-1/web")
                        .getWorkloads(0)
                        .getReserved()
                        .getCpus())
                .isEqualTo(0.2);
        lab.kubectl("delete", "namespace", "pr-1");
        Saved before = saved();
        Duration history = observed();
        assertThat(before.getSleep().getCpuHours()).isCloseTo(0.2 * before.getHoursSlept(), within(1e-5));
        assertThat(before.getWakers().getCost()).isPositive();
        assertThat(before.getCost())
                .isPositive()
                .isCloseTo(before.getSleep().getCost() - before.getWakers().getCost(), within(2e-6));

        cluster.kubectl(SYSTEM, "rollout", "restart", "statefulset/ebb-controller");
        awaitControllers();

        assertSame(before);
        assertThat(observed()).as("the usage history").isGreaterThan(history.plusSeconds(30));
        assertThat(List.of("0", "1"))
                .allSatisfy(number -> assertThat(cluster.kubectl(SYSTEM, "logs", "ebb-controller-" + number))
                        .contains("Copied the store"));

        cluster.kubectl(SYSTEM, "delete", "pods", "-l", "app.kubernetes.io/component=controller");
        awaitControllers();

        assertSame(before);
    }

    /** Each replica heard of the deletion at a moment of its own. */
    private void assertSame(Saved before) {
        Saved now = saved();
        assertThat(now.getHoursSlept()).isCloseTo(before.getHoursSlept(), within(1 / 3600.0));
        assertThat(now.getWakers().getCpuHours()).isCloseTo(before.getWakers().getCpuHours(), within(0.01 * 2 / 3600));
    }

    @Test
    @Order(2)
    void severalContextsAreAddedUp(@TempDir Path folder) {
        String twice = cluster.onHost("outside", """
                cp $KUBECONFIG %s/config; export KUBECONFIG=%<s/config
                kubectl config set-context again $(kubectl config view --minify -o jsonpath='--cluster={..context.cluster} --user={..context.user}') >/dev/null
                %s savings -l team=shop -o csv --context again --context $(kubectl config current-context) | tail -1 | cut -d, -f2
                """.formatted(folder, Ebb.COMMAND));

        assertThat(Double.parseDouble(twice)).isCloseTo(2 * saved().getHoursSlept(), within(1e-5));
    }

    @Test
    @Order(3)
    void aNodeThatIsCalledSpareIsDrainedWithNothingLeftPending() {
        String spread = new App("spread", "node1", App.WAIT)
                .pod("nodeSelector: null")
                .pod(
                        "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: spread}}}]}}")
                .container("resources: {requests: {cpu: 200m}}")
                .as("Deployment", "spec: {replicas: 2}");
        lab.kubectl("delete", "namespace", "kept");
        cluster.apply(
                "packed",
                spread,
                spread.replace("podAntiAffinity", "podAffinity").replace("spread", "together"));
        cluster.kubectl("packed", "wait", "deployments", "--all", "--for=condition=Available");
        assertThat(ebb.run("nodes")).contains("an anti-affinity").doesNotContain("spare");

        cluster.kubectl("packed", "delete", "deployment/spread", "--cascade=foreground");
        NodePool pool = ebb.ask(GetNodesResponse.newBuilder(), "nodes").getPools(0);
        List<String> spare = pool.getNearlyEmptyList().stream()
                .filter(NodePool.Node::getSpare)
                .map(NodePool.Node::getName)
                .toList();
        assertThat(spare).hasSize(1);
        assertThat(List.of(pool.getNodes(), pool.getNeededNow())).containsExactly(2, 1);

        lab.kubectl("drain", spare.getFirst(), "--ignore-daemonsets", "--delete-emptydir-data", "--timeout=120s");

        cluster.kubectl("packed", "rollout", "status", "deployment/together", "--timeout=120s");
        awaitControllers();
        assertThat(lab.kubectl("get", "pods", "-A", "--field-selector=status.phase=Pending", "-o", "name"))
                .isEmpty();
    }
}
