package dev.ebb.cli;

import dev.ebb.controller.rules.RuleWatch;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.kube.ClusterFile;
import dev.ebb.inventory.kube.ClusterWatch;
import dev.ebb.inventory.kube.Endpoint;
import dev.ebb.inventory.kube.Kube;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Where names come from: files, Kubernetes, or nowhere. Closing it ends the watch. */
final class NameOptions implements AutoCloseable {
    static final String CLUSTER_HELP =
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

    private @Nullable KubernetesClient client;
    private @Nullable Endpoint endpoint;
    private @Nullable ClusterWatch watch;
    private @Nullable RuleWatch rules;

    boolean isLive() {
        if (kubeconfig != null && !files.isEmpty()) {
            throw new ParameterException(command.commandLine(), "pass --cluster or --kubeconfig, not both");
        }
        return kubeconfig != null || (files.isEmpty() && Kube.inPod());
    }

    /** A live one stays empty until a watch is started. */
    Inventory inventory() {
        return isLive() ? Inventory.live() : files.isEmpty() ? Inventory.fixed() : ClusterFile.read(files);
    }

    /** Null unless names come from Kubernetes. */
    @Nullable
    KubernetesClient client() {
        if (client == null && isLive()) {
            client = Kube.client(kubeconfig);
        }
        return client;
    }

    /** Like {@link #client}, but lighter, and enough for a node. */
    @Nullable
    Endpoint endpoint() {
        if (endpoint == null && isLive()) {
            endpoint = Endpoint.lean(kubeconfig);
        }
        return endpoint;
    }

    void watchNode(String node, Inventory inventory) {
        if (endpoint() instanceof Endpoint cluster) {
            watch = ClusterWatch.ofNode(cluster, node, inventory);
        }
    }

    void watchCluster(Inventory inventory) {
        if (client() instanceof KubernetesClient cluster) {
            watch = ClusterWatch.ofCluster(cluster, inventory);
        }
    }

    /** Null unless names come from Kubernetes. */
    @Nullable
    RuleWatch rules() {
        if (rules == null && client() instanceof KubernetesClient cluster) {
            rules = new RuleWatch(cluster);
        }
        return rules;
    }

    /** Null until a watch is started. */
    @Nullable
    ClusterWatch watch() {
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
