package dev.ebb.operator.snapshot;

import dev.ebb.api.NamespaceView;
import dev.ebb.kube.Kind;
import dev.ebb.kube.ObjectWatch;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** The cluster's namespaces, as a watch has them. Any thread may read it. Closing it leaves the client open. */
public final class NamespaceWatch implements AutoCloseable {
    private final ObjectWatch<NamespaceView> watch;
    private final Map<String, Map<String, String>> labels = new ConcurrentHashMap<>();

    public NamespaceWatch(KubernetesClient client) {
        watch = new ObjectWatch<>(client, Kind.NAMESPACE, NamespaceView::read);
        watch.tell((before, after) -> {
            if (after != null) {
                labels.put(after.name(), after.labels());
            } else if (before != null) {
                labels.remove(before.name());
            }
        });
    }

    /** The listener is given the name of each that changes. It must not block. */
    public void tell(Consumer<String> listener) {
        watch.tell((before, after) -> listener.accept(
                Objects.requireNonNull(after == null ? before : after).name()));
    }

    public boolean isSynced() {
        return watch.isSynced();
    }

    /** Of each, by its name. */
    public Map<String, Map<String, String>> labels() {
        return Collections.unmodifiableMap(labels);
    }

    /** By name, without those that are being deleted. */
    public Map<String, NamespaceView> live() {
        return watch.stream()
                .filter(each -> !each.terminating())
                .collect(Collectors.toMap(NamespaceView::name, each -> each, (one, _) -> one, TreeMap::new));
    }

    @Override
    public void close() {
        watch.close();
    }
}
