package dev.ebb.controller.totals;

import com.google.protobuf.ByteString;
import dev.ebb.kube.ApiClient;
import dev.ebb.kube.ApiException;
import dev.ebb.kube.ApiPaths;
import dev.ebb.kube.Installation;
import dev.ebb.kube.json.Tree;
import java.io.IOException;
import java.time.LocalDate;
import java.util.Base64;
import java.util.Map;

/** A ConfigMap for each day in Ebb's namespace, which all replicas share and which outlasts them. */
public record ConfigMapArchive(ApiClient api, Installation installation) implements TotalsArchive {
    private static final String KEY = "totals.json.gz";

    private String path(LocalDate day) {
        return ApiPaths.core(installation.namespace(), "configmaps", TotalsArchive.nameOf(day));
    }

    @Override
    public Entry read(LocalDate day) throws IOException {
        Tree object = api.find(path(day));
        return new Entry(
                ByteString.copyFrom(Base64.getDecoder().decode(object.text("binaryData", KEY))),
                object.text("metadata", "resourceVersion"));
    }

    @Override
    public boolean write(LocalDate day, ByteString bytes, String version) throws IOException {
        if (version.isEmpty()) {
            // Only an apply can make an object under a role that names it, and that takes no precondition. So it is
            // made empty.
            Map<String, ?> labels = Map.of("app.kubernetes.io/name", "ebb", "app.kubernetes.io/component", "totals");
            Map<String, ?> metadata = Map.of("name", TotalsArchive.nameOf(day), "labels", labels);
            api.apply(
                    path(day), "ebb-controller", Map.of("apiVersion", "v1", "kind", "ConfigMap", "metadata", metadata));
            return false;
        }
        try {
            api.patch(
                    path(day),
                    Map.of(
                            "metadata",
                            Map.of("resourceVersion", version, "labels", Map.of("ebb.dev/day", day.toString())),
                            "binaryData",
                            Map.of(KEY, Base64.getEncoder().encodeToString(bytes.toByteArray()))));
            return true;
        } catch (ApiException e) {
            if (e.isConflict()) {
                return false;
            }
            throw e;
        }
    }
}
