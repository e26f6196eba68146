package dev.ebb.controller.rules;

import dev.ebb.inventory.kube.ClusterWatch;
import dev.ebb.inventory.kube.Tree;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The cluster's rules, as a watch has them. Any thread may read it. Closing it leaves the client open. */
public final class RuleWatch implements AutoCloseable {
    private final Map<String, Rule> rules = new ConcurrentHashMap<>();
    private final List<BiConsumer<@Nullable Rule, @Nullable Rule>> listeners = new CopyOnWriteArrayList<>();
    private final ClusterWatch watch;

    public RuleWatch(KubernetesClient client) {
        watch = ClusterWatch.ofOwn(client, Rule.KIND, this::put, this::remove);
    }

    private synchronized void put(Tree object) {
        Rule rule = Rule.read(object);
        changed(rules.put(rule.uid(), rule), rule);
    }

    private synchronized void remove(String uid) {
        changed(rules.remove(uid), null);
    }

    private void changed(@Nullable Rule before, @Nullable Rule after) {
        listeners.forEach(listener -> listener.accept(before, after));
    }

    /** The listener is given a rule before and after each change, and first those that there are. It must not block. */
    synchronized void tell(BiConsumer<@Nullable Rule, @Nullable Rule> listener) {
        listeners.add(listener);
        rules.values().forEach(rule -> listener.accept(null, rule));
    }

    /** Those that may have to do with a rule in another namespace. */
    List<Rule> related() {
        return rules.values().stream()
                .filter(rule -> !rule.spec().dependsOn().isEmpty()
                        || !rule.spec().allowDependants().isEmpty())
                .toList();
    }

    public List<Rule> in(String namespace) {
        return rules.values().stream()
                .filter(rule -> rule.namespace().equals(namespace))
                .toList();
    }

    /** Those that have a rule, in order. */
    public List<String> namespaces() {
        return rules.values().stream().map(Rule::namespace).distinct().sorted().toList();
    }

    public boolean isSynced() {
        return watch.isSynced();
    }

    /** By namespace and name. */
    public List<Rule> all() {
        return rules.values().stream()
                .sorted(Comparator.comparing(Rule::namespace).thenComparing(Rule::name))
                .toList();
    }

    @Override
    public void close() {
        watch.close();
    }
}
