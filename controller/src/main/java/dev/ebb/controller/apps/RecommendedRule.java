package dev.ebb.controller.apps;

import dev.ebb.api.ObjectNames;
import dev.ebb.api.rule.RuleName;
import dev.ebb.api.rule.RuleSpec;
import dev.ebb.kube.Installation;
import dev.ebb.kube.Kind;
import dev.ebb.kube.json.KubeJson;
import dev.ebb.v1.Application;
import dev.ebb.v1.Peer;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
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

    /** Also the CronJobs that came with an application. One that only calls it may be anyone's backup. */
    static boolean covers(Peer workload, WorkloadTraits traits) {
        return canStop(workload)
                || (Kind.CRON_JOB.isKindOf(workload)
                        && traits.isPlaced()
                        && ObjectNames.isName(workload.getNamespace())
                        && ObjectNames.isName(workload.getName()));
    }

    private static boolean isScalable(Peer workload) {
        return Stream.of(Kind.DEPLOYMENT, Kind.STATEFUL_SET, Kind.REPLICA_SET).anyMatch(kind -> kind.isKindOf(workload))
                || (workload.getGroup().isEmpty() && workload.getKind().equals("ReplicationController"));
    }

    static boolean isCustom(Peer workload) {
        return !BUILT_IN_GROUPS.contains(workload.getGroup());
    }

    /** With a comment on each setting. {@code clockwork} has a line for each edge that has some. */
    static String yaml(Application application, List<Peer> workloads, Duration idleAfter, List<String> clockwork) {
        RuleName name = new RuleName(application.getNamespace(), application.getName());
        String yaml = KubeJson.yaml(
                RuleSpec.dryRun(workloads, idleAfter, !clockwork.isEmpty()).manifest(name));
        if (workloads.stream().anyMatch(Kind.CRON_JOB::isKindOf)) {
            yaml = commented(
                    yaml,
                    "workloads",
                    List.of(
                            "A CronJob is suspended during sleep, and its missed runs are left out. Remove one that must run."));
        }
        yaml = commented(yaml, "mode", List.of("Enforce has it stop them."));
        return commented(
                yaml,
                "keepAwake",
                Stream.concat(Stream.of("These would keep it awake for ever:"), clockwork.stream())
                        .toList());
    }

    // kubectl's YAML ends a line at more characters than a terminal does.
    private static String commented(String yaml, String field, List<String> lines) {
        String comments = lines.stream()
                .map(line -> "\n  # " + line.replaceAll("[^ -~]", "?"))
                .collect(Collectors.joining());
        return yaml.replace("\n  " + field + ":", comments + "\n  " + field + ":");
    }
}
