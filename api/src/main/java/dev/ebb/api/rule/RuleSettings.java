package dev.ebb.api.rule;

import com.google.common.collect.Comparators;
import dev.ebb.common.Durations;
import dev.ebb.kube.meta.LabelSelector;
import dev.ebb.kube.meta.NamePatterns;
import dev.ebb.v1.Peer;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link RuleSpec} asks for, parsed and with the defaults filled in.
 *
 * @param workloads without their namespace
 * @param timed false if only its schedule stops it, so that {@code idleAfter} holds only within a window
 *  @param dependsOn an empty namespace is the rule's own
 */
public record RuleSettings(
        List<Peer> workloads,
        @Nullable LabelSelector selector,
        Duration idleAfter,
        boolean timed,
        Schedule schedule,
        @Nullable Duration deleteAfter,
        boolean proxy,
        boolean enforce,
        boolean suspendCronJobs,
        KeepAwake keepAwake,
        List<String> startOrder,
        List<RuleName> dependsOn,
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

    static RuleSettings of(RuleSpec spec) {
        return new RuleSettings(
                spec.workloads().stream().map(RuleSpec.WorkloadRef::peer).toList(),
                spec.selector(),
                duration(spec.idleAfter(), Duration.ofMinutes(15)),
                !spec.idleAfter().isEmpty() || spec.schedules().isEmpty(),
                Schedule.of(spec.schedules()),
                spec.deleteAfter().isEmpty() ? null : Durations.parse(spec.deleteAfter()),
                spec.detection() == RuleSpec.Detection.Proxy,
                spec.mode() == RuleSpec.Mode.Enforce,
                spec.suspendCronJobs(),
                keepAwake(Objects.requireNonNullElse(spec.keepAwake(), RuleSpec.KeepAwakeSpec.NONE), spec.stopAnyway()),
                spec.startOrder(),
                spec.dependsOn(),
                spec.allowDependants(),
                waker(Objects.requireNonNullElse(spec.waker(), RuleSpec.WakerSpec.of(false))));
    }

    private static Duration duration(String given, Duration fallback) {
        return given.isEmpty() ? fallback : Durations.parse(given);
    }

    private static KeepAwake keepAwake(RuleSpec.KeepAwakeSpec given, List<String> stopAnyway) {
        Duration silentFor = duration(given.silentFor(), KeepAwake.DEFAULT.silentFor());
        return new KeepAwake(
                isOn(given.openConnections()) ? silentFor : Duration.ZERO,
                isOn(given.workers()),
                isOn(given.cpu()),
                stopAnyway);
    }

    private static boolean isOn(@Nullable Boolean given) {
        return given == null || given;
    }

    private static Waker waker(RuleSpec.WakerSpec given) {
        Duration holdFor = duration(given.holdFor(), Duration.ofMinutes(5));
        if (holdFor.compareTo(LONGEST_HOLD) > 0) {
            throw new IllegalArgumentException("spec.waker.holdFor may be at most 1h");
        }
        return new Waker(
                given.hidePage(),
                holdFor,
                Objects.requireNonNullElse(given.maxHeld(), 1000),
                duration(given.settleFor(), Duration.ofSeconds(2)),
                given.healthPaths(),
                Objects.requireNonNullElse(given.healthUserAgents(), HEALTH_USER_AGENTS));
    }

    /** After how much silence a use from before a window has ended. */
    public Duration endsAfter() {
        return Comparators.min(idleAfter, Duration.ofMinutes(1));
    }

    public boolean allows(String namespace) {
        return NamePatterns.match(allowDependants, namespace);
    }
}
