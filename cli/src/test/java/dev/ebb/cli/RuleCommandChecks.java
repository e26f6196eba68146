package dev.ebb.cli;

import static dev.ebb.cli.Run.until;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.ebb.api.rule.Rule;
import dev.ebb.harness.Lab;
import dev.ebb.kube.ApiTransport;
import dev.ebb.kube.KubeClients;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

/** Rules on a real API server, steered by one who may edit the namespace "shop". The test writes their status. */
abstract class RuleCommandChecks {
    @RegisterExtension
    static final Lab lab = Lab.controlPlane();

    @TempDir
    private static Path directory;

    private static KubernetesClient client;
    private static ApiTransport admin;
    private static Path editor;

    /** A command, in this process. */
    private static final class Call {
        final StringWriter out = new StringWriter();
        final StringWriter err = new StringWriter();
        final CompletableFuture<Integer> status;

        Call(String line) {
            String[] arguments = line.split(" ", -1);
            CommandLine ebb =
                    Ebb.commandLine(arguments).setOut(new PrintWriter(out)).setErr(new PrintWriter(err));
            status = CompletableFuture.supplyAsync(() -> ebb.execute(arguments), Thread::startVirtualThread);
        }

        /** All that it printed. */
        String ends(int expected) {
            assertThat(status.orTimeout(60, TimeUnit.SECONDS).join())
                    .as(err::toString)
                    .isEqualTo(expected);
            return err.toString() + out;
        }
    }

    @BeforeAll
    static void install() throws IOException {
        lab.kubectl("apply", "-f", Lab.ROOT.resolve("daemonset.yaml").toString());
        lab.apply("""
                ---
                {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
                ---
                {apiVersion: v1, kind: ServiceAccount, metadata: {namespace: shop, name: ada}}
                ---
                apiVersion: rbac.authorization.k8s.io/v1
                kind: RoleBinding
                metadata: {namespace: shop, name: ada}
                roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}
                subjects: [{kind: ServiceAccount, namespace: shop, name: ada}]
                """);
        client = KubeClients.client(lab.kubeconfig());
        admin = new ApiTransport(client, Duration.ofSeconds(30));
        String token = lab.kubectl("-n", "shop", "create", "token", "ada").strip();
        editor = Files.writeString(
                directory.resolve("ada"), """
                current-context: ada
                clusters: [{name: lab, cluster: {server: "%s", certificate-authority: "%s"}}]
                users: [{name: ada, user: {token: %s}}]
                contexts: [{name: ada, context: {cluster: lab, user: ada, namespace: shop}}]
                """.formatted(lab.server(), lab.pki().resolve("ca.crt"), token));
        // The kind, and the editor's right to it, each take a moment.
        until(() -> assertThat(ada("wake absent").ends(1)).contains("\"absent\" not found; ebb rules lists"));
    }

    @AfterAll
    static void close() {
        client.close();
    }

    private static Call ada(String line) {
        return new Call(line + " --kubeconfig=" + editor);
    }

    private static void create(String name) throws IOException {
        admin.post(
                Rule.path("shop", ""),
                Map.of(
                        "apiVersion",
                        Rule.API_VERSION,
                        "kind",
                        Rule.KIND,
                        "metadata",
                        Map.of("name", name),
                        "spec",
                        Map.of("selector", Map.of(), "idleAfter", "1h", "mode", "Enforce")));
    }

    private static Rule rule(String name) throws IOException {
        return Rule.read(admin.get(Rule.path("shop", name)));
    }

    private static void status(String name, String phase, String reason, Map<String, ?> more) throws IOException {
        Map<String, Object> status = new HashMap<>(more);
        status.putAll(
                Map.of("phase", phase, "reason", reason, "since", Instant.now().toString()));
        admin.patch(Rule.path("shop", name) + "/status", Map.of("status", status));
    }

    private static void answer(String name, String verb, String phase, String reason) throws IOException {
        until(() -> assertThat(rule(name).request())
                .startsWith(verb + " ")
                .isNotEqualTo(rule(name).status().request()));
        status(name, phase, reason, Map.of("request", rule(name).request()));
    }

