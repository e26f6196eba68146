package dev.ebb.controller.apps;

import dev.ebb.common.Peers;
import dev.ebb.kube.Installation;
import dev.ebb.v1.Application;
import dev.ebb.v1.EntryPoint;
import dev.ebb.v1.Peer;
import dev.ebb.v1.SharedWorkload;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Who uses whom, to be grouped once. An application is the workloads of one namespace that bear one label, or else
 * those that a release or {@code USE} connects without passing through a shared or a labelled one.
 *
 * <p>What comes out for a namespace depends only on its own objects and on the edges that touch it, so showing it to a
 * viewer of that namespace gives nothing else away.
 */
final class CallGraph {
    private final Map<Peer, WorkloadTraits> traits;
    private final Map<Peer, GraphNode> members = new HashMap<>();

    /** A Service leads to a workload only through its pods, so one with none keeps the entry points of {@code before}. */
    CallGraph(Map<Peer, WorkloadTraits> traits, List<EntryPoint> entryPoints, Map<Peer, List<Peer>> before) {
        this.traits = traits;
        traits.forEach((peer, own) -> members.put(peer, new GraphNode(peer, own)));
        for (EntryPoint entry : entryPoints) {
            for (Peer workload : entry.getWorkloadsList()) {
                if (members.get(workload) instanceof GraphNode member) {
                    member.entryPoints.add(entry.getPeer());
                }
            }
        }
        Set<Peer> existing = entryPoints.stream().map(EntryPoint::getPeer).collect(Collectors.toSet());
        before.forEach((workload, old) -> {
            if (members.get(workload) instanceof GraphNode member
                    && member.traits.pods() == 0
                    && !member.hasEntryPoint()) {
                old.stream().filter(existing::contains).forEach(member.entryPoints::add);
            }
        });
    }

    void use(Peer client, Peer server) {
        // A waker stands for callers and callees that are not known, as a node does.
        GraphNode from = Installation.isWaker(client) ? null : members.get(client);
        GraphNode to = Installation.isWaker(server) ? null : members.get(server);
        boolean foreign = !client.getNamespace().equals(server.getNamespace())
                && !Installation.isWaker(client)
                && !Installation.isWaker(server);
        if (from != null && to != null && !foreign) {
            if (!from.equals(to)) {
                from.callees.add(to);
                to.callers.add(from);
            }
            return;
        }
        if (from != null) {
            if (foreign && Peers.isWorkload(server)) {
                from.foreignCallees.add(server);
            } else {
                from.callsOthers = true;
            }
        }
        if (to != null) {
            if (foreign && Peers.isWorkload(client)) {
                to.foreignCallers.add(client);
            } else {
                to.calledByOthers = true;
            }
        }
    }

    /**
     * Holds together each application of {@code before} that is stopped: its edges may expire, and it can make no new
     * ones. A controller that has just started does not know yet what is asleep, so having nothing that runs is enough.
     */
    void holdStopped(Map<Peer, ApplicationName> before, Predicate<Peer> asleep, Predicate<Peer> running) {
        for (List<GraphNode> group : former(before)) {
            List<Peer> stoppable = group.stream()
                    .map(member -> member.peer)
                    .filter(RecommendedRule::canStop)
                    .toList();
            if (stoppable.stream().anyMatch(asleep)
                    || (!stoppable.isEmpty() && stoppable.stream().noneMatch(running))) {
                List<GraphNode> plain =
                        group.stream().filter(member -> member.label.isEmpty()).toList();
                for (int i = 1; i < plain.size(); i++) {
                    plain.getFirst().join(plain.get(i));
                }
            }
        }
    }

    /** {@code before} has the names of the last grouping. */
    Groups group(Map<Peer, ApplicationName> before, Instant now) {
        List<GraphNode> all = new ArrayList<>(members.values());
        all.sort(Comparator.comparing(member -> member.peer, Peers.ORDER));
        SharedServices.find(all);
        List<SharedWorkload> shared = new ArrayList<>();
        Map<String, List<GraphNode>> namespaces = new TreeMap<>();
        for (GraphNode member : all) {
            if (member.isShared()) {
                shared.add(SharedWorkload.newBuilder()
                        .setWorkload(member.peer)
                        .setReason(member.shared)
                        .build());
            } else {
                namespaces
                        .computeIfAbsent(member.peer.getNamespace(), _ -> new ArrayList<>())
                        .add(member);
            }
        }
        List<Application> applications = new ArrayList<>();
        Map<Peer, ApplicationName> names = new HashMap<>();
        for (List<GraphNode> namespace : namespaces.values()) {
            joinReleases(namespace);
            List<List<GraphNode>> groups = split(namespace);
            List<String> chosen = ApplicationNaming.of(groups, before, now);
            for (int group = 0; group < groups.size(); group++) {
                ApplicationName name = new ApplicationName(chosen.get(group), now);
                applications.add(application(name.text(), groups.get(group)));
                for (GraphNode member : groups.get(group)) {
                    ApplicationName old = before.getOrDefault(member.peer, name);
                    names.put(member.peer, old.text().equals(name.text()) ? old : name);
                }
            }
        }
        applications.sort(Comparator.comparing(Application::getNamespace).thenComparing(Application::getName));
        return new Groups(applications, shared, names, traits, estranged(before), divided(before), entered());
    }

