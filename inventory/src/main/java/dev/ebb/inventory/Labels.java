package dev.ebb.inventory;

import java.util.Map;

/** The labels that bear on which application a workload is in. Each is empty if it is not set. */
public record Labels(String application, String shared, String partOf) {
    public static final String APPLICATION = "ebb.dev/application";
    public static final String SHARED = "ebb.dev/shared";
    public static final Labels NONE = new Labels("", "", "");

    public static Labels of(Map<String, String> labels) {
        return new Labels(
                labels.getOrDefault(APPLICATION, ""),
                labels.getOrDefault(SHARED, ""),
                labels.getOrDefault("app.kubernetes.io/part-of", ""));
    }

    /** These, and {@code other}'s where these are not set. */
    public Labels over(Labels other) {
        return new Labels(
                application.isEmpty() ? other.application : application,
                shared.isEmpty() ? other.shared : shared,
                partOf.isEmpty() ? other.partOf : partOf);
    }
}
