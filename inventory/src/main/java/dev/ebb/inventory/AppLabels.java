package dev.ebb.inventory;

import java.util.Map;

/** The labels that bear on which application a workload is in. Each is empty if it is not set. */
public record AppLabels(String application, String shared, String partOf) {
    public static final String APPLICATION = "ebb.dev/application";
    public static final String SHARED = "ebb.dev/shared";
    public static final AppLabels NONE = new AppLabels("", "", "");

    public static AppLabels of(Map<String, String> labels) {
        return new AppLabels(
                labels.getOrDefault(APPLICATION, ""),
                labels.getOrDefault(SHARED, ""),
                labels.getOrDefault("app.kubernetes.io/part-of", ""));
    }

    /** These, and {@code other}'s where these are not set. */
    public AppLabels over(AppLabels other) {
        return new AppLabels(
                application.isEmpty() ? other.application : application,
                shared.isEmpty() ? other.shared : shared,
                partOf.isEmpty() ? other.partOf : partOf);
    }
}
