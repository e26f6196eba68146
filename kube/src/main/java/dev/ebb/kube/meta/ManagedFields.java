package dev.ebb.kube.meta;

import dev.ebb.kube.ApiClient;
import dev.ebb.kube.ApiException;
import dev.ebb.kube.ApiPaths;
import dev.ebb.kube.json.Tree;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Who has set which fields of an object. */
public final class ManagedFields {
    /** The entries are reordered by each write, and a workload's controller writes often just after a change. */
    private static final int TRIES = 4;

    private ManagedFields() {}

    /** Lets go of those of Ebb's entries that match: Helm's server-side apply fails on a field that another manager holds. */
    public static void release(ApiClient api, String path, Predicate<Tree> which) throws IOException {
        for (int left = TRIES - 1; ; left--) {
            try {
                releaseOnce(api, path, which);
                return;
            } catch (ApiException e) {
                if (!e.isInvalid() || left == 0) {
                    throw e;
                }
            }
        }
    }

    private static void releaseOnce(ApiClient api, String path, Predicate<Tree> which) throws IOException {
        List<Tree> managers = api.managers(path);
        List<Map<String, Object>> release = new ArrayList<>();
        for (int index = managers.size() - 1; index >= 0; index--) {
            Tree entry = managers.get(index);
            if (entry.text("manager").equals(ApiPaths.MANAGER) && which.test(entry)) {
                String pointer = "/metadata/managedFields/" + index;
                release.add(Map.of("op", "test", "path", pointer + "/manager", "value", ApiPaths.MANAGER));
                release.add(Map.of("op", "remove", "path", pointer));
            }
        }
        if (!release.isEmpty()) {
            api.patch(path + ApiPaths.AS_EBB, release);
        }
    }

    public static boolean hasTemplate(Tree entry) {
        Tree spec = entry.at("fieldsV1", "f:spec");
        return spec.at("f:template").exists() || spec.at("f:jobTemplate").exists();
    }

    /** The manager that has last written one of the entries that match, or empty. */
    public static String lastWriter(ApiClient api, String path, Predicate<Tree> which) throws IOException {
        return api.managers(path).stream()
                .filter(which)
                .max(Comparator.comparing(entry -> entry.text("time")))
                .map(entry -> entry.text("manager"))
                .orElse("");
    }
}
