package dev.ebb.cluster;

import static dev.ebb.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.harness.Lab;
import dev.ebb.harness.Run;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** The API server's real audit webhook, with the policy that Ebb ships. It restarts the API server and the controllers. */
abstract class AuditChecks extends Checks {
    AuditChecks(Lab lab) {
        super(lab);
    }

    /** As docs/rule-options.md says, but for the address: the lab's control plane has no kube-proxy. */
    private void sendAuditEvents() {
        cluster.kubectl(
                Cluster.SYSTEM,
                "create",
                "secret",
                "generic",
                "ebb-audit",
                "--from-literal=token=" + UUID.randomUUID());
        Run.of(Lab.ROOT.resolve("lab/deploy").toString(), "--set=webhook.auditSecretName=ebb-audit")
                .output();
        cluster.onHost("outside", """
                address=$(kubectl -n ebb-system get pod ebb-controller-0 -o jsonpath={.status.podIP}):7443
                %s/charts/audit-webhook-config ebb-system ebb-audit $address >%s/run/control/audit.conf
                printf '%%s\\0' --audit-webhook-config-file=%<s/run/control/audit.conf --audit-webhook-batch-max-wait=1s \\
                  --audit-policy-file=%1$s/charts/audit-policy.yaml >>%2$s/run/control/kube-apiserver.command
                """.formatted(Lab.ROOT, Lab.STATE));
        cluster.lab().stopApiServer();
        cluster.lab().startApiServer();
    }

    private String touch() {
        return cluster.field("looked-at", Sleeper.RULE, ".metadata.annotations.ebb\\.dev/last-touch");
    }

    @Test
    void aPersonsLookWakesAnEnvironmentAndAWatchDoesNot() {
        sendAuditEvents();
        Sleeper app = new Sleeper(cluster, "looked-at");
        Sleeper witness = new Sleeper(cluster, "witness");
        witness.deploy(witness.web(1));
        app.deploy(app.web(1));
        eventually(app::sleep);

        cluster.onHost("outside", """
                kubectl get --raw '/api/v1/namespaces/looked-at/pods?watch=true&timeoutSeconds=2'
                ! kubectl -n looked-at get pods --as stranger
                curl -fsS -A Mozilla/5.0 --cacert %s/ca.crt --cert %<s/admin.crt --key %<s/admin.key https://10.77.0.2:6443/api/v1/namespaces/looked-at/pods
                kubectl -n witness get configmaps
                """.formatted(cluster.lab().pki()));
        eventually(() -> {
            witness.kubectl("get", "configmaps");
            assertThat(witness.status(".timer.cause")).isEqualTo("admin read configmaps");
        });
        assertThat(app.status(".phase")).as(this::touch).isEqualTo("Asleep");

        app.kubectl("get", "pods");
        app.await("Awake");
        assertThat(app.status(".wakes[0].message")).isEqualTo("admin read pods");
        eventually(() -> {
            app.kubectl("logs", "deployment/web");
            assertThat(app.status(".timer.cause")).containsPattern("admin (used pods/web.*/log|read deployments/web)");
        });
    }
}
