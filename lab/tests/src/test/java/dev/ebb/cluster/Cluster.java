package dev.ebb.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.harness.Lab;
import dev.ebb.harness.Run;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import tools.jackson.databind.json.JsonMapper;

/** What the tests do to the lab. */
record Cluster(Lab lab) {
    static final String SYSTEM = "ebb-system";
    static final String NODE1 = "10.77.0.11";
    static final String NODE2 = "10.77.0.12";
    static final String OUTSIDE = "10.77.0.3";
    static final String REQUEST = "GET / HTTP/1.0\r\n\r\n";

    static void eventually(ThrowingRunnable assertion) {
        Awaitility.await()
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(700))
                .atMost(Duration.ofSeconds(90))
                .untilAsserted(assertion);
    }

    /** Applies manifests in a namespace, which is made if need be. */
    void apply(String namespace, String... manifests) {
        // Pods need the account, which Kubernetes would make only a moment later.
        String stream = """
                ---
                {apiVersion: v1, kind: Namespace, metadata: {name: %s}}
                ---
                {apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}
                ---
                %s
                """.formatted(namespace, String.join("\n---\n", manifests));
        Run.of(lab.on("outside", "kubectl", "-n", namespace, "apply", "--server-side", "-f", "-"), stream)
                .output();
    }

    /** Installs or upgrades a release that holds these manifests. */
    Run helm(String namespace, String... manifests) {
        String chart =
                Lab.ROOT.resolve("lab/tests/src/test/resources/shop-chart").toString();
        String values = JsonMapper.shared().writeValueAsString(Map.of("manifests", String.join("\n---\n", manifests)));
        return Run.of(
                lab.on("outside", "helm", "upgrade", "--install", "shop", chart, "-n", namespace, "-f", "-"), values);
    }

    String kubectl(String namespace, String... arguments) {
        return lab.kubectl(
                Stream.concat(Stream.of("-n", namespace), Stream.of(arguments)).toArray(String[]::new));
    }

    String field(String namespace, String object, String path) {
        return kubectl(namespace, "get", object, "-o", "jsonpath={" + path + "}");
    }

    /** A field of the one pod of an {@link App}, once that is ready. */
    String podField(String namespace, String app, String path) {
        awaitReady(namespace, app);
        return kubectl(namespace, "get", "pods", "-l", "app=" + app, "-o", "jsonpath={.items[0]" + path + "}");
    }

    /** Waits until each app has one pod, which is ready. */
    void awaitReady(String namespace, String... apps) {
        String path =
                "jsonpath={range .items[*]}{.metadata.labels.app}={.status.conditions[?(@.type=='Ready')].status} {end}";
        String selector = "app in (" + String.join(",", apps) + ")";
        eventually(() -> assertThat(kubectl(namespace, "get", "pods", "-l", selector, "-o", path)
                        .split(" "))
                .containsExactlyInAnyOrderElementsOf(
                        Stream.of(apps).map(app -> app + "=True").toList()));
    }

    /** Waits until kube-proxy on a node leads a Service to each address of its app's pod, without calling it. */
    void awaitRouted(String namespace, String app, String node) {
        List<String> addresses =
                List.of(podField(namespace, app, ".status.podIPs[*].ip").split(" "));
        eventually(() -> {
            String rules = onHost(node, "iptables-save; ip6tables-save; nft list ruleset 2>/dev/null");
            for (String address : addresses) {
                assertThat(rules).containsPattern("\\Q" + address + "\\E(]?:| \\. |/tcp/)\\d+");
            }
        });
    }

    String onHost(String host, String script) {
        return Run.of(lab.on(host, "bash", "-ec", script), "").output();
    }

    String inPod(String namespace, String workload, String script) {
        return kubectl(namespace, "exec", workload, "-c", "main", "--", "sh", "-ec", script);
    }

    /** Sends {@link #REQUEST} from a pod, on one connection each time, and returns the bytes that came back. */
    long call(String namespace, String workload, String host, int port, int times) {
        String replies = inPod(namespace, workload, calls(host, port, times));
        assertThat(replies.split("hello", -1)).as(replies).hasSize(times + 1);
        return replies.length();
    }

    static String calls(String host, int port, int times) {
        return "for i in $(seq %d); do printf '%s' | nc %s %d; done"
                .formatted(times, REQUEST.replace("\r\n", "\\r\\n"), host, port);
    }

    void callFromOutside(String url) {
        assertThat(onHost("outside", "curl -fsS -m 20 '" + url + "'")).contains("hello");
    }

    /** Copies the logs of Ebb's pods, straight from the nodes' disks, which hold them also after a node has gone. */
    void keepLogs(Class<?> suite) {
        Path file = Lab.ROOT.resolve("lab/tests/target/" + suite.getSimpleName() + ".log");
        onHost(
                "outside",
                "tail -n +1 %s/run/node*/var/log/pods/*_ebb-*/*/*.log >%s || true".formatted(Lab.STATE, file));
    }

    String agentOn(String node) {
        return kubectl(
                        SYSTEM,
                        "get",
                        "pods",
                        "-l",
                        "app.kubernetes.io/component=agent",
                        "--field-selector",
                        "spec.nodeName=" + node,
                        "-o",
                        "name")
                .strip();
    }
}
