package dev.ebb.operator.snapshot;

import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.read.ClusterWatch;
import dev.ebb.kube.lease.LeaderElector;
import io.fabric8.kubernetes.client.KubernetesClient;

/** What the operator's parts share: the cluster, the watches on it, and whether this replica leads. */
public record WatchedCluster(
        KubernetesClient client,
        Inventory inventory,
        ClusterWatch watch,
        RuleWatch rules,
        NamespaceWatch namespaces,
        LeaderElector leader) {}
