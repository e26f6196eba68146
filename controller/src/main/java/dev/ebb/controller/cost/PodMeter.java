package dev.ebb.controller.cost;

import dev.ebb.common.ResourceRequests;
import dev.ebb.common.Span;
import dev.ebb.common.Times;
import dev.ebb.controller.nodes.VolumeView;
import dev.ebb.controller.totals.Account;
import dev.ebb.controller.totals.Amounts;
import dev.ebb.controller.totals.Category;
import dev.ebb.controller.totals.TotalsSample.Line;
import dev.ebb.controller.usage.UsageProfiles;
import dev.ebb.inventory.Container;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Lifetime;
import dev.ebb.inventory.Node;
import dev.ebb.inventory.Pod;
import dev.ebb.kube.Kind;
import dev.ebb.v1.Peer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** Measures what pods, volumes and nodes have over a short stretch of time, in which their use is taken to be steady. */
final class PodMeter {
    private record Key(Account account, Category category, Span span) {}

    private final Inventory inventory;
    private final UsageProfiles profiles;
    private final Span span;
    private final Map<Key, Amounts> amounts = new HashMap<>();
    private final Map<Account, Map<String, String>> labels = new HashMap<>();

    PodMeter(Inventory inventory, UsageProfiles profiles, Span span) {
        this.inventory = inventory;
        this.profiles = profiles;
        this.span = span;
    }

    /** {@code idle} are the workloads that nobody uses. */
    List<Line> measure(ClusterFacts facts, Set<Peer> idle, PriceList usual) {
        AccountLabels labelling = new AccountLabels(facts.namespaceLabels());
        Function<Pod, ResourceRequests> freedBySizing = facts.freedBySizing();
        Map<List<String>, Pod> mounts = new HashMap<>();
        for (Pod pod : inventory.podsSince(span.first())) {
            if (!pod.node().isEmpty()) {
                Account account = Account.of(pod.workload(), inventory.poolOf(pod.node()));
                labels.computeIfAbsent(account, _ -> labelling.of(pod.namespace(), pod.labels()));
                add(pod, account, idle.contains(pod.workload()));
                add(account, Category.RIGHT_SIZING, pod.life(), Amounts.of(freedBySizing.apply(pod), 0));
                pod.placement().claims().forEach(claim -> mounts.put(List.of(pod.namespace(), claim), pod));
            }
        }
        for (VolumeView volume : facts.volumes()) {
            Pod pod = mounts.get(List.of(volume.namespace(), volume.claim()));
            Account account = pod != null
                    ? Account.of(pod.workload(), inventory.poolOf(pod.node()))
                    : volume.claim().isEmpty()
                            ? new Account("", Kind.VOLUME.title, volume.name(), "")
                            : new Account(volume.namespace(), "PersistentVolumeClaim", volume.claim(), "");
            labels.computeIfAbsent(account, _ -> labelling.of(volume.namespace(), Map.of()));
            add(
                    account,
                    pod == null || idle.contains(pod.workload()) ? Category.IDLE : Category.IN_USE,
                    Lifetime.since(span.first()),
                    new Amounts(0, 0, 0, 0, volume.bytes() / Amounts.GIB));
        }
        return measureNodes(usual);
    }

    /** Only what is a pool's. */
    List<Line> measureNodes(PriceList usual) {
        inventory.nodesSince(span.first()).forEach(node -> add(node, usual));
        List<Line> lines = new ArrayList<>(amounts.size());
        amounts.forEach((key, sum) -> lines.add(
                new Line(key.account, labels.getOrDefault(key.account, Map.of()), key.category, key.span, sum)));
        return lines;
    }

    /** As OpenCost does, it takes the greater of request and use for each container. */
    private void add(Pod pod, Account account, boolean idle) {
        Amounts requested = Amounts.of(pod.requests(), pod.placement().gpus());
        Amounts used = Amounts.NONE;
        Amounts unused = Amounts.NONE;
        Amounts unmeasured = Amounts.NONE;
        for (Container container : pod.containers()) {
            Amounts asked = new Amounts(
                    0, container.cpu().request() / 1e3, container.memory().request() / Amounts.GIB, 0, 0);
            if (profiles.latest(pod, container, span.last()) instanceof UsageProfiles.Latest sample) {
                Amounts had = new Amounts(
                        0,
                        sample.millicores() / 1e3,
                        sample.memoryBytes() < 0 ? asked.memory() : sample.memoryBytes() / Amounts.GIB,
                        0,
                        0);
                used = used.plus(had);
                unused = unused.plus(asked.with(had, (request, use) -> Math.max(0, request - use)));
            } else {
                unmeasured = unmeasured.plus(asked);
            }
        }
        // What the pod requests beyond its containers, as for its start, is room for them to use.
        Amounts allocated = requested.with(used.plus(unused).plus(unmeasured), Math::max);
        if (idle) {
            add(account, Category.IDLE, pod.life(), allocated);
        } else {
            add(account, Category.IN_USE, pod.life(), allocated.minus(unused));
            add(account, Category.OVERSIZED, pod.life(), unused);
        }
        add(Account.ofPool(account.pool()), Category.REQUESTED, pod.life(), requested);
        add(Account.ofPool(account.pool()), Category.USED, pod.life(), used);
    }

    private void add(Node node, PriceList usual) {
        Account pool = Account.ofPool(node.pool());
        Amounts capacity = Amounts.of(node.spec().capacity(), node.spec().gpus());
        PriceList stated = PriceList.statedBy(node.spec(), usual);
        add(pool, Category.CAPACITY, node.life(), capacity);
        add(pool, Category.PRICED_CAPACITY, node.life(), capacity.with(stated.known(), (amount, has) -> amount * has));
        add(
                pool,
                Category.STATED_PRICE,
                node.life(),
                capacity.with(stated.prices(), (amount, price) -> amount * price));
    }

    private void add(Account account, Category category, Lifetime life, Amounts more) {
        Span within = new Span(Times.later(life.from(), span.first()), Times.earlier(life.until(), span.last()));
        if (!more.equals(Amounts.NONE) && within.happened()) {
            amounts.merge(new Key(account, category, within.equals(span) ? span : within), more, Amounts::plus);
        }
    }
}
