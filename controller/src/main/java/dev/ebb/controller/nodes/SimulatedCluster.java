package dev.ebb.controller.nodes;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multiset;
import com.google.common.collect.Streams;
import dev.ebb.controller.nodes.SchedulingRules.PodTerm;
import dev.ebb.controller.nodes.SchedulingRules.Spread;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.ToIntBiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Nodes and pods, placed as the scheduler would: each on the emptiest node that may have it. */
final class SimulatedCluster {
    /** A pod with an affinity comes after those that it may want to be near. */
    static final Comparator<SimulatedPod> LARGEST_FIRST = Comparator.comparing(
                    (SimulatedPod pod) -> !pod.rules().affinity().isEmpty())
            .thenComparing(Comparator.comparingDouble(SimulatedPod::size).reversed())
            .thenComparing(SimulatedPod::title);

    static final Comparator<SimulatedNode> EMPTIEST_FIRST =
            Comparator.comparingDouble(SimulatedNode::load).thenComparing(node -> node.name);

    private final ListMultimap<String, PodTerm> termsByNamespace = ArrayListMultimap.create();
    private final Map<List<?>, List<PodTerm>> termsByLabels = new HashMap<>();

    /** By domain: the pods that each term matches, and those that have it as an anti-affinity. */
    private final Map<PodTerm, Multiset<String>> matched = new HashMap<>();

    private final Map<PodTerm, Multiset<String>> repelling = new HashMap<>();
    private final Map<String, SimulatedNode> nodes = new TreeMap<>();
    private final Map<String, NavigableSet<SimulatedNode>> open = new TreeMap<>();

    /** Nodes that are not here, but whose zones a spread counts: drained ones, and those that could be made. */
    private final List<SimulatedNode> absent = new ArrayList<>();

    private int made;

    /** {@code pods} are all that will be placed. */
    SimulatedCluster(Stream<SimulatedPod> pods) {
        pods.flatMap(pod -> pod.rules().terms())
                .distinct()
                .forEach(term -> term.namespaces().forEach(namespace -> termsByNamespace.put(namespace, term)));
    }

    Collection<SimulatedNode> nodes() {
        return nodes.values();
    }

    @Nullable
    SimulatedNode node(String name) {
        return nodes.get(name);
    }

    void add(SimulatedNode node, boolean schedulable) {
        nodes.put(node.name, node);
        if (schedulable) {
            open(node.pool).add(node);
        }
    }

    void expect(Collection<SimulatedNode> templates) {
        absent.addAll(templates);
    }

    private NavigableSet<SimulatedNode> open(String pool) {
        return open.computeIfAbsent(pool, _ -> new TreeSet<>(EMPTIEST_FIRST));
    }

    void bind(SimulatedPod pod, SimulatedNode node) {
        change(pod, node, () -> node.add(pod), Multiset::add);
    }

    private void unbind(SimulatedPod pod, SimulatedNode node) {
        change(pod, node, () -> node.remove(pod), Multiset::remove);
    }

    private void change(
            SimulatedPod pod, SimulatedNode node, Runnable change, BiConsumer<Multiset<String>, String> count) {
        boolean wasOpen = open(node.pool).remove(node);
        change.run();
        if (wasOpen) {
            open(node.pool).add(node);
        }
        BiConsumer<Map<PodTerm, Multiset<String>>, PodTerm> note = (counts, term) -> {
            if (node.labels.get(term.topologyKey()) instanceof String domain) {
                count.accept(of(counts, term), domain);
            }
        };
        matching(pod).forEach(term -> note.accept(matched, term));
        pod.rules().antiAffinity().forEach(term -> note.accept(repelling, term));
    }

    private static Multiset<String> of(Map<PodTerm, Multiset<String>> counts, PodTerm term) {
        return counts.computeIfAbsent(term, _ -> HashMultiset.create());
    }

    private List<PodTerm> matching(SimulatedPod pod) {
        return termsByLabels.computeIfAbsent(
                List.of(pod.namespace(), pod.labels()),
                _ -> termsByNamespace.get(pod.namespace()).stream()
                        .filter(term -> term.selector().matches(pod.labels()))
                        .toList());
    }

    /** Says for each node why the pod can't go there, or null if it can. It holds until the next change. */
    private Function<SimulatedNode, @Nullable String> obstacles(SimulatedPod pod, Collection<SimulatedNode> cordoned) {
        Map<Spread, Integer> fewest = new HashMap<>();
        pod.rules().spreads().forEach(spread -> fewest.put(spread, fewest(spread, pod, cordoned)));
        return node -> {
            if (node.lacks(pod) instanceof String resource) {
                return resource.equals(SimulatedPod.PODS) ? "the limit on pods" : "too little " + resource;
            }
            if (!pod.rules().selects(node.name, node.labels)) {
                return "its node selector or affinity";
            }
            if (!pod.volumes().stream().allMatch(terms -> SchedulingRules.matchesAny(terms, node.name, node.labels))) {
                return "where its volume is";
            }
            return node.spec.taints().stream()
                    .filter(taint -> !pod.rules().tolerates(taint))
                    .map(taint -> "the taint " + taint.key())
                    .findFirst()
                    .orElseGet(() -> otherPods(pod, node, fewest));
        };
    }

