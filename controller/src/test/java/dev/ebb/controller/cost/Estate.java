package dev.ebb.controller.cost;

import dev.ebb.api.rule.Rule;
import dev.ebb.api.rule.Savings;
import dev.ebb.common.ResourceRequests;
import dev.ebb.common.Times;
import dev.ebb.controller.map.EdgeFilter;
import dev.ebb.controller.nodes.ExhaustedBudget;
import dev.ebb.controller.nodes.VolumeView;
import dev.ebb.controller.totals.Amounts;
import dev.ebb.controller.totals.MemoryArchive;
import dev.ebb.controller.totals.TotalsArchive;
import dev.ebb.controller.usage.UsageProfiles;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Node;
import dev.ebb.inventory.Pod;
import dev.ebb.inventory.read.InventoryEntry;
import dev.ebb.kube.Kind;
import dev.ebb.kube.json.KubeJson;
import dev.ebb.kube.json.Tree;
import dev.ebb.v1.ContainerSample;
import dev.ebb.v1.Filter;
import dev.ebb.v1.Peer;
import dev.ebb.v1.Period;
import dev.ebb.v1.Prices;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** A cluster on a stepped clock, made of objects as Kubernetes writes them, and the replicas that account for it. */
final class Estate implements InstantSource, ClusterFacts {
    static final Instant START = Instant.parse("2026-01-05T00:00:00Z");

    final Inventory inventory = Inventory.live();
    final UsageProfiles profiles = new UsageProfiles(inventory, 100);
    final Set<Peer> idle = new HashSet<>();
    final Map<String, Map<String, String>> namespaces = new HashMap<>();
    final List<VolumeView> volumes = new ArrayList<>();
    final List<ExhaustedBudget> budgets = new ArrayList<>();
    final List<CostAccounting> replicas = new ArrayList<>();
    final Map<String, ContainerSample.Builder> use = new HashMap<>();
    TotalsArchive archive = new MemoryArchive();
    Function<Pod, ResourceRequests> freed = _ -> ResourceRequests.NONE;
    Function<Pod, ResourceRequests> recommended = Pod::requests;
    Prices prices = Prices.getDefaultInstance();
    Instant now = START;
    private final Map<String, Rule> rules = new HashMap<>();
    private final List<BiConsumer<Rule, Rule>> listeners = new ArrayList<>();

    Estate() {
        inventory.markSynced();
    }

    static Tree yaml(String text) {
        return Tree.parse(YAMLMapper.shared().readTree(text).toString());
    }

    static Peer deployment(String namespace, String name) {
        return Kind.DEPLOYMENT.peer(namespace, name);
    }

    /** {@code more} is laid over the node. */
    void node(String name, String pool, String capacity, String more) {
        Tree node = yaml("""
                {apiVersion: v1, kind: Node, status: {capacity: {%s}, allocatable: {%<s}},
                 metadata: {name: %s, uid: %<s, creationTimestamp: '%s', labels: {kubernetes.io/hostname: %2$s, ebb.dev/node-pool: '%4$s'}}}
                """.formatted(capacity, name, now, pool));
        inventory.put((Node)
                InventoryEntry.read(yaml("{" + more + "}").over(node), now).content());
    }

    /** Its id is like {@code shop/web-1}, of the Deployment web. */
    void pod(String id, String node, String requests, String more) {
        String[] parts = id.split("/", 2);
        String app = parts[1].substring(0, parts[1].lastIndexOf('-'));
        Tree pod = yaml("{" + more + "}").over(yaml("""
                {apiVersion: v1, kind: Pod, status: {podIP: '%s'},
                 metadata: {namespace: %s, name: '%s', uid: '%s', creationTimestamp: '%s', labels: {app: '%s', pod-template-hash: x},
                            ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: '%<s', controller: true}]},
                 spec: {nodeName: '%s', containers: [{name: main, resources: {requests: {%s}}}]}}
                """.formatted(
                        node.isEmpty() ? "" : "10.0.0.1", parts[0], parts[1], id, now, app, node, requests)));
        InventoryEntry entry = InventoryEntry.read(pod, now);
        inventory.put(((Pod) entry.content()).in((entry.owner() == null ? entry.self() : entry.owner()).peer()));
    }

    void remove(String id) {
        inventory.remove(id, now);
        use.remove(id);
    }

