package dev.ebb.api.policy;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import dev.ebb.api.UniqueItems;
import dev.ebb.api.rule.RuleStatus;
import dev.ebb.api.rule.Savings;
import dev.ebb.kube.meta.Condition;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** An AutoStoppingPolicy's status. */
public record PolicyStatus(
        @JsonSetter(nulls = Nulls.AS_EMPTY) Environments asleep,

        @JsonPropertyDescription("Also those that are stopping or waking.") @JsonSetter(nulls = Nulls.AS_EMPTY)
        Environments awake,

        @JsonPropertyDescription("Those that can't be stopped, or could not be given a rule.")
        @JsonSetter(nulls = Nulls.AS_EMPTY)
        Environments blocked,

        @JsonPropertyDescription("Of those that are awake, the ones that only DryRun keeps so.")
        @JsonSetter(nulls = Nulls.AS_EMPTY)
        Environments wouldBeAsleep,

        @JsonPropertyDescription("Those that it selects, and gives no rule.") @JsonSetter(nulls = Nulls.AS_EMPTY)
        Environments skipped,

        @JsonPropertyDescription("Why each is blocked or skipped, for the first 200.")
        List<Cause> causes,

        @JsonPropertyDescription("When the totals were last brought up to date, which is at each change.") @Nullable
        Instant asOf,

        @JsonPropertyDescription("What its rules' sleeps have added up to, also those of rules that have gone.")
        @JsonSetter(nulls = Nulls.AS_EMPTY)
        Total saved,

        @JsonPropertyDescription("The same for the sleeps that DryRun left out.") @JsonSetter(nulls = Nulls.AS_EMPTY)
        Total wouldHaveSaved,

        @JsonPropertyDescription("The part of both that is from rules that have gone.")
        @JsonSetter(nulls = Nulls.AS_EMPTY)
        Totals ofRemovedRules,

        long observedGeneration,
        @UniqueItems(keys = "type") List<Condition> conditions) {
    public static final int MAX_CAUSES = 200;

    public record Environments(
            long count,
            @JsonPropertyDescription("The first 2000.") List<String> namespaces) {
        public static Environments of(Collection<String> all) {
            return new Environments(
                    all.size(), all.stream().sorted().limit(2000).toList());
        }
    }

    public record Cause(String namespace, String reason, String message) {}

    public record Total(
            long sleeps,
            double hours,
            double cpuHours,
            double memoryGiBHours,

            @JsonPropertyDescription("What is free from asOf on.")
            double cpus,

            double memoryGiB) {
        public Total plus(Savings more) {
            boolean free = more.asOf() != null;
            return new Total(
                    sleeps + more.sleeps(),
                    Savings.round(hours + more.hours()),
                    Savings.round(cpuHours + more.cpuHours()),
                    Savings.round(memoryGiBHours + more.memoryGiBHours()),
                    Savings.round(cpus + (free ? more.cpus() : 0)),
                    Savings.round(memoryGiB + (free ? more.memoryGiB() : 0)));
        }
    }

    public record Totals(
            @JsonSetter(nulls = Nulls.AS_EMPTY) Total saved,
            @JsonSetter(nulls = Nulls.AS_EMPTY) Total wouldHaveSaved) {
        public Totals plus(RuleStatus rule, UnaryOperator<Savings> counted) {
            return new Totals(
                    saved.plus(counted.apply(rule.saved())), wouldHaveSaved.plus(counted.apply(rule.wouldHaveSaved())));
        }
    }
}
