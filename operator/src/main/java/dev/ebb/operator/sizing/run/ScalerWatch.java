package dev.ebb.operator.sizing.run;

import dev.ebb.api.scaler.Scaler;
import dev.ebb.api.scaler.ScalerRule;
import dev.ebb.kube.Kind;
import dev.ebb.kube.ObjectWatch;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The cluster's scalers and their rules, as watches have them. Any thread may read it. */
public final class ScalerWatch implements AutoCloseable {
    private final ObjectWatch<Scaler> scalers;
    private final ObjectWatch<ScalerRule> rules;

    /** Closing it leaves the client open. */
    public ScalerWatch(KubernetesClient client) {
        scalers = new ObjectWatch<>(client, Kind.SCALER, Scaler::read);
        rules = new ObjectWatch<>(client, Kind.SCALER_RULE, ScalerRule::read);
    }

    boolean isSynced() {
        return scalers.isSynced() && rules.isSynced();
    }

    public boolean isEmpty() {
        return scalers.stream().findAny().isEmpty() && rules.stream().findAny().isEmpty();
    }

    Map<String, List<Scaler>> byNamespace() {
        return scalers.stream().collect(Collectors.groupingBy(Scaler::namespace));
    }

    /** By name. */
    List<ScalerRule> rules() {
        return rules.stream().sorted(Comparator.comparing(ScalerRule::name)).toList();
    }

    @Override
    public void close() {
        scalers.close();
        rules.close();
    }
}
