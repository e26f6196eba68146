package dev.ebb.cli.simulation;

import static dev.ebb.cli.simulation.ObjectStore.yaml;

import dev.ebb.api.rule.Rule;
import dev.ebb.common.Durations;
import dev.ebb.kube.Kind;
import java.time.Duration;
import java.util.List;

/** What the owner of the workloads applies. */
final class Manifests {
    static final List<String> RULES = List.of("front", "back");
    static final Duration IDLE_AFTER = Duration.ofSeconds(20);
    static final int MIN_MILLICORES = 50;

    private Manifests() {}

    static void apply(ObjectStore store, List<Workload> workloads) {
        for (Workload workload : workloads) {
            store.create(Kind.DEPLOYMENT.plural, workload.name, yaml("""
                {metadata: {labels: {rule: '%s'}}, spec: {replicas: %d, template: {metadata: {labels: {app: %s}},
                  spec: {containers: [{name: main, readinessProbe: {tcpSocket: {port: 81}},
                    resources: {requests: {cpu: 1, memory: 512Mi}, limits: {memory: 1Gi}}}]}}}}
                """.formatted(
                            workload.rule, workload.replicas, workload.name)));
            if (workload.hasService) {
                store.create(Kind.SERVICE.plural, workload.name, yaml("""
                    spec: {selector: {app: %s}, ipFamilies: [IPv4], clusterIPs: [10.96.0.%d], ports: [{port: 80, targetPort: 80}]}
                    """.formatted(
                                workload.name, workloads.indexOf(workload) + 1)));
                store.create("endpoints", workload.name, yaml("{}"));
            }
            if (!workload.updateMode.isEmpty()) {
                store.create(Kind.SCALER.plural, workload.name, yaml("""
                    spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: %s}, interval: 30s,
                      resources: {updatePolicy: {updateMode: %s},
                        resourcePolicy: {containerPolicies: [{name: '*', cpu: {requests: {min: %dm}}}]}}}
                    """.formatted(
                                workload.name, workload.updateMode, MIN_MILLICORES)));
            }
        }
        for (String rule : RULES) {
            // Pods call each other at their own addresses, which would otherwise keep a rule from stopping them.
            List<String> members = workloads.stream()
                    .filter(each -> each.rule.equals(rule))
                    .map(each -> each.name)
                    .toList();
            store.create(Rule.RESOURCE, rule, yaml("""
                spec: {selector: {matchLabels: {rule: %s}}, mode: Enforce, idleAfter: %s, stopAnyway: %s, keepAwake: {silentFor: 30s}}
                """.formatted(rule, Durations.text(IDLE_AFTER), members)));
        }
    }
}
