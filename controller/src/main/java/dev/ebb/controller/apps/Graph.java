package dev.ebb.controller.apps;

import dev.ebb.v1.Application;
import dev.ebb.v1.EntryPoint;
import dev.ebb.v1.Peer;
import dev.ebb.v1.SharedWorkload;
import dev.ebb.wire.Peers;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Who uses whom, to be grouped once. An application is the workloads of one namespace that bear one label, or else
 * those that {@code USE} connects without passing through a shared or a labelled one.
 *
 * <p>What comes out for a namespace depends only on its own objects and on the edges that touch it, so showing it to a
 * viewer of that namespace gives nothing else away.
 */
final class Graph {
    private final Map<Peer, Traits> traits;
    private final Map<Peer, Member> members = new HashMap<>();

    Graph(Map<Peer, Traits> traits, List<EntryPoint> entryPoints) {
        this.traits = traits;
        traits.forEach((peer, own) -> members.put(peer, new Member(peer, own)));
        for (EntryPoint entry : entryPoints) {
            for (Peer workload : entry.getWorkloadsList()) {
                if (members.get(workload) instanceof Member member) {
                    member.entryPoints.add(entry.getPeer());
                }
            }
        }
    }

    void use(Peer client, Peer server) {
        Member from = members.get(client);
        Member to = members.get(server);
        boolean foreign = !client.getNamespace().equals(server.getNamespace());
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

    /** {@code before} has the names of the last grouping. */
    Groups group(Map<Peer, Name> before, Instant now) {
        List<Member> all = new ArrayList<>(members.values());
        all.sort(Comparator.comparing(member -> member.peer, Peers.ORDER));
        Sharing.find(all);
        List<SharedWorkload> shared = new ArrayList<>();
        Map<String, List<Member>> namespaces = new TreeMap<>();
        for (Member member : all) {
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
        Map<Peer, Name> names = new HashMap<>();
        for (List<Member> namespace : namespaces.values()) {
            List<List<Member>> groups = split(namespace);
            List<String> chosen = Names.of(groups, before, now);
            for (int group = 0; group < groups.size(); group++) {
                Name name = new Name(chosen.get(group), now);
                applications.add(application(name.text(), groups.get(group)));
                for (Member member : groups.get(group)) {
                    Name old = before.getOrDefault(member.peer, name);
                    names.put(member.peer, old.text().equals(name.text()) ? old : name);
                }
            }
        }
        applications.sort(Comparator.comparing(Application::getNamespace).thenComparing(Application::getName));
        return new Groups(applications, shared, names, traits, estranged(before), divided(before), entered());
    }

    private static List<List<Member>> split(List<Member> namespace) {
        List<List<Member>> groups = new ArrayList<>();
        Map<String, Integer> labelled = new HashMap<>();
        for (Member member : namespace) {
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

    private static void grow(List<Member> group) {
        for (int next = 0; next < group.size(); next++) {
            Member member = group.get(next);
            for (List<Member> neighbours : List.of(member.callees, member.callers)) {
                for (Member neighbour : neighbours) {
                    if (neighbour.group < 0 && !neighbour.isShared() && neighbour.label.isEmpty()) {
                        neighbour.group = member.group;
                        group.add(neighbour);
                    }
                }
            }
        }
    }

    private static Application application(String name, List<Member> group) {
        Set<Peer> entryPoints = new TreeSet<>(Peers.ORDER);
        Set<Peer> dependencies = new TreeSet<>(Peers.ORDER);
        for (Member member : group) {
            entryPoints.addAll(member.entryPoints);
            dependencies.addAll(member.foreignCallees);
            for (Member callee : member.callees) {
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

    private Set<Peer> estranged(Map<Peer, Name> before) {
        Set<Peer> estranged = new HashSet<>();
        for (Member member : members.values()) {
            for (Member callee : member.callees) {
                if ((callee.group != member.group || member.isShared())
                        && before.get(member.peer) instanceof Name one
                        && before.get(callee.peer) instanceof Name other
                        && one.text().equals(other.text())) {
                    estranged.add(callee.peer);
                }
            }
        }
        return estranged;
    }

    private Set<Peer> divided(Map<Peer, Name> before) {
        Map<List<String>, List<Member>> former = new HashMap<>();
        for (Member member : members.values()) {
            if (before.get(member.peer) instanceof Name name) {
                former.computeIfAbsent(List.of(member.peer.getNamespace(), name.text()), _ -> new ArrayList<>())
                        .add(member);
            }
        }
        Set<Peer> divided = new HashSet<>();
        for (List<Member> group : former.values()) {
            if (group.stream().anyMatch(member -> member.group != group.getFirst().group)) {
                group.forEach(member -> divided.add(member.peer));
            }
        }
        return divided;
    }

    private Set<Peer> entered() {
        Set<Peer> entered = new HashSet<>();
        members.values().stream().filter(Member::hasEntryPoint).forEach(member -> entered.add(member.peer));
        return entered;
    }
}
