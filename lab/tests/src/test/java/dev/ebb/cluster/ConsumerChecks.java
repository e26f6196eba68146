package dev.ebb.cluster;

import static dev.ebb.cluster.App.SERVE;
import static dev.ebb.cluster.App.WAIT;
import static dev.ebb.cluster.Cluster.SYSTEM;
import static dev.ebb.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.browser.Served;
import dev.ebb.harness.Lab;
import dev.ebb.harness.Run;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Those who read the map: the two examples, {@code ebb ui} and {@code ebb network-policy}. */
abstract class ConsumerChecks extends Checks {
    private static final String NS = "consumers";

    @TempDir
    private Path folder;

    ConsumerChecks(Lab lab) {
        super(lab);
    }

    @BeforeAll
    void start() throws IOException {
        // The example's own manifest, on Ebb's image for its Java.
        String example = Files.readString(Lab.ROOT.resolve("examples/consumer/pod.yaml"))
                .replace("namespace: default", "namespace: " + NS)
                .replace("image: consumer", "image: localhost/ebb:" + System.getProperty("ebb.version"))
                .replace("command: [java,", "command: [/opt/ebb/runtime/bin/java, -XX:TieredStopAtLevel=1,")
                .replace("volumeMounts:\n", "volumeMounts:\n        - {name: app, mountPath: /app}\n")
                .replace(
                        "volumes:\n",
                        "volumes:\n    - {name: app, hostPath: {path: '%s'}}\n"
                                .formatted(Lab.ROOT.resolve("examples/consumer/target")));
        cluster.apply(
                NS,
                example,
                new App("front", "node1", WAIT).deployment(),
                new App("back", "node2", "cd /tmp; httpd -p 8081; httpd -p 8082; " + SERVE).deployment());
        cluster.awaitReady(NS, "front");
        call(8080);
    }

    @AfterAll
    void stop() {
        cluster.lab().kubectl("delete", "namespace", NS, "--wait=false");
    }

    private void call(int port) {
        cluster.call(NS, "deploy/front", cluster.podField(NS, "back", ".status.podIP"), port, 1);
    }

    private static String askForMap(Served ui, String namespace) {
        URI link = URI.create(ui.address());
        return Run.of(
                        "curl",
                        "-sS",
                        "-m",
                        "10",
                        "-H",
                        "authorization: Bearer " + link.getFragment().replace("key=", ""),
                        "--json",
                        "{\"filter\": {\"namespace\": \"%s\"}}".formatted(namespace),
                        link.resolve("/api/ebb.v1.MapService/GetMap").toString())
                .out();
    }

    @Test
    void theJavaExampleReadsAsAPodWithNothingButItsToken() {
        eventually(() ->
                assertThat(cluster.kubectl(NS, "logs", "consumer")).contains("front -> back:8080", "back is ACTIVE"));
    }

    @Test
    @Tag("slow")
    void aConsumersPodAndAnOwnersPageOutliveEachReplica() throws IOException {
        cluster.kubectl(
                NS, "create", "rolebinding", "edit", "--clusterrole=edit", "--serviceaccount=" + NS + ":default");
        String token = cluster.kubectl(NS, "create", "token", "default").strip();
        Path owner = Files.writeString(
                folder.resolve("owner"),
                Files.readString(cluster.lab().kubeconfig())
                        .replaceFirst("\\{client-certificate.*", "{token: " + token + "}"));
        eventually(() -> assertThat(cluster.kubectl(NS, "logs", "consumer")).contains("front -> back:8080"));

        try (Served ui = new Served(new ProcessBuilder(Ebb.COMMAND, "ui", "-n", NS, "--kubeconfig=" + owner))) {
            assertThat(ui.address()).contains("namespace=" + NS);
            eventually(() -> assertThat(askForMap(ui, SYSTEM)).contains("PERMISSION_DENIED"));
            for (int replica = 0; replica < 2; replica++) {
                String victim = "ebb-controller-" + replica;
                int port = 8081 + replica;
                cluster.kubectl(SYSTEM, "delete", "pod", victim, "--force");
                call(port);

                eventually(() ->
                        assertThat(cluster.kubectl(NS, "logs", "consumer")).contains("front -> back:" + port));
                eventually(() -> assertThat(askForMap(ui, NS)).contains("\"port\":" + port));
                eventually(
                        () -> assertThat(cluster.field(SYSTEM, "pod/" + victim, ".status.containerStatuses[0].ready"))
                                .isEqualTo("true"));
            }
        }

        assertThat(cluster.kubectl(NS, "logs", "consumer"))
                .contains("disconnected")
                .containsOnlyOnce("front -> back:8080");
        assertThat(cluster.field(NS, "pod/consumer", ".status.containerStatuses[0].restartCount"))
                .isEqualTo("0");
    }

    @Test
    void thePythonExampleIsGeneratedFromTheProtosAndReadsOverTls() {
        try (Replica replica = new Replica(cluster, 0)) {
            cluster.onHost("outside", """
                    cd %s; cp %s/examples/python/consumer.py .; PATH=%s/python/bin:$PATH
                    python -m grpc_tools.protoc -I %2$s/proto/src/main/proto --python_out=. --grpc_python_out=. %2$s/proto/src/main/proto/ebb/v1/*.proto
                    timeout 60 python consumer.py %s 900 %s >out &
                    trap "kill $!" EXIT
                    until grep -q 'back is ACTIVE' out && grep -q 'front -> back:8080' out; do kill -0 $!; sleep 0.1; done
                    """.formatted(folder, Lab.ROOT, Lab.STATE, replica.address(), Replica.FILES));
        }
    }

    @Test
    void policiesFromTheLiveMapAreRefusedAtFirstAndThenTakenByTheApiServer() throws IOException {
        eventually(() -> assertThat(ebb.edgesTo(NS, "back")).isNotEmpty());
        Function<String, Run> run = options -> Run.of(
                cluster.lab().on("outside", "sh", "-c", Ebb.COMMAND + " network-policy -n " + NS + " " + options), "");

        assertThat(run.apply("").err()).contains("was not observed for", "--force");
        Path policies = Files.writeString(
                folder.resolve("policies.yaml"), run.apply("--force").output());

        assertThat(cluster.kubectl(NS, "create", "--dry-run=server", "--validate=strict", "-f", policies.toString()))
                .contains("ebb-deployment-front", "ebb-deployment-back");
        assertThat(run.apply("--check " + policies).output()).contains("block none");
        Files.writeString(policies, Files.readString(policies).replace("8080", "80"));
        assertThat(run.apply("--check " + policies).out())
                .containsPattern(
                        "consumers/front +consumers/back +8080/TCP +the client's egress and the server's ingress");
    }
}
