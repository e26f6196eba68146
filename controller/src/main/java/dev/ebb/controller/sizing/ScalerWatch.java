package dev.ebb.controller.sizing;

import dev.ebb.inventory.kube.ClusterWatch;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** The cluster's scalers and their rules, as watches have them. Any thread may read it. */
public final class ScalerWatch implements AutoCloseable {
    private final Map<String, Scaler> scalers = new ConcurrentHashMap<>();
    private final Map<String, ScalerRule> rules = new ConcurrentHashMap<>();
    private final List<ClusterWatch> watches;

    /** Closing it leaves the client open. */
    public ScalerWatch(KubernetesClient client) {
        watches = List.of(
                ClusterWatch.ofOwn(
                        client,
                        Scaler.KIND,
                        each -> scalers.put(each.text("metadata", "uid"), Scaler.read(each)),
                        scalers::remove),
                ClusterWatch.ofOwn(
                        client,
                        ScalerRule.KIND,
                        each -> rules.put(each.text("metadata", "uid"), ScalerRule.read(each)),
                        rules::remove));
    }

    boolean isSynced() {
        return watches.stream().allMatch(ClusterWatch::isSynced);
    }

    public boolean isEmpty() {
        return scalers.isEmpty() && rules.isEmpty();
    }

    Map<String, List<Scaler>> byNamespace() {
        return scalers.values().stream().collect(Collectors.groupingBy(Scaler::namespace));
    }

    /** By name. */
    List<ScalerRule> rules() {
        return rules.values().stream()
                .sorted(Comparator.comparing(ScalerRule::name))
                .toList();
    }

    @Override
    public void close() {
        watches.forEach(ClusterWatch::close);
    }
}
