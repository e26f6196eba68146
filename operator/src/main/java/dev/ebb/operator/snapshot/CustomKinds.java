package dev.ebb.operator.snapshot;

import dev.ebb.api.rule.Rule;
import dev.ebb.kube.ApiClient;
import dev.ebb.kube.ApiException;
import dev.ebb.kube.ApiPaths;
import dev.ebb.kube.KubeClients;
import dev.ebb.kube.json.Tree;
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
public record CustomKinds(List<WorkloadView> workloads, Map<String, String> unreadable) {
    /** Without their namespace. */
    public static Set<Peer> namedBy(List<Rule> rules) {
        return rules.stream()
                .flatMap(rule -> Stream.concat(
                        rule.settings().workloads().stream(),
                        rule.status().workloads().stream().map(member -> member.peer(""))))
                .filter(peer -> !NamespaceReader.isListed(peer))
                .collect(Collectors.toSet());
    }

    public static CustomKinds read(ApiClient api, String namespace, Set<Peer> named) throws IOException {
        CustomKinds found = new CustomKinds(new ArrayList<>(), new HashMap<>());
        for (List<Peer> kind : named.stream()
                .collect(Collectors.groupingBy(NamespaceSnapshot::kindOf))
                .values()) {
            try {
                readKind(api, namespace, kind, found);
            } catch (ApiException e) {
                if (e.isOverloaded()) {
                    throw e;
                }
                // A kind with a broken webhook must not keep the namespace's other rules asleep.
                String cure = e.isForbidden() ? "; add it to the chart's rbac.ownerKinds" : "";
                found.unreadable.put(NamespaceSnapshot.kindOf(kind.getFirst()), KubeClients.cause(e) + cure);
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
                : api.find("/apis/" + ApiPaths.escape(group))
                        .each("versions")
                        .map(each -> each.text("groupVersion"))
                        .toList();
        for (String apiVersion : versions) {
            List<Tree> served =
                    api.get(ApiPaths.root(apiVersion)).each("resources").toList();
            for (Tree each : served) {
                String resource = each.text("name");
                if (each.text("kind").equals(kind)
                        && each.is("namespaced")
                        && served.stream().anyMatch(other -> other.text("name").equals(resource + "/scale"))) {
                    for (Peer peer : peers) {
                        String path = ApiPaths.of(apiVersion, namespace, resource, peer.getName());
                        Tree object = api.find(path);
                        if (object.exists()) {
                            found.workloads.add(
                                    WorkloadView.read(apiVersion, kind, resource, object, api.get(path + "/scale")));
                        }
                    }
                    return;
                }
            }
        }
        found.unreadable.put(NamespaceSnapshot.kindOf(peers.getFirst()), NamespaceSnapshot.NO_SUCH_KIND);
    }
}
