package dev.ebb.controller.apps;

import dev.ebb.api.ObjectNames;
import dev.ebb.api.rule.RuleName;
import dev.ebb.api.rule.RuleSpec;
import dev.ebb.kube.Installation;
import dev.ebb.kube.Kind;
import dev.ebb.kube.KubeJson;
import dev.ebb.v1.Application;
import dev.ebb.v1.Peer;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** What an AutoStoppingRule can cover, and how one is written. */
final class RecommendedRule {
    private static final Set<String> BUILT_IN_GROUPS = Set.of("", "apps", "batch");

    private RecommendedRule() {}

    /** A custom kind is taken to have a scale subresource. An owner reference may hold any text, and one bad rule would fail an apply. */
    static boolean canStop(Peer workload) {
        return !Installation.isWaker(workload)
                && (isCustom(workload)
                        ? ObjectNames.isName(workload.getGroup()) && ObjectNames.isKind(workload.getKind())
                        : isScalable(workload))
                && ObjectNames.isName(workload.getNamespace())
                && ObjectNames.isName(workload.getName());
    }

    private static boolean isScalable(Peer workload) {
        return Stream.of(Kind.DEPLOYMENT, Kind.STATEFUL_SET, Kind.REPLICA_SET).anyMatch(kind -> kind.isKindOf(workload))
                || (workload.getGroup().isEmpty() && workload.getKind().equals("ReplicationController"));
    }

    static boolean isCustom(Peer workload) {
        return !BUILT_IN_GROUPS.contains(workload.getGroup());
    }

    static String yaml(Application application, List<Peer> workloads, Duration idleAfter) {
        RuleName name = new RuleName(application.getNamespace(), application.getName());
        return KubeJson.yaml(RuleSpec.dryRun(workloads, idleAfter).manifest(name));
    }
}