    private static void joinReleases(List<GraphNode> namespace) {
        Map<String, GraphNode> first = new HashMap<>();
        for (GraphNode member : namespace) {
            for (String whole : member.traits.labels().wholes()) {
                if (member.label.isEmpty() && first.putIfAbsent(whole, member) instanceof GraphNode other) {
                    member.join(other);
                }
            }
        }
    }

    private static List<List<GraphNode>> split(List<GraphNode> namespace) {
        List<List<GraphNode>> groups = new ArrayList<>();
        Map<String, Integer> labelled = new HashMap<>();
        for (GraphNode member : namespace) {
            if (member.group < 0) {
                int number = member.label.isEmpty()
                        ? groups.size()
                        : labelled.computeIfAbsent(member.label, _ -> groups.size());
                if (number == groups.size()) {
                    groups.add(new ArrayList<>());
                }
                member.group = number;
                groups.get(number).add(member);
                if (member.label.isEmpty()) {
                    grow(groups.get(number));
                }
            }
        }
        return groups;
    }

    private static void grow(List<GraphNode> group) {
        for (int next = 0; next < group.size(); next++) {
            GraphNode member = group.get(next);
            for (List<GraphNode> neighbours : List.of(member.callees, member.callers, member.companions)) {
                for (GraphNode neighbour : neighbours) {
                    if (neighbour.group < 0 && !neighbour.isShared() && neighbour.label.isEmpty()) {
                        neighbour.group = member.group;
                        group.add(neighbour);
                    }
                }
            }
        }
    }

    private static Application application(String name, List<GraphNode> group) {
        Set<Peer> entryPoints = new TreeSet<>(Peers.ORDER);
        Set<Peer> dependencies = new TreeSet<>(Peers.ORDER);
        for (GraphNode member : group) {
            entryPoints.addAll(member.entryPoints);
            dependencies.addAll(member.foreignCallees);
            for (GraphNode callee : member.callees) {
                if (callee.group != member.group) {
                    dependencies.add(callee.peer);
                }
            }
        }
        String namespace = group.getFirst().peer.getNamespace();
        return Application.newBuilder()
                .setId(namespace + "/" + name)
                .setNamespace(namespace)
                .setName(name)
                .addAllWorkloads(group.stream()
                        .map(member -> member.peer)
                        .sorted(Peers.ORDER)
                        .toList())
                .addAllEntryPoints(entryPoints)
                .addAllDependsOn(dependencies)
                .setStandalone(group.size() == 1 && !group.getFirst().hasEdges())
                .build();
    }

    private Set<Peer> estranged(Map<Peer, ApplicationName> before) {
        Set<Peer> estranged = new HashSet<>();
        for (GraphNode member : members.values()) {
            for (GraphNode callee : member.callees) {
                if ((callee.group != member.group || member.isShared())
                        && before.get(member.peer) instanceof ApplicationName one
                        && before.get(callee.peer) instanceof ApplicationName other
                        && one.text().equals(other.text())) {
                    estranged.add(callee.peer);
                }
            }
        }
        return estranged;
    }

    private Collection<List<GraphNode>> former(Map<Peer, ApplicationName> before) {
        Map<List<String>, List<GraphNode>> former = new HashMap<>();
        for (GraphNode member : members.values()) {
            if (before.get(member.peer) instanceof ApplicationName name) {
                former.computeIfAbsent(List.of(member.peer.getNamespace(), name.text()), _ -> new ArrayList<>())
                        .add(member);
            }
        }
        return former.values();
    }

    private Set<Peer> divided(Map<Peer, ApplicationName> before) {
        Set<Peer> divided = new HashSet<>();
        for (List<GraphNode> group : former(before)) {
            if (group.stream().anyMatch(member -> member.group != group.getFirst().group)) {
                group.forEach(member -> divided.add(member.peer));
            }
        }
        return divided;
    }

    private Map<Peer, List<Peer>> entered() {
        Map<Peer, List<Peer>> entered = new HashMap<>();
        members.values().stream()
                .filter(GraphNode::hasEntryPoint)
                .forEach(member -> entered.put(member.peer, member.entryPoints));
        return entered;
    }
}
