package dev.ebb.kube.installation;

import dev.ebb.kube.ApiClient;
import dev.ebb.kube.ApiPaths;
import dev.ebb.kube.Installation;
import dev.ebb.kube.Kind;
import dev.ebb.kube.json.Tree;
import dev.ebb.kube.meta.Condition;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;

/** Finds the controller's pods. */
public record ControllerPods(ApiClient api, Installation installation) {
    /** The oldest first, and without those that are being deleted. */
    public List<Tree> ready() throws IOException {
        return api.get(Kind.POD.path(installation.namespace(), "") + "?labelSelector="
                        + ApiPaths.escape(Installation.CONTROLLERS))
                .each("items")
                .filter(pod -> !pod.at("metadata", "deletionTimestamp").exists())
                .flatMap(pod -> Condition.holding(pod, "Ready").stream()
                        .map(ready -> Map.entry(pod, ready.lastTransitionTime())))
                .sorted(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey)
                .toList();
    }

    /** Where those listen, but for the one of this name. */
    public List<InetSocketAddress> addressesBeside(String own) throws IOException {
        return ready().stream()
                .filter(pod -> !pod.text("metadata", "name").equals(own))
                .map(pod -> new InetSocketAddress(pod.text("status", "podIP"), Installation.PORT))
                .toList();
    }
}
