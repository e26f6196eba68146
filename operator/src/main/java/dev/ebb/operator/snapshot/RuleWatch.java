package dev.ebb.operator.snapshot;

import dev.ebb.api.rule.Rule;
import dev.ebb.kube.Kind;
import dev.ebb.kube.ObjectWatch;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The cluster's rules, as a watch has them. Any thread may read it. Closing it leaves the client open. */
public final class RuleWatch implements AutoCloseable {
    private final ObjectWatch<Rule> watch;

    /** By UID. Each pass over each namespace asks for them. */
    private final Map<String, Rule> related = new ConcurrentHashMap<>();

    public RuleWatch(KubernetesClient client) {
        watch = new ObjectWatch<>(client, Kind.RULE, Rule::read);
        watch.tell((before, after) -> {
            if (after != null
                    && !(after.settings().dependsOn().isEmpty()
                            && after.settings().allowDependants().isEmpty())) {
                related.put(after.uid(), after);
            } else if (before != null) {
                related.remove(before.uid());
            }
        });
    }

    /** See {@link ObjectWatch#tell}. */
    public void tell(BiConsumer<@Nullable Rule, @Nullable Rule> listener) {
        watch.tell(listener);
    }

    /** Those that may have to do with a rule in another namespace. */
    public List<Rule> related() {
        return List.copyOf(related.values());
    }

    public List<Rule> in(String namespace) {
        return watch.stream().filter(rule -> rule.namespace().equals(namespace)).toList();
    }

    /** Those that have a rule, in order. */
    public List<String> namespaces() {
        return watch.stream().map(Rule::namespace).distinct().sorted().toList();
    }

    public boolean isSynced() {
        return watch.isSynced();
    }

    /** By namespace and name. */
    public List<Rule> all() {
        return watch.stream()
                .sorted(Comparator.comparing(Rule::namespace).thenComparing(Rule::name))
                .toList();
    }

    @Override
    public void close() {
        watch.close();
    }
}
