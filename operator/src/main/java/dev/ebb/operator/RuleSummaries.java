package dev.ebb.operator;

import com.google.protobuf.Timestamp;
import com.google.protobuf.util.Timestamps;
import dev.ebb.api.rule.DisuseCount;
import dev.ebb.api.rule.Rule;
import dev.ebb.api.rule.RuleStatus;
import dev.ebb.api.rule.Savings;
import dev.ebb.api.rule.Schedule;
import dev.ebb.common.Durations;
import dev.ebb.common.Times;
import dev.ebb.controller.RuleSource;
import dev.ebb.controller.map.EdgeFilter;
import dev.ebb.operator.snapshot.RuleWatch;
import dev.ebb.v1.AutoStoppingRule;
import dev.ebb.v1.AutoStoppingRule.Condition;
import dev.ebb.v1.AutoStoppingRule.Mode;
import dev.ebb.v1.AutoStoppingRule.Phase;
import dev.ebb.v1.Filter;
import dev.ebb.v1.GetRulesResponse;
import dev.ebb.v1.Peer;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Where each rule stands now, for the API and the metrics. Any thread may ask. */
public final class RuleSummaries implements RuleSource {

    private final Supplier<List<Rule>> rules;
    private final BooleanSupplier listed;
    private final InstantSource clock;

    /** {@code rules} are by namespace and name, and are all there once {@code listed}. */
    public RuleSummaries(Supplier<List<Rule>> rules, BooleanSupplier listed, InstantSource clock) {
        this.rules = rules;
        this.listed = listed;
        this.clock = clock;
    }

    /** By the wall clock, as the times in a status are. */
    public static RuleSource of(@Nullable RuleWatch watch) {
        return watch == null ? NONE : new RuleSummaries(watch::all, watch::isSynced, InstantSource.system());
    }

    @Override
    public boolean isReady() {
        return listed.getAsBoolean();
    }

    @Override
    public GetRulesResponse get(Filter filter) {
        Instant now = clock.instant();
        GetRulesResponse.Builder answer = GetRulesResponse.newBuilder().setAsOf(Times.proto(now));
        EdgeFilter named = new EdgeFilter(filter.toBuilder().clearSelector().build(), _ -> Map.of());
        for (Rule rule : rules.get()) {
            if (selects(filter.getNamespace(), rule.namespace())) {
                List<Peer> workloads = rule.workloads();
                if (filter.getWorkload().isEmpty() || workloads.stream().anyMatch(named::has)) {
                    answer.addRules(summary(rule, now).addAllWorkloads(workloads));
                }
            }
        }
        return answer.build();
    }

    @Override
    public List<Rule> in(String namespace) {
        return rules.get().stream()
                .filter(rule -> rule.namespace().equals(namespace))
                .toList();
    }

    private static boolean selects(String wanted, String name) {
        return wanted.isEmpty() || wanted.equals(name);
    }

    private static AutoStoppingRule.Builder summary(Rule rule, Instant now) {
        RuleStatus status = rule.status();
        AutoStoppingRule.Builder summary = AutoStoppingRule.newBuilder()
                .setNamespace(rule.namespace())
                .setName(rule.name())
                .setUid(rule.uid())
                .putAllLabels(rule.labels())
                .setMode(rule.settings().enforce() ? Mode.ENFORCE : Mode.DRY_RUN)
                .setReason(status.reason())
                .setMessage(status.message())
                .addAllConditions(status.conditions().stream()
                        .map(RuleSummaries::condition)
                        .toList())
                .setSaved(savings(status.saved().at(now)))
                .setWouldHaveSaved(savings(status.wouldHaveSaved().at(now)));
        status.leftRunning()
                .forEach(each -> summary.addLeftRunningBuilder()
                        .setWorkload(each.peer(rule.namespace()))
                        .setReason(each.reason())
                        .setMessage(each.message()));
        if (status.since() instanceof Instant since) {
            summary.setSince(timestamp(since))
                    .setPhase(
                            switch (status.phase()) {
                                case AWAKE -> Phase.AWAKE;
                                case STOPPING -> Phase.STOPPING;
                                case ASLEEP -> Phase.ASLEEP;
                                case WAKING -> Phase.WAKING;
                            });
        }
        if (rule.keepAwakeUntil() instanceof Instant until && until.isAfter(now)) {
            summary.setKeepAwakeUntil(timestamp(until));
        }
        if (rule.settings().timed()) {
            summary.setIdleAfter(Times.proto(rule.settings().idleAfter()));
        }
        if (!rule.settings().schedule().windows().isEmpty()) {
            summary.setSchedule(schedule(rule.settings().schedule().at(now)));
        }
        if (status.deletion() instanceof DisuseCount deletion && deletion.deleteAt() instanceof Instant at) {
            summary.setDeleteAt(timestamp(Times.later(now, at)));
        }
        return summary;
    }

    private static AutoStoppingRule.Schedule.Builder schedule(Schedule.Position position) {
        var schedule = AutoStoppingRule.Schedule.newBuilder().setState(state(position.state()));
        if (position.next() instanceof Schedule.Change next) {
            schedule.setNextChange(timestamp(next.at())).setNextState(state(next.to()));
        }
        return schedule;
    }

    private static AutoStoppingRule.Schedule.State state(Schedule.State state) {
        return switch (state) {
            case AWAKE -> AutoStoppingRule.Schedule.State.OFF;
            case ASLEEP -> AutoStoppingRule.Schedule.State.SLEEPING;
            case FORCED -> AutoStoppingRule.Schedule.State.FORCED;
        };
    }

    private static Condition condition(dev.ebb.kube.meta.Condition condition) {
        return Condition.newBuilder()
                .setType(condition.type())
                .setStatus(
                        switch (condition.status()) {
                            case "True" -> Condition.Status.TRUE;
                            case "False" -> Condition.Status.FALSE;
                            default -> Condition.Status.UNKNOWN;
                        })
                .setReason(condition.reason())
                .setMessage(condition.message())
                .setSince(timestamp(condition.lastTransitionTime()))
                .build();
    }

    private static AutoStoppingRule.Savings savings(Savings saved) {
        boolean sleeping = saved.asOf() != null;
        long millis = Math.clamp(Math.round(saved.hours() * 3.6e6), 0, Durations.MAX.toMillis());
        return AutoStoppingRule.Savings.newBuilder()
                .setSleeps(Math.clamp(saved.sleeps(), 0, Integer.MAX_VALUE))
                .setAsleep(Times.proto(Duration.ofMillis(millis)))
                .setCpuHours(saved.cpuHours())
                .setMemoryGibHours(saved.memoryGiBHours())
                .setCpus(sleeping ? saved.cpus() : 0)
                .setMemoryGib(sleeping ? saved.memoryGiB() : 0)
                .build();
    }

    /** One user's annotation may name a year that JSON can't print, which would fail the answer for all. */
    private static Timestamp timestamp(Instant time) {
        return Times.proto(Times.later(Instant.EPOCH, Times.earlier(time, Times.instant(Timestamps.MAX_VALUE))));
    }
}
