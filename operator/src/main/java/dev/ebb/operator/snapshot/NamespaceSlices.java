package dev.ebb.operator.snapshot;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import dev.ebb.kube.ApiClient;
import dev.ebb.kube.Kind;
import dev.ebb.kube.json.Tree;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/**
 * A namespace's EndpointSlices.
 *
 * @param routed those that are not Ebb's, by their Service
 * @param own the digests of Ebb's, by their names
 */
record NamespaceSlices(ListMultimap<String, NamespaceSnapshot.Slice> routed, Map<String, String> own) {
    static NamespaceSlices read(ApiClient api, String namespace) throws IOException {
        NamespaceSlices found = new NamespaceSlices(ArrayListMultimap.create(), new HashMap<>());
        api.forEachItem(Kind.SLICE.path(namespace, ""), slice -> {
            Tree metadata = slice.at("metadata");
            if (metadata.text("labels", WakerObjects.SLICE_MANAGED_BY).equals(WakerObjects.SLICE_MANAGER)) {
                found.own.put(metadata.text("name"), metadata.text("annotations", WakerObjects.DIGEST));
            } else {
                found.routed.put(
                        metadata.text("labels", WakerObjects.SLICE_SERVICE), NamespaceSnapshot.Slice.read(slice));
            }
        });
        return found;
    }
}
