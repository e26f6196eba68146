package dev.ebb.operator.sizing.run;

import dev.ebb.api.scaler.Scaler;
import dev.ebb.api.scaler.ScalerRule;
import dev.ebb.api.scaler.ScalerStatus;
import dev.ebb.kube.Kind;
import dev.ebb.kube.ObjectWatch;
import dev.ebb.kube.json.KubeJson;
import dev.ebb.v1.Peer;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The cluster's scalers and their rules, as watches have them. Any thread may read it. */
public final class ScalerWatch implements AutoCloseable {
    private record Watched(Scaler scaler, ScalerStatus status) {}

    private final ObjectWatch<Watched> scalers;
    private final ObjectWatch<ScalerRule> rules;

    /** Closing it leaves the client open. */
    public ScalerWatch(KubernetesClient client) {
        scalers = new ObjectWatch<>(
                client,
                Kind.SCALER,
                object -> new Watched(Scaler.read(object), KubeJson.read(object.at("status"), ScalerStatus.class)));
        rules = new ObjectWatch<>(client, Kind.SCALER_RULE, ScalerRule::read);
    }

    public boolean isSynced() {
        return scalers.isSynced() && rules.isSynced();
    }

    public boolean isEmpty() {
        return scalers.stream().findAny().isEmpty() && rules.stream().findAny().isEmpty();
    }

    Map<String, List<Scaler>> byNamespace() {
        return scalers.stream().map(Watched::scaler).collect(Collectors.groupingBy(Scaler::namespace));
    }

    /** By workload. Of two scalers, one that has changed it comes first. */
    public Map<Peer, ScalerStatus> statuses() {
        return scalers.stream()
                .collect(Collectors.toMap(
                        each -> each.scaler.target(),
                        Watched::status,
                        (one, other) -> one.trial() == null ? other : one));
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
