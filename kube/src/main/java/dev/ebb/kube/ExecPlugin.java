package dev.ebb.kube;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Strings;
import dev.ebb.common.Terminals;
import dev.ebb.kube.json.Fields;
import dev.ebb.kube.json.PlainJson;
import dev.ebb.kube.json.Tree;
import dev.ebb.wire.Failure;
import io.fabric8.kubernetes.api.model.Cluster;
import io.fabric8.kubernetes.api.model.ExecConfig;
import io.fabric8.kubernetes.client.Config;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** A kubeconfig's credential plugin, run as kubectl runs it: with the user's own stdin and stderr. */
final class ExecPlugin {
    /** A token is renewed this long before it expires. */
    private static final Duration MARGIN = Duration.ofSeconds(10);

    private final ExecConfig plugin;
    private final Path kubeconfig;
    private final Cluster cluster;
    private Tree credential = Tree.ABSENT;

    ExecPlugin(ExecConfig plugin, Path kubeconfig, Cluster cluster) {
        this.plugin = plugin;
        this.kubeconfig = kubeconfig;
        this.cluster = cluster;
    }

    /** A token is renewed as it expires. A certificate lasts as long as the client does. */
    void signIn(Config config) throws IOException {
        credential = run();
        if (!credential.text("token").isEmpty()) {
            config.setOauthTokenProvider(this::token);
        }
        if (!credential.text("clientKeyData").isEmpty()) {
            config.setClientCertData(credential.text("clientCertificateData"));
            config.setClientKeyData(credential.text("clientKeyData"));
        }
    }

    private synchronized String token() {
        if (credential.time("expirationTimestamp") instanceof Instant end
                && end.minus(MARGIN).isBefore(Instant.now())) {
            try {
                credential = run();
            } catch (IOException e) {
                throw new Failure("the kubeconfig can't be used: " + e.getMessage(), e);
            }
        }
        return credential.text("token");
    }

    private Tree run() throws IOException {
        String command = plugin.getCommand();
        boolean mayAsk = !"Never".equals(plugin.getInteractiveMode());
        List<String> words = new ArrayList<>(List.of(
                command.contains("/")
                        ? kubeconfig.toAbsolutePath().resolveSibling(command).toString()
                        : command));
        words.addAll(Objects.requireNonNullElse(plugin.getArgs(), List.of()));
        ProcessBuilder builder = new ProcessBuilder(words)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .redirectInput(mayAsk ? ProcessBuilder.Redirect.INHERIT : ProcessBuilder.Redirect.PIPE);
        Stream.ofNullable(plugin.getEnv())
                .flatMap(List::stream)
                .forEach(each -> builder.environment().put(each.getName(), Strings.nullToEmpty(each.getValue())));
        builder.environment().put("KUBERNETES_EXEC_INFO", request(mayAsk && Terminals.isTerminal(0)));
        Process process;
        try {
            process = builder.start();
        } catch (IOException _) {
            throw new IOException("its plugin " + command + " can't be run. "
                    + Strings.nullToEmpty(plugin.getInstallHint()).strip().replaceAll("\\s+", " "));
        }
        process.getOutputStream().close();
        Tree status = Tree.parse(new String(process.getInputStream().readAllBytes(), UTF_8))
                .at("status");
        int exit = process.onExit().join().exitValue();
        if (exit != 0 || (status.text("token") + status.text("clientKeyData")).isEmpty()) {
            throw new IOException("its plugin " + command + " gave no credentials, and ended with the status " + exit);
        }
        return status;
    }

    private String request(boolean interactive) throws IOException {
        Map<String, Object> spec = new HashMap<>(Map.of("interactive", interactive));
        if (Boolean.TRUE.equals(plugin.getProvideClusterInfo())) {
            spec.put(
                    "cluster",
                    Fields.of(
                            "server", cluster.getServer(),
                            "tls-server-name", cluster.getTlsServerName(),
                            "insecure-skip-tls-verify", cluster.getInsecureSkipTlsVerify(),
                            "proxy-url", cluster.getProxyUrl(),
                            "certificate-authority-data",
                                    cluster.getCertificateAuthority() == null
                                            ? cluster.getCertificateAuthorityData()
                                            : Base64.getEncoder()
                                                    .encodeToString(Files.readAllBytes(kubeconfig.resolveSibling(
                                                            cluster.getCertificateAuthority()))),
                            "config",
                                    Stream.ofNullable(cluster.getExtensions())
                                            .flatMap(List::stream)
                                            .filter(each -> "client.authentication.k8s.io/exec".equals(each.getName()))
                                            .map(each -> each.getExtension())
                                            .findFirst()
                                            .orElse(null)));
        }
        return PlainJson.text(Fields.of("apiVersion", plugin.getApiVersion(), "kind", "ExecCredential", "spec", spec));
    }
}
