package dev.ebb.operator.snapshot;

import dev.ebb.kube.json.Tree;

/** A Service that Ebb made to lead an Ingress through the waker, and the UID of its rule. */
public record ProxyServiceView(String name, String owner, String digest) {
    public static ProxyServiceView read(Tree service) {
        return new ProxyServiceView(
                service.text("metadata", "name"),
                service.each("metadata", "ownerReferences")
                        .map(each -> each.text("uid"))
                        .findFirst()
                        .orElse(""),
                service.text("metadata", "annotations", WakerObjects.DIGEST));
    }
}