    @Test
    void sleepAndWakeEachWaitForTheirPhaseAndLeaveAKeepAwakeToTheController() throws IOException {
        create("web");
        status("web", "Awake", "Used", Map.of());
        Instant before = Instant.now();
        assertThat(ada("keep-awake web --for 2h").ends(0))
                .isEqualTo("shop/web is kept awake until " + rule("web").keepAwakeUntil() + "\n");
        assertThat(rule("web").keepAwakeUntil()).isAfter(before.plus(Duration.ofHours(2)));

        Call wake = ada("wake shop/web");
        answer("web", "wake", "Awake", "Requested");
        assertThat(wake.ends(0)).endsWith("shop/web is awake\n");
        assertThat(rule("web").keepAwakeUntil()).isNotNull();

        Call sleep = ada("sleep web -n shop");
        answer("web", "sleep", "Stopping", "Requested");
        until(() -> assertThat(sleep.err.toString()).contains("shop/web is stopping (Requested)"));
        assertThat(sleep.status).isNotDone();
        status("web", "Asleep", "Requested", Map.of());
        sleep.ends(0);
        assertThat(sleep.out).hasToString("shop/web is asleep\n");
        assertThat(rule("web").keepAwakeUntil()).isNotNull();

        ada("keep-awake web --for 1h").ends(0);
        ada("keep-awake web --cancel").ends(0);
        assertThat(rule("web").keepAwakeUntil()).isNull();
    }

    @Test
    void aRuleIsNamedAsKubectlWouldInAnyContext() throws IOException {
        create("named");

        for (String name : List.of(
                "autostoppingrule/named",
                "autostoppingrules.ebb.dev/named --context=ada",
                "shop/autostoppingrule/named")) {
            assertThat(ada("keep-awake --for 1h " + name).ends(0)).contains("shop/named is kept awake");
        }
        assertThat(ada("wake named --context=eve").ends(1)).contains("has no context eve");
    }

    @Test
    void aPluginMayAskAQuestionOnStderrAndReadItsAnswer() throws IOException {
        create("asked");
        Path plugin = Files.writeString(directory.resolve("plugin"), """
                printf 'Your token: ' >&2; read -r token
                echo "{\\"kind\\": \\"ExecCredential\\", \\"status\\": {\\"token\\": \\"$token\\"}}"
                """);
        String user =
                "exec: {apiVersion: client.authentication.k8s.io/v1, command: sh, args: [%s], interactiveMode: IfAvailable}"
                        .formatted(plugin);
        Path asking = Files.writeString(
                directory.resolve("asking"), Files.readString(editor).replaceFirst("token: [^}]*", user));
        List<String> typing = List.of(
                "sh",
                "-c",
                "echo \"$0\" | \"$@\"",
                lab.kubectl("-n", "shop", "create", "token", "ada").strip());

        try (Run run = new Run(typing, Map.of(), "keep-awake", "asked", "--for=1h", "--kubeconfig=" + asking)) {
            assertThat(run.status()).as(run::err).isZero();
            assertThat(run.err()).startsWith("Your token: ");
        }
        assertThat(rule("asked").keepAwakeUntil()).isNotNull();
    }