    private @Nullable String otherPods(SimulatedPod pod, SimulatedNode node, Map<Spread, Integer> fewest) {
        List<PodTerm> own = matching(pod);
        ToIntBiFunction<Map<PodTerm, Multiset<String>>, PodTerm> beside =
                (counts, term) -> of(counts, term).count(node.labels.get(term.topologyKey()));
        if (pod.rules().antiAffinity().stream().anyMatch(term -> beside.applyAsInt(matched, term) > 0)
                || own.stream().anyMatch(term -> beside.applyAsInt(repelling, term) > 0)) {
            return "an anti-affinity";
        }
        // The first of a group that wants to be together may go anywhere.
        if (pod.rules().affinity().stream()
                .anyMatch(term -> beside.applyAsInt(matched, term) == 0
                        && !(of(matched, term).isEmpty() && own.contains(term)))) {
            return "its affinity to other pods";
        }
        boolean skewed = fewest.entrySet().stream().anyMatch(each -> {
            PodTerm term = each.getKey().term();
            return !node.labels.containsKey(term.topologyKey())
                    || beside.applyAsInt(matched, term) + (own.contains(term) ? 1 : 0) - each.getValue()
                            > each.getKey().maxSkew();
        });
        return skewed ? "its topology spread" : null;
    }

    /** The scheduler counts a cordoned node as a domain until it is deleted. */
    private int fewest(Spread spread, SimulatedPod pod, Collection<SimulatedNode> cordoned) {
        String key = spread.term().topologyKey();
        Set<String> domains = Streams.concat(
                        nodes.values().stream(),
                        cordoned.stream(),
                        key.equals(SimulatedNode.HOSTNAME) ? Stream.<SimulatedNode>of() : absent.stream())
                .filter(node -> pod.rules().selects(node.name, node.labels))
                .flatMap(node -> Stream.ofNullable(node.labels.get(key)))
                .collect(Collectors.toSet());
        return domains.size() < spread.minDomains()
                ? 0
                : domains.stream()
                        .mapToInt(of(matched, spread.term())::count)
                        .min()
                        .orElse(0);
    }

    private Optional<SimulatedNode> place(
            SimulatedPod pod, Stream<SimulatedNode> among, Collection<SimulatedNode> cordoned) {
        Function<SimulatedNode, @Nullable String> obstacles = obstacles(pod, cordoned);
        Optional<SimulatedNode> found =
                among.filter(node -> obstacles.apply(node) == null).findFirst();
        found.ifPresent(node -> bind(pod, node));
        return found;
    }

    /** In any pool. Says whether it found room. */
    boolean place(SimulatedPod pod) {
        return place(pod, open.values().stream().flatMap(Set::stream), List.of())
                .isPresent();
    }

    /** Makes a node for it, like the first template that will do and with its DaemonSets. Says whether one did. */
    boolean placeOnNewNode(
            SimulatedPod pod, List<SimulatedNode> templates, Function<SimulatedNode, Map<String, Double>> room) {
        for (int tried = 0; tried < templates.size(); tried++) {
            SimulatedNode template = templates.get((made + tried) % templates.size());
            SimulatedNode node = template.copy(
                    nodes.containsKey(template.name) ? template.name + " " + made : template.name,
                    room.apply(template));
            add(node, true);
            template.daemons().forEach(daemon -> bind(daemon, node));
            if (place(pod, Stream.of(node), List.of()).isPresent()) {
                made++;
                return true;
            }
            remove(node);
        }
        return false;
    }

    /** Says whether it was schedulable. */
    private boolean remove(SimulatedNode node) {
        boolean wasOpen = open(node.pool).remove(node);
        nodes.remove(node.name);
        List.copyOf(node.pods).forEach(pod -> unbind(pod, node));
        return wasOpen;
    }

    /**
     * Moves its pods to other nodes of its pool and removes it, or else changes nothing and returns why not.
     *
     * @param inAnyOrder whether that must work as {@code kubectl drain} does it, which evicts in no order and removes no node
     */
    @Nullable
    String drain(SimulatedNode node, boolean inAnyOrder) {
        List<SimulatedPod> had = List.copyOf(node.pods);
        List<SimulatedPod> pods = node.movable();
        boolean wasOpen = remove(node);
        absent.add(node);
        Collection<SimulatedNode> cordoned = inAnyOrder ? absent : List.of();
        String why = inAnyOrder
                ? move(
                        pods.stream()
                                .sorted(Comparator.comparingDouble(SimulatedPod::size))
                                .toList(),
                        node.pool,
                        cordoned,
                        false)
                : null;
        why = why == null ? move(pods, node.pool, cordoned, true) : why;
        if (why != null) {
            absent.removeLast();
            had.forEach(pod -> bind(pod, node));
            add(node, wasOpen);
        }
        return why;
    }

    private @Nullable String move(
            List<SimulatedPod> pods, String pool, Collection<SimulatedNode> cordoned, boolean keep) {
        IdentityHashMap<SimulatedPod, SimulatedNode> moved = new IdentityHashMap<>();
        String why = null;
        for (SimulatedPod pod : pods) {
            if (place(pod, open(pool).stream(), cordoned).orElse(null) instanceof SimulatedNode node) {
                moved.put(pod, node);
            } else {
                why = open(pool).isEmpty()
                        ? "its pool has no other node for " + pod.title()
                        : pod.title() + " fits no other node of the pool, for "
                                + obstacles(pod, cordoned).apply(open(pool).getFirst());
                break;
            }
        }
        if (why != null || !keep) {
            moved.forEach(this::unbind);
        }
        return why;
    }
}
