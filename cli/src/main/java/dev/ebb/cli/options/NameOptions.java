package dev.ebb.cli.options;

import dev.ebb.common.Printable;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.read.ClusterFile;
import dev.ebb.inventory.read.ClusterWatch;
import dev.ebb.kube.ApiEndpoint;
import dev.ebb.kube.KubeClients;
import dev.ebb.kube.Kubeconfig;
import dev.ebb.operator.snapshot.RuleWatch;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Where names come from: files, Kubernetes, or nowhere. Closing it ends the watch. */
public final class NameOptions implements AutoCloseable {
    public static final String CLUSTER_HELP =
            "Take names from the output of 'kubectl get pods,services,replicasets,nodes -A -o yaml'. May be repeated.";

    @Spec(Spec.Target.MIXEE)
    private CommandSpec command;

    @Option(names = "--cluster", paramLabel = "FILE", description = CLUSTER_HELP)
    private List<Path> files = new ArrayList<>();

    @Option(
            names = "--kubeconfig",
            paramLabel = "FILE",
            description = "Take names from this cluster. In a pod, its own cluster is the default.")
    private @Nullable Path kubeconfig;

    @Option(
            names = "--context",
            paramLabel = "NAME",
            description = "The kubeconfig's context. Default: its current one.")
    private @Nullable String context;

    private @Nullable KubernetesClient client;
    private @Nullable ApiEndpoint endpoint;
    private @Nullable ClusterWatch watch;
    private @Nullable RuleWatch rules;

    boolean isLive() {
        boolean named = kubeconfig != null || context != null;
        if (named && !files.isEmpty()) {
            throw new ParameterException(command.commandLine(), "pass --cluster or --kubeconfig, not both");
        }
        return named || (files.isEmpty() && KubeClients.inPod());
    }

    /** A live one stays empty until a watch is started. */
    public Inventory inventory() {
        return isLive()
                ? Inventory.live()
                : files.isEmpty() ? Inventory.fixed() : ClusterFile.read(files, warnings(command));
    }

    /** Prints each as a line on the command's stderr. */
    public static Consumer<String> warnings(CommandSpec command) {
        return warning -> command.commandLine().getErr().println("ebb: warning: " + Printable.printable(warning));
    }

    /** Null unless names come from Kubernetes. */
    public @Nullable KubernetesClient client() {
        if (client == null && isLive()) {
            client = KubeClients.client(new Kubeconfig(kubeconfig, context), 0);
        }
        return client;
    }

    /** Like {@link #client}, but lighter, and enough for a node. */
    public @Nullable ApiEndpoint endpoint() {
        if (endpoint == null && isLive()) {
            endpoint = ApiEndpoint.lean(new Kubeconfig(kubeconfig, context));
        }
        return endpoint;
    }

    public void watchNode(String node, Inventory inventory) {
        if (endpoint() instanceof ApiEndpoint cluster) {
            watch = ClusterWatch.ofNode(cluster, node, inventory);
        }
    }

    public void watchCluster(Inventory inventory) {
        if (client() instanceof KubernetesClient cluster) {
            watch = ClusterWatch.ofCluster(cluster, inventory);
        }
    }

    /** Null unless names come from Kubernetes. */
    public @Nullable RuleWatch rules() {
        if (rules == null && client() instanceof KubernetesClient cluster) {
            rules = new RuleWatch(cluster);
        }
        return rules;
    }

    /** Null until a watch is started. */
    public @Nullable ClusterWatch watch() {
        return watch;
    }

    @Override
    public void close() {
        if (rules != null) {
            rules.close();
        }
        if (watch != null) {
            watch.close();
        }
        if (endpoint != null) {
            endpoint.close();
        }
        if (client != null) {
            client.close();
        }
    }
}
