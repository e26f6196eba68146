package dev.ebb.cluster;

import static dev.ebb.cluster.Cluster.SYSTEM;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.harness.Lab;
import dev.ebb.harness.Run;
import dev.ebb.kube.Installation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChartIT {
    @BeforeAll
    static void needsTheLabsHelm() {
        Lab.assumeAvailable();
    }

    @Test
    void daemonsetYamlIsWhatTheChartRendersAndDriftIsNoticed(@TempDir Path copy) throws IOException {
        Run.of("cp", "-r", Lab.ROOT + "/charts", Lab.ROOT + "/daemonset.yaml", copy.toString())
                .output();
        Run.of(copy + "/charts/render", "--check").output();

        Path values = copy.resolve("charts/ebb/values.yaml");
        Files.writeString(values, Files.readString(values).replace("retention: 7d", "retention: 8d"));
        Run drifted = Run.of(copy + "/charts/render", "--check");
        assertThat(drifted.status()).isEqualTo(1);
        assertThat(drifted.out()).contains("--retention=8d");
    }

    @Test
    void theChartInstallsTheVersionThatIsBuilt() {
        assertThat(template().output()).contains("image: \"localhost/ebb:" + System.getProperty("ebb.version") + "\"");
    }

    @Test
    void anotherNamespaceLeavesNoTraceOfTheDefault() {
        assertThat(template("--namespace=watch").output())
                .contains("ebb-controller.watch.svc")
                .doesNotContain(SYSTEM);
    }

    @Test
    void thePodMonitorIsOptionalAndNamesAPortThatBothPodsHave() {
        assertThat(template().output()).doesNotContain("PodMonitor");

        String[] documents = template("--set=metrics.podMonitor.enabled=true,metrics.podMonitor.labels.release=ours")
                .output()
                .split("\n---\n");
        assertThat(documents)
                .filteredOn(document -> document.contains("kind: PodMonitor"))
                .singleElement()
                .asString()
                .contains("\"release\":\"ours\"", "matchLabels: {app.kubernetes.io/name: ebb}", "- port: metrics");
        assertThat(documents)
                .filteredOn(document -> document.contains("{name: metrics, containerPort:"))
                .hasSize(2);
    }

    @Test
    void eachFurtherRightIsOffUntilItIsAskedForAndTheAgentCanBeLeftOut() {
        assertThat(template("--set=rbac.actOnWorkloads=true,agent.enabled=false,waker.replicas=2")
                        .output())
                .contains("--webhook-port", "--waker-replicas=2")
                .doesNotContain("name: ebb-delete", "name: ebb-proxy", "--delete-namespaces", "kind: DaemonSet");
    }

    @Test
    void onOpenShiftOnlyTheAgentHasAFixedUserAndItMayUseAConstraint() {
        assertThat(template().output()).doesNotContain("openshift");
        String manifests = template("--api-versions=security.openshift.io/v1", "--set=rbac.actOnWorkloads=true")
                .output();

        assertThat(manifests).containsOnlyOnce("securitycontextconstraints").doesNotContain("65532");
    }

    @Test
    void theAgentsProfileCanBeLoosenedForAnOlderKernelOrRuntime() {
        assertThat(template(
                                "--set=agent.extraCapabilities={SYS_RESOURCE},agent.seccompProfile=Unconfined,agent.seLinuxType=")
                        .output())
                .contains("NET_ADMIN, \"SYS_RESOURCE\"]", "{type: Unconfined}")
                .doesNotContain("seLinuxOptions");
    }

    @Test
    void theControllerMayRunEachWakerThatItNamesAndNoOther() {
        assertThat(template("--set=rbac.actOnWorkloads=true").output())
                .contains("resourceNames: "
                        + Installation.WAKERS.stream().map("\"%s\""::formatted).toList());
    }

    @Test
    void noAgentWaitsOnFargateAndNoScratchVolumeKeepsANode() {
        assertThat(template().output())
                .contains(
                        "compute-type, operator: NotIn, values: [fargate]",
                        "safe-to-evict-local-volumes: tmp\n",
                        "safe-to-evict-local-volumes: tmp,data\n");
    }

    @Test
    void aLimitOfZeroIsPassedOnAndNotTakenForNone() {
        assertThat(template("--set=metrics.workloads=0").output()).contains("--metrics-workloads=0\n");
    }

    @ParameterizedTest
    @CsvSource({
        "agent.cpuThreshold=80%, cpuThreshold",
        "controller.cpuThreshold=0, cpuThreshold",
        "rbac.deleteNamespaces=true, rbac.actOnWorkloads",
        "waker.replicas=0, replicas",
        "retention=soon, retention",
        "controller.replicas=0, replicas",
        "agent.cgroupPth=/x, cgroupPth"
    })
    void aWrongOrMisspeltValueIsRefusedByName(String setting, String name) {
        Run run = template("--set=" + setting);

        assertThat(run.status()).isNotZero();
        assertThat(run.err()).contains(name);
    }

    private static Run template(String... options) {
        Stream<String> helm = Stream.of(Lab.STATE + "/tools/bin/helm", "template", "ebb", Lab.ROOT + "/charts/ebb");
        return Run.of(Stream.concat(helm, Stream.of(options)).toArray(String[]::new));
    }
}
