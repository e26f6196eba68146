package dev.ebb.controller.sizing;

import dev.ebb.v1.Peer;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The kinds of workload that Kubernetes itself has. */
enum BuiltIn {
    Deployment("apps/v1"),
    StatefulSet("apps/v1"),
    DaemonSet("apps/v1"),
    Job("batch/v1"),
    CronJob("batch/v1");

    final String apiVersion;

    BuiltIn(String apiVersion) {
        this.apiVersion = apiVersion;
    }

    /** Null for a custom kind. */
    static @Nullable BuiltIn of(Peer workload) {
        return Stream.of(values())
                .filter(each -> each.name().equals(workload.getKind())
                        && Scaler.group(each.apiVersion).equals(workload.getGroup()))
                .findFirst()
                .orElse(null);
    }

    String resource() {
        return name().toLowerCase(Locale.ROOT) + "s";
    }
}
