package dev.ebb.controller.apps;

import dev.ebb.inventory.kube.Installation;
import dev.ebb.v1.Application;
import dev.ebb.v1.Peer;
import dev.ebb.wire.Durations;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** What an AutoStoppingRule can cover, and how one is written. */
final class Rule {
    private static final Set<String> SCALABLE =
            Set.of("apps/Deployment", "apps/StatefulSet", "apps/ReplicaSet", "/ReplicationController");
    private static final Set<String> BUILT_IN_GROUPS = Set.of("", "apps", "batch");

    // As in the CustomResourceDefinition. An owner reference may hold any text, and one bad rule would fail an apply.
    private static final Pattern NAME = Pattern.compile("[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?");
    private static final Pattern KIND = Pattern.compile("[A-Z][A-Za-z0-9]{0,62}");

    private Rule() {}

    /** A custom kind is taken to have a scale subresource. */
    static boolean canStop(Peer workload) {
        return !Installation.isWaker(workload)
                && (isCustom(workload)
                        ? NAME.matcher(workload.getGroup()).matches()
                                && KIND.matcher(workload.getKind()).matches()
                        : SCALABLE.contains(workload.getGroup() + "/" + workload.getKind()))
                && NAME.matcher(workload.getNamespace()).matches()
                && NAME.matcher(workload.getName()).matches();
    }

    static boolean isCustom(Peer workload) {
        return !BUILT_IN_GROUPS.contains(workload.getGroup());
    }

    /** For workloads that it {@link #canStop}, whose names need no escapes. The quotes keep "no" and "1e3" text. */
    static String yaml(Application application, List<Peer> workloads, Duration idleAfter) {
        StringBuilder yaml = new StringBuilder("""
                apiVersion: ebb.dev/v1alpha1
                kind: AutoStoppingRule
                metadata:
                  name: "%s"
                  namespace: "%s"
                spec:
                  workloads:
                """.formatted(application.getName(), application.getNamespace()));
        for (Peer workload : workloads) {
            String group = workload.getGroup().equals("apps") ? "" : "group: \"" + workload.getGroup() + "\", ";
            yaml.append(
                    "    - {%skind: \"%s\", name: \"%s\"}\n".formatted(group, workload.getKind(), workload.getName()));
        }
        return yaml + "  idleAfter: " + Durations.text(idleAfter) + "\n  mode: DryRun\n";
    }
}
