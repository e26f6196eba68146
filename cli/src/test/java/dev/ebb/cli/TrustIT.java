package dev.ebb.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ebb.harness.Lab;
import dev.ebb.harness.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/**
 * The commands against two controllers, with the roles of daemonset.yaml. To need no image, each controller runs on a
 * node itself, and a pod on that node's network stands for it.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Tag("cluster")
class TrustIT {
    @RegisterExtension
    static final Lab lab = Lab.cluster(2, "iptables");

    private static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();
    private static final String FIRST = "--controller=10.77.0.11";
    private static final List<Process> processes = new ArrayList<>();

    @TempDir
    static Path directory;

    @BeforeAll
    static void install() throws IOException {
        lab.kubectl("apply", "-f", Lab.ROOT.resolve("daemonset.yaml").toString());
        kubectl("delete daemonset,statefulset --all --cascade=orphan");
        kubectl("delete pods --all --force");
        kubectl("create namespace shop");
        kubectl("-n shop create deployment web --image=none --replicas=0");
        Path kubeconfig = kubeconfig("ebb-controller", "{token: " + kubectl("create token ebb-controller") + "}");
        for (int i = 0; i < 2; i++) {
            Path log = start(
                    "node" + (i + 1),
                    "controller",
                    "--listen=0.0.0.0",
                    "--kubeconfig=" + kubeconfig,
                    "--data=" + directory.resolve("data" + i));
            awaitText(log, "listening on");
            pod("ebb-controller-" + i, "controller", "node" + (i + 1));
        }
    }

    @AfterAll
    static void stopAll() {
        processes.forEach(TrustIT::kill);
    }

    private static void kill(Process process) {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly();
    }

    private static String kubectl(String line) {
        return lab.kubectl(("-n ebb-system " + line).split(" ", -1)).strip();
    }

    private static void pod(String name, String component, String node) {
        lab.apply("""
                apiVersion: v1
                kind: Pod
                metadata:
                  name: %1$s
                  namespace: ebb-system
                  labels: {app.kubernetes.io/name: ebb, app.kubernetes.io/component: %2$s}
                spec:
                  nodeName: %3$s
                  hostNetwork: true
                  serviceAccountName: ebb-%2$s
                  containers: [{name: main, image: "localhost/pause:lab"}]
                """.formatted(name, component, node));
        kubectl("wait --for=condition=Ready --timeout=2m pod/" + name);
    }

    private static Path kubeconfig(String name, String user) throws IOException {
        String admin = Files.readString(lab.pki().resolve("admin.conf"));
        return Files.writeString(directory.resolve(name), admin.replaceFirst("\\{client-certificate.*", user));
    }

    private static ProcessBuilder command(String host, String... arguments) {
        String classes = "-Xlog:class+load:file=" + directory.resolve(arguments[0] + ".classes") + "::filecount=0";
        Stream<String> java = Stream.of(
                "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", classes, "-jar", Lab.ROOT + "/cli/target/ebb.jar");
        return lab.on(host, JAVA, Stream.concat(java, Stream.of(arguments)).toArray(String[]::new));
    }

    private static Path start(String host, String... arguments) throws IOException {
        Path log = Files.createTempFile(directory, arguments[0], ".log");
        processes.add(command(host, arguments)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start());
        return log;
    }

    private static void awaitText(Path log, String pattern) {
        await().atMost(Duration.ofMinutes(2))
                .untilAsserted(() -> assertThat(log).content().containsPattern(pattern));
    }

    private static Run ebb(String... arguments) {
        return Run.of(command("outside", arguments), "");
    }

    private static String refusal(String... arguments) {
        Run run = ebb(arguments);
        assertThat(run.status()).as(run.toString()).isEqualTo(1);
        assertThat(run.err()).hasLineCount(1);
        return run.err();
    }

    @Test
    void anAdminNeedsNothingButAKubeconfig() {
        Run run = ebb("idle", "-n", "shop");
        assertThat(run.output()).contains("shop/web");
        assertThat(run.err()).isEmpty();
        assertThat(ebb("idle", "--controller=10.77.0.12").output()).contains("shop/web", "ebb-controller-0");
        assertThat(refusal("map", "--system-namespace=shop")).contains("no controller is ready in the namespace shop");
    }

    @Test
    void anOwnerOfOneNamespaceNeedsNoGrantAndIsKeptToIt() throws IOException {
        String issue =
                "openssl req -x509 -newkey rsa:2048 -noenc -keyout key -out crt -subj /CN=ada -CA %1$s/ca.crt -CAkey %1$s/ca.key"
                        .formatted(lab.pki());
        Run.of(new ProcessBuilder(issue.split(" ", -1)).directory(directory.toFile()), "")
                .output();
        String ada = "--kubeconfig=" + kubeconfig("ada", "{client-certificate: crt, client-key: key}");
        assertThat(refusal("idle", ada, "-n", "shop")).contains("forbidden");
        kubectl("-n shop create rolebinding ada --clusterrole=edit --user=ada");

        assertThat(ebb("rules", ada, "-n", "shop").status()).isZero();
        assertThat(ebb("idle", ada, "-n", "shop").output()).contains("shop/web").doesNotContain("ebb-system");
        assertThat(ebb("apps", ada, "-n", "shop").output()).contains("shop/web").doesNotContain("ebb-system");
        assertThat(ebb("why", ada, "shop/web").output()).contains("is UNKNOWN");
        assertThat(refusal("idle", ada)).contains("you may not view all namespaces");
        assertThat(refusal("idle", ada, "-n", "default")).contains("forbidden");
    }

    @Test
    void aConsumerNeedsOnlyATokenAndTheAuthority() throws IOException {
        String token = "--token-file="
                + Files.writeString(directory.resolve("viewer"), kubectl("create token ebb-viewer --audience=ebb"));
        Path authority = Files.writeString(
                directory.resolve("ca.crt"), kubectl("get configmap ebb-ca -o=jsonpath={.data.ca\\.crt}"));
        String none = "--kubeconfig=" + directory.resolve("absent");

        assertThat(ebb("idle", FIRST, none, token, "--ca-file=" + authority).output())
                .contains("shop/web");
        assertThat(refusal("idle", FIRST, token, "--ca-file=" + lab.pki().resolve("ca.crt")))
                .contains("not from a trusted authority");
        assertThat(refusal("idle", FIRST, "--token-file=" + authority)).contains("does not hold a token");
        assertThat(Run.of(command("node2", "idle", "--controller=127.0.0.1"), "")
                        .err())
                .as("a call without TLS")
                .contains("if it serves TLS");
    }

    @Test
    void anAgentIsHeardForItsOwnNodeOnlyAndLoadsNothingThatMakesCertificates() throws IOException {
        pod("agent", "agent", "node1");
        String kubeconfig = "--kubeconfig=" + kubeconfig("agent", "{token: " + kubectl("create token ebb-agent") + "}");
        String token = "--token-file="
                + Files.writeString(
                        directory.resolve("agent-token"),
                        kubectl(
                                "create token ebb-agent --audience=ebb --bound-object-kind=Pod --bound-object-name=agent"));

        Path impostor = start("node2", "agent", FIRST, kubeconfig, token, "--node=node2");
        awaitText(impostor, "can report only for the node node1");
        kill(processes.removeLast());
        awaitText(start("node1", "agent", FIRST, kubeconfig, token, "--node=node1"), "reporting to the controller");

        assertThat(directory.resolve("agent.classes"))
                .content()
                .contains("SecureDialer")
                .doesNotContain("bouncycastle");
        kill(processes.removeLast());
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void aWatchMovesOnWhenItsReplicaIsKilled() throws IOException {
        Path log = start("outside", "watch", "-n", "shop", "-o", "json");
        awaitText(log, "\"snapshot\"");
        kill(processes.getFirst());
        awaitText(log, "(?s)asking for a new snapshot.*\"snapshot\"");
    }
}
