package dev.ebb.cluster;

import static dev.ebb.cluster.Cluster.SYSTEM;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.harness.Lab;
import dev.ebb.harness.Run;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the installed Ebb may do, and what it does. */
abstract class InstallChecks extends Checks {
    private static final String ACCOUNTS = "system:serviceaccount:ebb-system:";

    InstallChecks(Lab lab) {
        super(lab);
    }

    String inAgent(String script) {
        return cluster.kubectl(SYSTEM, "exec", cluster.agentOn("node1"), "--", "sh", "-ec", script);
    }

    boolean may(String account, String... request) {
        String[] arguments = Stream.concat(Stream.of("auth", "can-i", "--as=" + ACCOUNTS + account), Stream.of(request))
                .toArray(String[]::new);
        String answer =
                Run.of(cluster.lab().on("outside", "kubectl", arguments), "").out();
        assertThat(answer).containsPattern("^(yes|no)");
        return answer.startsWith("yes");
    }

    @Test
    void theAgentHasThreeCapabilitiesAndReadOnlyMounts() {
        long bpfPerfmonAndNetAdmin = 1L << 39 | 1L << 38 | 1L << 12;
        assertThat(inAgent("cat /proc/1/status /proc/1/mounts"))
                .contains("CapEff:\t%016x".formatted(bpfPerfmonAndNetAdmin))
                .contains("CapBnd:\t%016x".formatted(bpfPerfmonAndNetAdmin))
                .contains("NoNewPrivs:\t1")
                .containsPattern(" / \\w+ ro,")
                .containsPattern(" /host/cgroup \\w+ ro,")
                .containsPattern(" /host/proc \\w+ ro,");
    }

    @Test
    void theAgentStartsFromItsClassArchive() {
        assertThat(inAgent("cat /proc/1/maps")).contains("/opt/ebb/agent.jsa");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ebb-agent", "ebb-controller", "ebb-viewer"})
    void noAccountReadsUsersSecretsOrChangesPods(String account) {
        assertThat(may(account, "get", "secrets", "-n", "default")).isFalse();
        assertThat(may(account, "list", "secrets", "-n", SYSTEM)).isFalse();
        assertThat(may(account, "patch", "pods", "-n", "default")).isFalse();
    }

    @Test
    void agentsListAndWatchOnlyTheirOwnNodeSoANewNodeAddsNoClusterWideWatch() {
        String requests = cluster.onHost("outside", """
                jq -r 'select(.user.username == "%sebb-agent" and (.verb == "list" or .verb == "watch"))
                  | "\\(.user.extra["authentication.kubernetes.io/node-name"][0]) \\(.requestURI)"' %s
                """.formatted(ACCOUNTS, Lab.STATE.resolve("logs/audit.log")));

        assertThat(requests.lines())
                .anyMatch(line -> line.startsWith("node1 /api/v1/pods") && line.contains("watch=true"))
                .allMatch(
                        line -> line.matches("(node\\d) .*fieldSelector=(spec.nodeName|metadata.name)(%3D|=)\\1\\b.*"));
    }

    @Test
    void ebbAsksForNothingThatItsRolesRefuse() {
        assertThat(cluster.onHost("outside", """
                        jq -r 'select(.responseStatus.code == 403 and (.user.username | startswith("%s"))) | .requestURI' %s
                        """.formatted(ACCOUNTS, Lab.STATE.resolve("logs/audit.log")))
                        .lines())
                // Following an owner of a custom kind is tried, and given up when it is refused.
                .allMatch(uri -> uri.startsWith("/apis/argoproj.io/"));
    }

    @Test
    void noPodOfEbbHasCrashedOrRunOutOfMemory() {
        assertThat(cluster.field(SYSTEM, "pods", ".items[*].status.containerStatuses[*].restartCount"))
                .isEqualTo("0 0 0 0");
    }
}