    @Test
    void aPassingFailureOfTheApiServerIsRetried() throws IOException {
        AtomicInteger calls = new AtomicInteger();
        HttpServer server =
                HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0, "/", call -> {
                    call.sendResponseHeaders(calls.incrementAndGet() < 3 ? 503 : 404, -1);
                    call.close();
                });
        server.start();
        try {
            Path failing = Files.writeString(
                    directory.resolve("failing"),
                    Files.readString(editor)
                            .replace(
                                    lab.server(),
                                    "http://127.0.0.1:" + server.getAddress().getPort()));

            assertThat(new Call("keep-awake web --for=1h --kubeconfig=" + failing).ends(1))
                    .doesNotContain("503");
            assertThat(calls).hasValueGreaterThanOrEqualTo(3);
        } finally {
            server.stop(0);
        }
    }

    @Test
    void aSleepThatIsRefusedOrTurnsBackFailsWithTheReason() throws IOException {
        create("busy");
        status("busy", "Awake", "Used", Map.of("message", "the rule shop/front depends on it"));
        Call refused = ada("sleep busy");
        answer("busy", "sleep", "Awake", "Dependant");
        assertThat(refused.ends(1))
                .contains("did not sleep, and is awake (Dependant): the rule shop/front depends on it");

        Call overtaken = ada("sleep busy");
        answer("busy", "sleep", "Stopping", "Requested");
        until(() -> assertThat(overtaken.err.toString()).contains("is stopping"));
        status("busy", "Waking", "Called", Map.of());
        assertThat(overtaken.ends(1)).contains("turned back, and is waking (Called)");
        assertThat(ada("sleep busy --timeout 300ms").ends(1)).contains("withdrawn", "it is still waking (Called)");
    }

    @Test
    void aSleepThatNobodyAnswersIsWithdrawnButAWakeStands() throws IOException {
        create("alone");

        assertThat(ada("sleep alone --timeout 300ms").ends(1))
                .contains("no controller answered", "withdrawn", "rbac.actOnWorkloads");
        assertThat(rule("alone").request()).isEmpty();
        assertThat(ada("wake alone --timeout 300ms").ends(1)).contains("the request stands");
        assertThat(rule("alone").request()).startsWith("wake ");
        assertThat(ada("sleep alone --no-wait").ends(0)).contains("has no status yet", "is asked to sleep");
        assertThat(rule("alone").request()).startsWith("sleep ");
    }

    @Test
    void aWrongCallAndAnotherTeamsRuleAreToldApart() {
        assertThat(ada("sleep other/web").ends(1)).contains("is forbidden", "the role edit in other");
        assertThat(ada("sleep other/web -n shop").ends(2)).contains("name only one");
        assertThat(ada("wake shop/../web").ends(2)).contains("is not NAME, KIND/NAME or NAMESPACE/NAME");
        assertThat(ada("keep-awake web").ends(2)).contains("--for");
        assertThat(ada("keep-awake web --for 1h --cancel").ends(2)).contains("--cancel");
    }

    @Test
    void thePageWritesAsItsUserAndTheControllerListsTheResult() throws Exception {
        String recommended = """
                {"namespace": "shop", "name": "blog", "idleAfter": "1800s",
                 "workloads": [{"group": "apps", "kind": "Deployment", "name": "blog"}]}""";
        try (Run controller =
                Run.ebb("controller", "--listen=127.0.0.1:0", "--data", directory, "--kubeconfig", lab.kubeconfig())) {
            String address = "--controller=127.0.0.1:" + controller.port();
            until(() -> assertThat(new Call("idle " + address).status.join()).isZero());
            try (Run ui = Run.ebb("ui", address, "--kubeconfig", editor)) {
                ui.awaitErr("serving the page.*");
                String link = ui.out().strip();
                String own = controller.awaitErr("the page is at (.*)").group(1);

                assertThat(order(own, "create", recommended)).contains("nothing at this address");
                assertThat(order(link, "create", recommended.replace("shop", "default")))
                        .contains("shop:ada", "cannot create");
                assertThat(order(link, "create", recommended)).isEqualTo("{}\n");
                assertThat(order(link, "create", recommended)).contains("already exists");
            }
            assertThat(rule("blog").settings().enforce()).isFalse();
            until(() -> assertThat(new Call("rules --workload blog " + address).ends(0))
                    .containsPattern("shop/blog +DryRun +30m +- ")
                    .contains("rbac.actOnWorkloads"));

            Map<String, String> blocked = Map.of(
                    "type", "Stoppable",
                    "status", "False",
                    "reason", "NetworkPolicy",
                    "message", "add this:\nkind: NetworkPolicy",
                    "lastTransitionTime", "2026-01-05T10:00:00Z");
            status(
                    "blog",
                    "Awake",
                    "Blocked",
                    Map.of("wouldHaveSaved", Map.of("hours", 2.5), "conditions", List.of(blocked)));
            until(() -> assertThat(new Call("rules -n shop " + address).ends(0))
                    .containsPattern("shop/blog +DryRun +30m +Awake .* \\(2\\.5\\) .* Blocked")
                    .contains("shop/blog can't be stopped (NetworkPolicy):\n  add this:\n  kind: NetworkPolicy\n"));
        }
    }

    /** As a button of the page at this address would. */
    private static String order(String address, String verb, String json) throws IOException, InterruptedException {
        URI page = URI.create(address);
        HttpRequest request = HttpRequest.newBuilder(page.resolve("/api/controls/" + verb))
                .header("content-type", "application/json")
                .header(
                        "authorization",
                        Objects.requireNonNullElse(page.getFragment(), "").replace("key=", "Bearer "))
                .POST(HttpRequest.BodyPublishers.ofString(json))
                .build();
        try (HttpClient http = HttpClient.newHttpClient()) {
            return http.send(request, HttpResponse.BodyHandlers.ofString()).body();
        }
    }
}
