package dev.ebb.controller.steering;

import com.google.protobuf.Timestamp;
import com.google.protobuf.util.Timestamps;
import dev.ebb.controller.rules.Deletion;
import dev.ebb.controller.rules.Rule;
import dev.ebb.controller.rules.RuleWatch;
import dev.ebb.controller.rules.Saved;
import dev.ebb.controller.rules.Schedule;
import dev.ebb.controller.rules.Status;
import dev.ebb.controller.use.LeftRunning;
import dev.ebb.v1.AutoStoppingRule;
import dev.ebb.v1.AutoStoppingRule.Condition;
import dev.ebb.v1.AutoStoppingRule.Mode;
import dev.ebb.v1.AutoStoppingRule.Phase;
import dev.ebb.v1.AutoStoppingRule.Savings;
import dev.ebb.v1.Filter;
import dev.ebb.v1.GetRulesResponse;
import dev.ebb.v1.Peer;
import dev.ebb.wire.Durations;
import dev.ebb.wire.Peers;
import dev.ebb.wire.Times;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where each rule stands now, for the API and the metrics. Any thread may ask. */
public final class Standings {
    /** For a controller with no cluster. */
    public static final Standings NONE = new Standings(List::of, () -> true, InstantSource.system());

    private final Supplier<List<Rule>> rules;
    private final BooleanSupplier listed;
    private final InstantSource clock;

    /** {@code rules} are by namespace and name, and are all there once {@code listed}. */
    public Standings(Supplier<List<Rule>> rules, BooleanSupplier listed, InstantSource clock) {
        this.rules = rules;
        this.listed = listed;
        this.clock = clock;
    }

    /** By the wall clock, as the times in a status are. */
    public static Standings of(@Nullable RuleWatch watch) {
        return watch == null ? NONE : new Standings(watch::all, watch::isSynced, InstantSource.system());
    }

    public boolean isReady() {
        return listed.getAsBoolean();
    }

    public GetRulesResponse get(Filter filter) {
        Instant now = clock.instant();
        GetRulesResponse.Builder answer = GetRulesResponse.newBuilder().setAsOf(Times.proto(now));
        for (Rule rule : rules.get()) {
            if (selects(filter.getNamespace(), rule.namespace())) {
                List<Peer> workloads = workloads(rule);
                if (filter.getWorkload().isEmpty()
                        || workloads.stream().anyMatch(each -> selects(filter.getWorkload(), each.getName()))) {
                    answer.addRules(standing(rule, now).addAllWorkloads(workloads));
                }
            }
        }
        return answer.build();
    }

    private static boolean selects(String wanted, String name) {
        return wanted.isEmpty() || wanted.equals(name);
    }

    private static List<Peer> workloads(Rule rule) {
        Stream<Peer> left = rule.status().leftRunning().stream().map(LeftRunning::workload);
        Stream<Peer> covered = rule.status().workloads().isEmpty()
                        && rule.status().leftRunning().isEmpty()
                ? rule.spec().workloads().stream()
                        .map(each ->
                                each.toBuilder().setNamespace(rule.namespace()).build())
                : rule.status().workloads().stream().map(member -> member.peer(rule.namespace()));
        return Stream.concat(covered, left).sorted(Peers.ORDER).toList();
    }

    private static AutoStoppingRule.Builder standing(Rule rule, Instant now) {
        Status status = rule.status();
        AutoStoppingRule.Builder standing = AutoStoppingRule.newBuilder()
                .setNamespace(rule.namespace())
                .setName(rule.name())
                .setUid(rule.uid())
                .setMode(rule.spec().enforce() ? Mode.ENFORCE : Mode.DRY_RUN)
                .setReason(status.reason())
                .setMessage(status.message())
                .addAllConditions(
                        status.conditions().stream().map(Standings::condition).toList())
                .setSaved(savings(status.saved().at(now)))
                .setWouldHaveSaved(savings(status.wouldHaveSaved().at(now)));
        status.leftRunning()
                .forEach(each -> standing.addLeftRunningBuilder()
                        .setWorkload(each.workload())
                        .setReason(each.reason())
                        .setMessage(each.message()));
        if (status.since() instanceof Instant since) {
            standing.setSince(timestamp(since))
                    .setPhase(
                            switch (status.phase()) {
                                case AWAKE -> Phase.AWAKE;
                                case STOPPING -> Phase.STOPPING;
                                case ASLEEP -> Phase.ASLEEP;
                                case WAKING -> Phase.WAKING;
                            });
        }
        if (rule.keepAwakeUntil() instanceof Instant until && until.isAfter(now)) {
            standing.setKeepAwakeUntil(timestamp(until));
        }
        if (rule.spec().timed()) {
            standing.setIdleAfter(Times.proto(rule.spec().idleAfter()));
        }
        if (!rule.spec().schedule().windows().isEmpty()) {
            standing.setSchedule(schedule(rule.spec().schedule().at(now)));
        }
        if (status.deletion() instanceof Deletion deletion && deletion.deleteAt() instanceof Instant at) {
            standing.setDeleteAt(timestamp(Times.later(now, at)));
        }
        return standing;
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

    private static Condition condition(dev.ebb.controller.kube.Condition condition) {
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

    private static Savings savings(Saved saved) {
        boolean sleeping = saved.asOf() != null;
        long millis = Math.clamp(Math.round(saved.hours() * 3.6e6), 0, Durations.MAX.toMillis());
        return Savings.newBuilder()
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
