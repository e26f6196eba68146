package dev.ebb.kube;

import com.google.common.base.Strings;
import com.google.common.collect.Maps;
import dev.ebb.kube.json.ManifestStream;
import dev.ebb.kube.json.Tree;
import io.fabric8.kubernetes.api.model.AuthInfo;
import io.fabric8.kubernetes.api.model.AuthProviderConfig;
import io.fabric8.kubernetes.api.model.Cluster;
import io.fabric8.kubernetes.api.model.Config;
import io.fabric8.kubernetes.api.model.Context;
import io.fabric8.kubernetes.api.model.ExecConfig;
import io.fabric8.kubernetes.api.model.ExecEnvVar;
import io.fabric8.kubernetes.api.model.NamedAuthInfo;
import io.fabric8.kubernetes.api.model.NamedCluster;
import io.fabric8.kubernetes.api.model.NamedContext;
import io.fabric8.kubernetes.api.model.NamedExtension;
import java.io.BufferedReader;
import java.io.File;
import java.io.FileReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;

/** Reads a kubeconfig into fabric8's model. Its own reader would do that by reflection, in a fifth of a command's time. */
final class KubeconfigFile {
    private static final Set<String> YAML_TRUE = Set.of("true", "yes", "on", "y");

    private final File file;

    private KubeconfigFile(File file) {
        this.file = file;
    }

    static Config read(File file) {
        try (BufferedReader text = new BufferedReader(new FileReader(file, StandardCharsets.UTF_8));
                JsonParser parser = ManifestStream.parser(text)) {
            parser.nextToken();
            return new KubeconfigFile(file).config(Tree.read(parser));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Config config(Tree tree) {
        Config config = new Config();
        config.setCurrentContext(text(tree, "current-context"));
        config.setContexts(tree.each("contexts").map(this::context).toList());
        config.setClusters(tree.each("clusters").map(this::cluster).toList());
        config.setUsers(tree.each("users").map(this::user).toList());
        return config;
    }

    // fabric8 looks in these properties for the file that an entry is from, to resolve its paths and to renew its
    // token.

    private NamedContext context(Tree entry) {
        Tree tree = entry.at("context");
        Context context = new Context();
        context.setCluster(text(tree, "cluster"));
        context.setUser(text(tree, "user"));
        context.setNamespace(text(tree, "namespace"));
        NamedContext named = new NamedContext(tree.exists() ? context : null, text(entry, "name"));
        named.setAdditionalProperty("KUBERNETES_CONFIG_CONTEXT_FILE_KEY", file);
        return named;
    }

    private NamedCluster cluster(Tree entry) {
        Tree tree = entry.at("cluster");
        Cluster cluster = new Cluster();
        cluster.setServer(text(tree, "server"));
        cluster.setTlsServerName(text(tree, "tls-server-name"));
        cluster.setProxyUrl(text(tree, "proxy-url"));
        cluster.setCertificateAuthority(text(tree, "certificate-authority"));
        cluster.setCertificateAuthorityData(text(tree, "certificate-authority-data"));
        cluster.setInsecureSkipTlsVerify(flag(tree, "insecure-skip-tls-verify"));
        cluster.setExtensions(tree.each("extensions")
                .map(each -> new NamedExtension(each.at("extension").value(), text(each, "name")))
                .toList());
        NamedCluster named = new NamedCluster(tree.exists() ? cluster : null, text(entry, "name"));
        named.setAdditionalProperty("KUBERNETES_CONFIG_CLUSTER_FILE_KEY", file);
        return named;
    }

    private NamedAuthInfo user(Tree entry) {
        Tree tree = entry.at("user");
        AuthInfo user = new AuthInfo();
        user.setClientCertificate(text(tree, "client-certificate"));
        user.setClientCertificateData(text(tree, "client-certificate-data"));
        user.setClientKey(text(tree, "client-key"));
        user.setClientKeyData(text(tree, "client-key-data"));
        user.setToken(text(tree, "token"));
        user.setTokenFile(text(tree, "tokenFile"));
        user.setUsername(text(tree, "username"));
        user.setPassword(text(tree, "password"));
        if (tree.at("exec").exists()) {
            user.setExec(plugin(tree.at("exec")));
        }
        if (tree.at("auth-provider").exists()) {
            user.setAuthProvider(new AuthProviderConfig(
                    new HashMap<>(Maps.transformValues(tree.children("auth-provider", "config"), Tree::text)),
                    tree.text("auth-provider", "name")));
        }
        NamedAuthInfo named = new NamedAuthInfo(text(entry, "name"), tree.exists() ? user : null);
        named.setAdditionalProperty("KUBERNETES_CONFIG_AUTH_INFO_FILE_KEY", file);
        return named;
    }

    private static ExecConfig plugin(Tree tree) {
        ExecConfig plugin = new ExecConfig();
        plugin.setApiVersion(text(tree, "apiVersion"));
        plugin.setCommand(tree.text("command"));
        plugin.setArgs(tree.each("args").map(Tree::text).toList());
        plugin.setEnv(tree.each("env")
                .map(each -> new ExecEnvVar(each.text("name"), each.text("value")))
                .toList());
        plugin.setInstallHint(text(tree, "installHint"));
        plugin.setInteractiveMode(text(tree, "interactiveMode"));
        plugin.setProvideClusterInfo(flag(tree, "provideClusterInfo"));
        return plugin;
    }

    /** As for kubectl, an empty text is none. */
    private static @Nullable String text(Tree tree, String field) {
        return Strings.emptyToNull(tree.text(field));
    }

    private static @Nullable Boolean flag(Tree tree, String field) {
        return text(tree, field) instanceof String word ? YAML_TRUE.contains(word.toLowerCase(Locale.ROOT)) : null;
    }
}
