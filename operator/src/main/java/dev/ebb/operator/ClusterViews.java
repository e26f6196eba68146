package dev.ebb.operator;

import dev.ebb.api.rule.Rule;
import dev.ebb.common.ResourceRequests;
import dev.ebb.controller.cost.ClusterFacts;
import dev.ebb.controller.nodes.ExhaustedBudget;
import dev.ebb.controller.nodes.VolumeView;
import dev.ebb.controller.usage.UsageProfiles;
import dev.ebb.inventory.Pod;
import dev.ebb.kube.ApiPaths;
import dev.ebb.kube.ApiTransport;
import dev.ebb.kube.Kind;
import dev.ebb.kube.ObjectWatch;
import dev.ebb.kube.meta.LabelSelector;
import dev.ebb.operator.sizing.decide.PodSizes;
import dev.ebb.operator.sizing.run.ScalerWatch;
import dev.ebb.operator.snapshot.NamespaceWatch;
import dev.ebb.operator.snapshot.RuleWatch;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The watches that the operator and the cost reports share, beside the inventory's and the rules'. Closing it ends them. */
public final class ClusterViews implements ClusterFacts, AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    final RuleWatch rules;
    final NamespaceWatch namespaces;
    final ScalerWatch scalers;
    private final ObjectWatch<VolumeView> volumes;
    private final ApiTransport api;
    private final Supplier<PodSizes> sizes;

    /** {@code leastHistory} is how long a container must have been observed before it is sized. */
    public ClusterViews(KubernetesClient client, RuleWatch rules, UsageProfiles profiles, Duration leastHistory) {
        this.rules = rules;
        namespaces = new NamespaceWatch(client);
        scalers = new ScalerWatch(client);
        volumes = new ObjectWatch<>(client, Kind.VOLUME, VolumeView::read);
        api = new ApiTransport(client, TIMEOUT);
        sizes = () -> new PodSizes(scalers.statuses(), profiles, leastHistory);
    }

    @Override
    public boolean isSynced() {
        return rules.isSynced() && namespaces.isSynced() && scalers.isSynced() && volumes.isSynced();
    }

    @Override
    public void followRules(BiConsumer<@Nullable Rule, @Nullable Rule> listener) {
        rules.tell(listener);
    }

    @Override
    public Map<String, Map<String, String>> namespaceLabels() {
        return namespaces.labels();
    }

    @Override
    public List<VolumeView> volumes() {
        return volumes.stream().toList();
    }

    @Override
    public List<ExhaustedBudget> exhaustedBudgets() throws IOException {
        return api.get(ApiPaths.of("policy/v1", "", "poddisruptionbudgets", ""))
                .each("items")
                .filter(each ->
                        each.at("spec", "selector").exists() && each.number("status", "disruptionsAllowed") == 0)
                .map(each -> new ExhaustedBudget(
                        each.text("metadata", "namespace"),
                        each.text("metadata", "name"),
                        LabelSelector.read(each.at("spec", "selector"))))
                .toList();
    }

    @Override
    public Function<Pod, ResourceRequests> freedBySizing() {
        return sizes.get()::freed;
    }

    @Override
    public Function<Pod, ResourceRequests> recommendedRequests() {
        return sizes.get()::recommended;
    }

    @Override
    public void close() {
        volumes.close();
        scalers.close();
        namespaces.close();
    }
}
