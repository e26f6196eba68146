package dev.ebb.controller.rules;

import dev.ebb.controller.kube.Paths;
import dev.ebb.inventory.kube.Api;
import dev.ebb.inventory.kube.ApiClient;
import dev.ebb.inventory.kube.Kube;
import dev.ebb.inventory.kube.Refusal;
import dev.ebb.inventory.kube.Tree;
import dev.ebb.v1.Peer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The workloads that rules name, of kinds that are found by discovery and not listed.
 *
 * @param unreadable why a kind can't be stopped, by {@code GROUP/KIND}
 */
record CustomKinds(List<Workload> workloads, Map<String, String> unreadable) {
    /** Without their namespace. */
    static Set<Peer> namedBy(List<Rule> rules) {
        return rules.stream()
                .flatMap(rule -> Stream.concat(
                        rule.spec().workloads().stream(),
                        rule.status().workloads().stream().map(member -> member.peer(""))))
                .filter(peer -> !Survey.LISTED.contains(Survey.kindOf(peer)))
                .collect(Collectors.toSet());
    }

    static CustomKinds read(ApiClient api, String namespace, Set<Peer> named) throws IOException {
        CustomKinds found = new CustomKinds(new ArrayList<>(), new HashMap<>());
        for (List<Peer> kind :
                named.stream().collect(Collectors.groupingBy(Survey::kindOf)).values()) {
            try {
                readKind(api, namespace, kind, found);
            } catch (Refusal e) {
                if (e.isOverloaded()) {
                    throw e;
                }
                // A kind with a broken webhook must not keep the namespace's other rules asleep.
                String cure = e.isForbidden() ? "; add it to the chart's rbac.ownerKinds" : "";
                found.unreadable.put(Survey.kindOf(kind.getFirst()), Kube.cause(e) + cure);
            }
        }
        return found;
    }

    private static void readKind(ApiClient api, String namespace, List<Peer> peers, CustomKinds found)
            throws IOException {
        String group = peers.getFirst().getGroup();
        String kind = peers.getFirst().getKind();
        List<String> versions = group.isEmpty()
                ? List.of("v1")
                : api.find("/apis/" + Api.escape(group))
                        .each("versions")
                        .map(each -> each.text("groupVersion"))
                        .toList();
        for (String apiVersion : versions) {
            List<Tree> served = api.get(Api.root(apiVersion)).each("resources").toList();
            for (Tree each : served) {
                String resource = each.text("name");
                if (each.text("kind").equals(kind)
                        && each.is("namespaced")
                        && served.stream().anyMatch(other -> other.text("name").equals(resource + "/scale"))) {
                    for (Peer peer : peers) {
                        String path = Paths.of(apiVersion, namespace, resource, peer.getName());
                        Tree object = api.find(path);
                        if (object.exists()) {
                            found.workloads.add(
                                    Workload.read(apiVersion, kind, resource, object, api.get(path + "/scale")));
                        }
                    }
                    return;
                }
            }
        }
        found.unreadable.put(Survey.kindOf(peers.getFirst()), Holdings.NO_SUCH_KIND);
    }
}
