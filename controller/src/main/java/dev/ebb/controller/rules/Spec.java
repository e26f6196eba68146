package dev.ebb.controller.rules;

import com.google.common.collect.Comparators;
import dev.ebb.controller.kube.Names;
import dev.ebb.controller.kube.Selector;
import dev.ebb.controller.use.KeepAwake;
import dev.ebb.inventory.kube.Tree;
import dev.ebb.v1.Peer;
import dev.ebb.wire.Durations;
import dev.ebb.wire.Peers;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a rule asks for, with the defaults filled in. The CustomResourceDefinition describes each field.
 *
 * @param workloads without their namespace
 * @param timed false if only its schedule stops it, so that {@code idleAfter} holds only within a window
 *  @param dependsOn an empty namespace is the rule's own
 */
public record Spec(
        List<Peer> workloads,
        @Nullable Selector selector,
        Duration idleAfter,
        boolean timed,
        Schedule schedule,
        @Nullable Duration deleteAfter,
        boolean proxy,
        boolean enforce,
        boolean suspendCronJobs,
        KeepAwake keepAwake,
        List<String> startOrder,
        List<Rule.Name> dependsOn,
        List<String> allowDependants,
        Waker waker) {

    public record Waker(
            boolean hidePage,
            Duration holdFor,
            int maxHeld,
            Duration settleFor,
            List<String> healthPaths,
            List<String> healthUserAgents) {}

    private static final Duration LONGEST_HOLD = Duration.ofHours(1);
    private static final List<String> HEALTH_USER_AGENTS = List.of(
            "ELB-HealthChecker/",
            "Amazon-Route53-Health-Check-Service",
            "GoogleHC/",
            "Edge Health Probe",
            "Load Balancer Agent",
            "Azure Traffic Manager Endpoint Monitor",
            "Mozilla/5.0 (compatible; Cloudflare-Traffic-Manager/",
            "Envoy/HC",
            "Consul Health Check",
            "kube-probe/",
            "Prometheus/",
            "vm_promscrape",
            "GrafanaAgent/",
            "Alloy/");

    static Spec read(Tree spec) {

        return new Spec(
                spec.each("workloads").map(Spec::workload).toList(),
                spec.at("selector").exists() ? Selector.read(spec.at("selector")) : null,
                Durations.parse(spec.at("idleAfter").or("15m")),
                spec.at("idleAfter").exists() || !spec.at("schedules").exists(),
                Schedule.read(spec),
                spec.at("deleteAfter").exists() ? Durations.parse(spec.text("deleteAfter")) : null,
                spec.text("detection").equals("Proxy"),
                spec.text("mode").equals("Enforce"),
                spec.is("suspendCronJobs"),
                keepAwake(spec.at("keepAwake"), spec.texts("stopAnyway")),
                spec.texts("startOrder"),
                spec.each("dependsOn")
                        .map(each -> new Rule.Name(each.text("namespace"), each.text("name")))
                        .toList(),
                spec.texts("allowDependants"),
                waker(spec.at("waker")));
    }

    private static KeepAwake keepAwake(Tree given, List<String> stopAnyway) {
        Duration silentFor = given.at("silentFor").exists()
                ? Durations.parse(given.text("silentFor"))
                : KeepAwake.DEFAULT.silentFor();
        return new KeepAwake(
                given.text("openConnections").equals("false") ? Duration.ZERO : silentFor,
                !given.text("workers").equals("false"),
                !given.text("cpu").equals("false"),
                stopAnyway);
    }

    // The schema has one default for every kind's group.
    private static Peer workload(Tree named) {
        String group = named.at("group").exists() ? named.text("group") : "apps";
        boolean cronJob = named.text("kind").equals("CronJob") && group.equals("apps");
        return Peers.of(cronJob ? "batch" : group, named.text("kind"), "", named.text("name"));
    }

    private static Waker waker(Tree waker) {
        Duration holdFor = Durations.parse(waker.at("holdFor").or("5m"));
        if (holdFor.compareTo(LONGEST_HOLD) > 0) {
            throw new IllegalArgumentException("spec.waker.holdFor may be at most 1h");
        }
        return new Waker(
                waker.is("hidePage"),
                holdFor,
                Integer.parseInt(waker.at("maxHeld").or("1000")),
                Durations.parse(waker.at("settleFor").or("2s")),
                waker.texts("healthPaths"),
                waker.at("healthUserAgents").exists() ? waker.texts("healthUserAgents") : HEALTH_USER_AGENTS);
    }

    /** After how much silence a use from before a window has ended. */
    Duration endsAfter() {
        return Comparators.min(idleAfter, Duration.ofMinutes(1));
    }

    public boolean allows(String namespace) {
        return Names.match(allowDependants, namespace);
    }
}
