package dev.ebb.api.rule;

import com.google.common.collect.Comparators;
import dev.ebb.common.Durations;
import dev.ebb.common.IgnoreRule;
import dev.ebb.kube.meta.LabelSelector;
import dev.ebb.kube.meta.NamePatterns;
import dev.ebb.v1.Peer;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link RuleSpec} asks for, parsed and with the defaults filled in.
 *
 * @param workloads without their namespace
 * @param timed false if only its schedule stops it, so that {@code idleAfter} holds only within a window
 *  @param dependsOn an empty namespace is the rule's own
 */
public record RuleSettings(
        RuleSpec written,
        List<Peer> workloads,
        @Nullable LabelSelector selector,
        Duration idleAfter,
        boolean timed,
        Schedule schedule,
        @Nullable Duration deleteAfter,
        boolean proxy,
        boolean enforce,
        boolean suspendCronJobs,
        @Nullable Duration wakeEvery,
        List<IgnoreRule> ignored,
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
            List<String> healthUserAgents,
            boolean webSocketsWake) {}

    private static final Duration LONGEST_HOLD = Duration.ofHours(1);

    public static RuleSettings of(RuleSpec spec) {
        return new RuleSettings(
                spec,
                spec.workloads().stream().map(RuleSpec.WorkloadRef::peer).toList(),
                spec.selector(),
                duration(spec.idleAfter(), Duration.ofMinutes(15)),
                !spec.idleAfter().isEmpty() || spec.schedules().isEmpty(),
                Schedule.of(spec.schedules()),
                spec.deleteAfter().isEmpty() ? null : Durations.parse(spec.deleteAfter()),
                spec.detection() == RuleSpec.Detection.Proxy,
                spec.mode() == RuleSpec.Mode.Enforce,
                spec.suspendCronJobs(),
                spec.wakeEvery().isEmpty() ? null : Durations.parse(spec.wakeEvery()),
                spec.ignore().stream().map(RuleSpec.Ignored::rule).toList(),
                keepAwake(Objects.requireNonNullElse(spec.keepAwake(), RuleSpec.KeepAwakeSpec.NONE), spec),
                spec.startOrder(),
                spec.dependsOn(),
                spec.allowDependants(),
                waker(Objects.requireNonNullElse(spec.waker(), RuleSpec.WakerSpec.of(false))));
    }

    private static Duration duration(String given, Duration fallback) {
        return given.isEmpty() ? fallback : Durations.parse(given);
    }

    private static KeepAwake keepAwake(RuleSpec.KeepAwakeSpec given, RuleSpec spec) {
        Duration silentFor = duration(given.silentFor(), KeepAwake.DEFAULT.silentFor());
        return new KeepAwake(
                isOn(given.openConnections()) ? silentFor : Duration.ZERO,
                isOn(given.workers()),
                isOn(given.cpu()),
                isOn(given.clockwork()),
                !spec.wakeEvery().isEmpty(),
                spec.stopAnyway());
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
                Stream.concat(MachineAgents.KNOWN.stream(), given.healthUserAgents().stream())
                        .toList(),
                isOn(given.webSocketsWake()));
    }

    /** After how much silence a use from before a window has ended. */
    public Duration endsAfter() {
        return Comparators.min(idleAfter, Duration.ofMinutes(1));
    }

    public boolean allows(String namespace) {
        return NamePatterns.match(allowDependants, namespace);
    }
}
