package dev.ebb.harness;

import static java.util.Objects.requireNonNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * A real cluster for a test class and its nested classes. The class must have the tag {@code cluster}.
 *
 * <pre>{@code @RegisterExtension static final Lab lab = Lab.controlPlane();}</pre>
 *
 * <p>A machine has one lab, so this waits for the lab's lock: don't hold that around the tests. The lab goes down also
 * when the JVM is killed. Where it can't run, the class is skipped loudly, or fails under {@code CI=true}.
 */
public final class Lab implements BeforeAllCallback, AfterAllCallback {
    /** The checkout. */
    public static final Path ROOT = Path.of(System.getProperty("ebb.root", "."));

    /** The lab's programs, images and logs. */
    public static final Path STATE = Path.of(System.getenv().getOrDefault("KUBELAB_DIR", "/var/tmp/kubelab"));

    private static final String KUBELAB = ROOT.resolve("lab/kubelab").toString();
    private static final String API = "10.77.0.2";

    private static final Lab CONTROL_PLANE = new Lab(0, "iptables");

    private final int nodes;
    private final String proxyMode;
    private int depth;
    private @Nullable Process lease;
    private @Nullable NamespaceRelay relay;

    private Lab(int nodes, String proxyMode) {
        this.nodes = nodes;
        this.proxyMode = proxyMode;
    }

    /** An API server with its controllers and no node, so pods stay as a test writes them. Classes that run one after
     * another share it, and find what the others have left. */
    public static Lab controlPlane() {
        return CONTROL_PLANE;
    }

    /** A cluster of node1, node2 and so on, with kube-proxy in mode {@code iptables} or {@code nftables}. */
    public static Lab cluster(int nodes, String proxyMode) {
        return new Lab(nodes, proxyMode);
    }

    /** Skips the test loudly, or fails it under {@code CI=true}, unless the lab can run here. */
    public static void assumeAvailable() {
        Run check = Run.of(KUBELAB, "check");
        if (check.status() != 0) {
            String reason = "the cluster tests can't run here: " + check.err().strip();
            if ("true".equals(System.getenv("CI"))) {
                throw new AssertionError(reason);
            }
            System.err.println("SKIPPED: " + reason);
            Assumptions.abort(reason);
        }
    }

    @Override
    public void beforeAll(ExtensionContext context) throws IOException, InterruptedException {
        assertTrue(context.getTags().contains("cluster"), "a class that uses the lab must have @Tag(\"cluster\")");
        depth++;
        if (lease != null) {
            return;
        }
        assumeAvailable();
        CONTROL_PLANE.down();
        context.getRoot().getStore(ExtensionContext.Namespace.GLOBAL).put(this, (AutoCloseable) this::down);
        // The lab lives until cat's input closes, which the kernel sees to however this JVM ends.
        lease = new ProcessBuilder(line(
                        List.of("with", "--nodes", Integer.toString(nodes), "--proxy-mode", proxyMode, "--"),
                        "sh",
                        "-c",
                        "echo up; exec cat"))
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        if (!"up".equals(lease.inputReader().readLine())) {
            down();
            throw new IllegalStateException("the lab did not come up; see above, and " + STATE.resolve("logs"));
        }
        relay = new NamespaceRelay(
                List.of("nsenter", "--net=/run/netns/kubelab-outside", "busybox", "nc", API, "6443"));
    }

    @Override
    public void afterAll(ExtensionContext context) throws IOException, InterruptedException {
        if (--depth == 0 && nodes > 0) {
            down();
        }
    }

    private void down() throws IOException, InterruptedException {
        if (lease == null) {
            return;
        }
        lease.getOutputStream().close();
        int status = lease.waitFor();
        lease = null;
        if (relay != null) {
            relay.close();
            relay = null;
            if (status != 0) {
                throw new IllegalStateException("the lab did not go down cleanly; run: lab/kubelab down");
            }
        }
    }

    /** The API server as this JVM and its children reach it, on loopback. */
    public String server() {
        return "https://127.0.0.1:" + requireNonNull(relay, "the lab is not up").port();
    }

    /** The folder with ca.crt, ca.key, admin.crt and admin.key. The keys are EC. */
    public Path pki() {
        return STATE.resolve("run/pki");
    }

    /** A cluster admin's kubeconfig for {@link #server}. */
    public Path kubeconfig() {
        try {
            Path file = pki().resolve("loopback.conf");
            String inside = Files.readString(pki().resolve("admin.conf"));
            return Files.exists(file)
                    ? file
                    : Files.writeString(file, inside.replace("https://" + API + ":6443", server()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Runs kubectl as cluster admin and returns what it printed. It must succeed. */
    public String kubectl(String... arguments) {
        return Run.of(on("outside", "kubectl", arguments), "").output();
    }

    public void apply(String yaml) {
        Run.of(on("outside", "kubectl", "apply", "-f", "-"), yaml).output();
    }

    /** A program to run on a host: control, outside, node1 and so on. There, KUBECONFIG is a cluster admin's. */
    public ProcessBuilder on(String host, String program, String... arguments) {
        return new ProcessBuilder(line(List.of("exec", host, program), arguments));
    }

    /** Runs any other verb of kubelab. It must succeed. */
    public String kubelab(String verb, String... arguments) {
        return Run.of(new ProcessBuilder(line(List.of(verb), arguments)), "").output();
    }

    /** Kills the API server. Its data stays. */
    public void stopApiServer() {
        kubelab("stop", "control", "kube-apiserver");
    }

    /** Starts the API server again, and waits until it is ready. */
    public void startApiServer() {
        kubelab("start", "control", "kube-apiserver");
        String ready = "until kubectl get --raw /readyz; do sleep 0.3; done";
        Run.of(on("outside", "timeout", "120", "sh", "-c", ready), "").output();
    }

    private static List<String> line(List<String> head, String... tail) {
        return Stream.of(List.of(KUBELAB), head, List.of(tail))
                .flatMap(List::stream)
                .toList();
    }
}
