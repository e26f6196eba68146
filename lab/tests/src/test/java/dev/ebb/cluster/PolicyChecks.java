package dev.ebb.cluster;

import static dev.ebb.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.harness.Lab;
import dev.ebb.harness.Run;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Fleets of environments, as a platform team and their owners handle them. */
abstract class PolicyChecks extends Checks {
    PolicyChecks(Lab lab) {
        super(lab);
    }

    /** Its rules have the name that a {@link Sleeper} knows, so only one exists at a time. */
    private void policy(String spec) {
        cluster.lab()
                .apply("{apiVersion: ebb.dev/v1alpha1, kind: AutoStoppingPolicy, metadata: {name: app}, spec: {%s}}"
                        .formatted(spec));
    }

    private void awaitPolicy(String path, String expected) {
        eventually(() -> assertThat(cluster.field("default", "autostoppingpolicy/app", ".status" + path))
                .isEqualTo(expected));
    }

    private Sleeper environment(String name) {
        Sleeper app = new Sleeper(cluster, name);
        cluster.apply(name, app.web(1));
        return app;
    }

    @Test
    @Execution(ExecutionMode.SAME_THREAD)
    void onePolicyGivesEachEnvironmentARuleThatItsOwnerMayCureOrReplace(@TempDir Path folder) {
        String fleet = "namespaces: [pr-*, kube-public], template: {selector: {}, mode: Enforce, %s}";
        Sleeper present = environment("pr-1");
        cluster.apply("pr-own", Sleeper.rule("mine", "selector: {}, idleAfter: 1h"));
        cluster.lab()
                .apply(
                        "{apiVersion: v1, kind: Namespace, metadata: {name: pr-out, annotations: {ebb.dev/exclude: 'true'}}}");
        cluster.apply("pr-empty");
        policy(fleet.formatted("idleAfter: 1h, ignore: [{port: 1}]"));
        Sleeper future = environment("pr-2");
        awaitPolicy(".awake.namespaces[*]", "pr-1 pr-2");
        awaitPolicy(".causes[*].reason", "NoWorkloads SystemNamespace OptedOut OwnRule");
        present.await(".conditions[?(@.type=='Pays')].reason", "WakerCostsMore");

        present.edit("ignore: [{port: 1}, {port: 2}], stopAnyway: [web], waker: {healthPaths: [/up]}");
        policy(fleet.formatted("idleAfter: 2h, ignore: [{port: 3}]"));
        eventually(() -> assertThat(
                        cluster.field("pr-1", Sleeper.RULE, ".spec['idleAfter','ignore','stopAnyway','waker']"))
                .isEqualTo("2h [{\"port\":2},{\"port\":3}] [\"web\"] {\"healthPaths\":[\"/up\"]}"));
        policy(fleet.formatted("idleAfter: 3h, waker: {holdFor: 2h}"));
        awaitPolicy(".conditions[0].reason", "Malformed");
        assertThat(cluster.field("pr-2", Sleeper.RULE, ".spec.idleAfter")).isEqualTo("2h");
        policy(fleet.formatted("idleAfter: 2h"));

        Run sleep = Run.of(cluster.lab().on("outside", Ebb.COMMAND, "sleep", "--policy", "app"), "");
        assertThat(sleep.err()).contains("pr-empty/app did not sleep", "failed for 1 of 3 rules");
        awaitPolicy(".asleep.namespaces[*]", "pr-1 pr-2");

        cluster.lab().kubectl("label", "namespace", "pr-2", "team=shop");
        assertThat(cluster.onHost("outside", Ebb.COMMAND + " keep-awake -l team=shop --cancel"))
                .isEqualTo("pr-2/app is not kept awake\n");
        present.kubectl("create", "rolebinding", "ada", "--clusterrole=edit", "--user=ada");
        String asOwner =
                """
                cd %s; openssl req -x509 -newkey rsa:2048 -noenc -keyout key -out crt -subj /CN=ada -CA %s/ca.crt -CAkey %<s/ca.key 2>/dev/null
                sed 's/{client-certificate.*/{client-certificate: crt, client-key: key}/' $KUBECONFIG >config
                export KUBECONFIG=$PWD/config PATH=%s:$PATH
                kubectl config set-context --current --namespace pr-1 >/dev/null
                kubectl ebb rules; kubectl ebb why pr-1; kubectl ebb wake; ! kubectl ebb why pr-2
                """.formatted(folder, cluster.lab().pki(), Path.of(Ebb.COMMAND).getParent());
        assertThat(cluster.onHost("outside", asOwner))
                .containsIgnoringCase("asleep")
                .contains("pr-1/app is awake")
                .doesNotContain("pr-2");

        cluster.apply("pr-1", Sleeper.rule("mine", "selector: {}, idleAfter: 1h"));
        eventually(() -> assertThat(present.kubectl("get", "autostoppingrules.ebb.dev", "-o", "name")
                        .lines())
                .containsExactly("autostoppingrule.ebb.dev/mine"));
        awaitPolicy(".ofRemovedRules.saved.sleeps", "1");
        awaitPolicy(".saved.sleeps", "2");

        cluster.lab().kubectl("delete", "autostoppingpolicy/app");
        eventually(() -> assertThat(future.kubectl("get", "autostoppingrules.ebb.dev", "-o", "name"))
                .isEmpty());
        assertThat(future.replicas()).isEqualTo("web=1");
        cluster.lab().kubectl("delete", "namespaces", "--wait=false", "pr-1", "pr-2", "pr-own", "pr-out", "pr-empty");
    }

    @Test
    @Execution(ExecutionMode.SAME_THREAD)
    @Tag("slow")
    void aPolicyInDryRunSaysWhatItWouldHaveSaved() {
        Sleeper app = environment("trial");
        cluster.lab().kubectl("label", "namespace", "trial", "preview=true");
        policy("namespaceSelector: {matchLabels: {preview: 'true'}}, template: {selector: {}, idleAfter: 10s}");

        awaitPolicy(".wouldBeAsleep.namespaces[*]", "trial");
        awaitPolicy(".wouldHaveSaved.cpus", "0.001");
        assertThat(app.replicas()).isEqualTo("web=1");
        cluster.lab().kubectl("delete", "autostoppingpolicy/app");
        app.remove();
    }
}
