package dev.ebb.kube;

import com.google.common.base.Strings;
import dev.ebb.wire.Failure;
import io.fabric8.kubernetes.api.model.AuthInfo;
import io.fabric8.kubernetes.api.model.ExecConfig;
import io.fabric8.kubernetes.api.model.NamedAuthInfo;
import io.fabric8.kubernetes.api.model.NamedCluster;
import io.fabric8.kubernetes.api.model.NamedContext;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.internal.KubeConfigUtils;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A cluster and a user, found as kubectl finds them.
 *
 * @param file null for {@code $KUBECONFIG} or {@code ~/.kube/config}, or else the pod's service account
 * @param context null for the current one
 */
public record Kubeconfig(@Nullable Path file, @Nullable String context) {
    public static final Kubeconfig DEFAULT = new Kubeconfig(null, null);

    public static Kubeconfig in(@Nullable Path file) {
        return new Kubeconfig(file, null);
    }

    /** Whether the user has named one, or kubectl would find one here. */
    public boolean exists() {
        return !equals(DEFAULT)
                || KubeClients.inPod()
                || !System.getenv().getOrDefault("KUBECONFIG", "").isEmpty()
                || !files().isEmpty();
    }

    String title() {
        return file == null ? "the kubeconfig" : "the kubeconfig " + file;
    }

    private List<File> files() {
        return (file == null ? Config.getKubeconfigFilenames().stream().map(File::new) : Stream.of(file.toFile()))
                .filter(each -> each.isFile() && each.length() > 0)
                .toList();
    }

    /** fabric8 merges the files. What it does otherwise than kubectl is taken out of them first, and done here. */
    Config load() throws IOException {
        if (file != null && !Files.isRegularFile(file)) {
            throw new Failure(title() + " is not a file");
        }
        var parsed = files().stream().map(KubeconfigFile::read).toList();
        String name = context != null
                ? context
                : parsed.stream()
                        .map(each -> Strings.nullToEmpty(each.getCurrentContext()))
                        .filter(each -> !each.isEmpty())
                        .findFirst()
                        .orElse("");
        NamedContext chosen = first(
                parsed.stream().map(each -> each.getContexts()),
                each -> name.equals(each.getName()) && each.getContext() != null);
        if (chosen == null) {
            return withNoContext();
        }
        NamedAuthInfo user = first(
                parsed.stream().map(each -> each.getUsers()),
                each -> each.getUser() != null
                        && Objects.equals(each.getName(), chosen.getContext().getUser()));
        NamedCluster cluster = first(
                parsed.stream().map(each -> each.getClusters()),
                each -> each.getCluster() != null
                        && Objects.equals(each.getName(), chosen.getContext().getCluster()));
        if (cluster == null || Strings.isNullOrEmpty(cluster.getCluster().getServer())) {
            throw new IOException("the context " + name + " has no cluster with a server");
        }
        AuthInfo credentials = user == null ? new AuthInfo() : user.getUser();
        ExecConfig plugin = credentials.getExec();
        credentials.setExec(null);
        Config config = Config.empty();
        KubeConfigUtils.merge(config, name, parsed.toArray(io.fabric8.kubernetes.api.model.Config[]::new));
        if (config.getFileWithAuthInfo() instanceof File source && config.getAutoOAuthToken() == null) {
            if (credentials.getTokenFile() != null) {
                config.setOauthTokenProvider(
                        new TokenFile(source.toPath().resolveSibling(credentials.getTokenFile()))::get);
            } else if (plugin != null && config.getClientKeyData() == null && config.getClientKeyFile() == null) {
                new ExecPlugin(plugin, source.toPath(), cluster.getCluster()).signIn(config);
            }
        }
        ApiRelay.route(config, cluster.getCluster(), System.getenv());
        return config;
    }

    private Config withNoContext() {
        if (context != null) {
            throw new Failure(title() + " has no context " + context + "; kubectl config get-contexts lists them");
        }
        if (file != null) {
            throw new Failure(title() + " has no current context; choose one with: kubectl config use-context");
        }
        if (!KubeClients.inPod()) {
            throw new Failure(
                    "found no Kubernetes cluster; check KUBECONFIG and its current context, or pass --kubeconfig");
        }
        return Config.autoConfigure(null);
    }

    private static <T> @Nullable T first(Stream<@Nullable List<T>> lists, Predicate<T> wanted) {
        return lists.filter(Objects::nonNull)
                .flatMap(List::stream)
                .filter(wanted)
                .findFirst()
                .orElse(null);
    }
}
