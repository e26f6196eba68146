package dev.ebb.inventory;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The labels that bear on which application a workload is in. Each is empty if it is not set.
 *
 * @param release the Helm release or the Argo CD application that it came with
 */
public record AppLabels(String application, String shared, String partOf, String release) {
    public static final String APPLICATION = "ebb.dev/application";
    public static final String SHARED = "ebb.dev/shared";
    public static final AppLabels NONE = new AppLabels("", "", "", "");

    public static AppLabels of(Map<String, String> labels, Map<String, String> annotations) {
        // A chart may put anything in the label for the instance, so Helm's own word comes first.
        String release = Stream.of(
                        annotations.getOrDefault("meta.helm.sh/release-name", ""),
                        labels.getOrDefault("app.kubernetes.io/instance", ""),
                        labels.containsKey("heritage") ? labels.getOrDefault("release", "") : "",
                        labels.getOrDefault("argocd.argoproj.io/instance", ""),
                        annotations.getOrDefault("argocd.argoproj.io/tracking-id", "")
                                .split(":", 2)[0])
                .filter(each -> !each.isEmpty())
                .findFirst()
                .orElse("");
        return new AppLabels(
                labels.getOrDefault(APPLICATION, ""),
                labels.getOrDefault(SHARED, ""),
                labels.getOrDefault("app.kubernetes.io/part-of", ""),
                release);
    }

    /** These, and {@code other}'s where these are not set. */
    public AppLabels over(AppLabels other) {
        return new AppLabels(
                application.isEmpty() ? other.application : application,
                shared.isEmpty() ? other.shared : shared,
                partOf.isEmpty() ? other.partOf : partOf,
                release.isEmpty() ? other.release : release);
    }

    /** The names of the wholes that the cluster says it belongs to, the widest first. */
    public List<String> wholes() {
        return Stream.of(partOf, release).filter(each -> !each.isEmpty()).toList();
    }
}