    void uses(String pod, int millicores, double gib) {
        use.put(
                pod,
                ContainerSample.newBuilder()
                        .setSpanMillis(60_000)
                        .setCpuMillicores(millicores)
                        .setMemoryBytes((long) (gib * Amounts.GIB)));
    }

    /** The rule of a namespace writes its status. {@code members} are as that has them. */
    void status(String namespace, String field, UnaryOperator<Savings> change, String members) {
        Rule before = rules.get(namespace);
        Savings old = before == null
                ? Savings.NOTHING
                : field.equals("saved")
                        ? before.status().saved()
                        : before.status().wouldHaveSaved();
        tell(
                namespace,
                Rule.read(yaml("{metadata: {namespace: %s, name: app, uid: '%s'}, status: {%s: %s, workloads: [%s]}}"
                        .formatted(
                                namespace,
                                before == null ? namespace + now : before.uid(),
                                field,
                                KubeJson.canonical(change.apply(old)),
                                members))));
    }

    /** Stops the Deployment web, which had two pods. */
    void sleep(String namespace, String pool, double cpus, double gib) {
        status(
                namespace,
                "saved",
                saved -> saved.freeing(new ResourceRequests(cpus, gib * Amounts.GIB))
                        .begin(now),
                "{apiVersion: apps/v1, kind: Deployment, name: web, replicas: 2, state: Stopped, podLabels: {app: web},"
                        + " footprint: {cpus: %s, memoryGiB: %s, pool: %s}}".formatted(cpus, gib, pool));
    }

    void wake(String namespace) {
        status(namespace, "saved", saved -> saved.end(now), "");
    }

    void deleteNamespace(String namespace) {
        tell(namespace, null);
        namespaces.remove(namespace);
        inventory.runningPods().stream()
                .filter(pod -> pod.namespace().equals(namespace))
                .forEach(pod -> remove(pod.uid()));
    }

    private void tell(String namespace, Rule after) {
        Rule before = after == null ? rules.remove(namespace) : rules.put(namespace, after);
        listeners.forEach(each -> each.accept(before, after));
    }

    /** As a replica does, it first has the others store what they know. */
    CostAccounting start() {
        replicas.forEach(CostAccounting::flush);
        CostAccounting replica = new CostAccounting(inventory, profiles, () -> this, () -> idle, this);
        replica.open(archive, new CostAccounting.Settings(PriceList.of(prices), "USD"));
        replicas.add(replica);
        replica.step();
        return replica;
    }

    void crash(int replica) {
        replicas.remove(replica);
        listeners.remove(replica);
    }

    void stop(int replica) {
        replicas.get(replica).flush();
        crash(replica);
    }

    void pass(Duration time) {
        for (Instant end = now.plus(time); now.isBefore(end); ) {
            now = Times.earlier(end, now.plusSeconds(293));
            use.forEach((id, sample) -> profiles.add(
                    inventory.pod(id), inventory.pod(id).containers().getFirst(), sample.build(), Instant.EPOCH, now));
            replicas.forEach(CostAccounting::step);
        }
    }

    void passHours(int hours) {
        pass(Duration.ofHours(hours));
    }

    CostReport report(String by, Filter filter, Period period, Prices override) {
        return new CostReport(replicas.getLast().days(period, override), new EdgeFilter(filter, _ -> Map.of()), by);
    }

    CostReport report(String by) {
        return report(
                by,
                Filter.getDefaultInstance(),
                Period.newBuilder().setFrom("2026-01-05").build(),
                Prices.getDefaultInstance());
    }

    @Override
    public Instant instant() {
        return now;
    }

    @Override
    public void followRules(BiConsumer<Rule, Rule> listener) {
        listeners.add(listener);
        rules.values().forEach(rule -> listener.accept(null, rule));
    }

    @Override
    public Map<String, Map<String, String>> namespaceLabels() {
        return namespaces;
    }

    @Override
    public List<VolumeView> volumes() {
        return volumes;
    }

    @Override
    public List<ExhaustedBudget> exhaustedBudgets() {
        return budgets;
    }

    @Override
    public Function<Pod, ResourceRequests> freedBySizing() {
        return freed;
    }

    @Override
    public Function<Pod, ResourceRequests> recommendedRequests() {
        return recommended;
    }
}
