package dev.ebb.operator.sleep.decide;

import com.google.common.collect.Comparators;
import dev.ebb.api.rule.DisuseCount;
import dev.ebb.api.rule.Phase;
import dev.ebb.api.rule.Rule;
import dev.ebb.api.rule.RuleName;
import dev.ebb.api.rule.RuleStatus;
import dev.ebb.common.Durations;
import dev.ebb.common.Times;
import dev.ebb.controller.use.Coverage;
import dev.ebb.controller.use.Use;
import dev.ebb.kube.meta.Reason;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Counts toward a rule's {@code deleteAfter}, warns, and says when the namespace is due. Only time that something
 * vouches for is counted: the agents while it is awake, and a listening waker while it sleeps.
 */
public record AutoDelete(StepBuilder builder, RuleContext context, Duration limit, Scope scope) {
    static final String DELETABLE = "Deletable";
    public static final String LABEL = "ebb.dev/auto-delete";

    private static final Duration LONGEST_NOTICE = Duration.ofDays(1);
    private static final Duration SECOND = Duration.ofSeconds(1);

    /**
     * The rule's namespace.
     *
     * @param allowed whether this controller may delete any
     * @param uses of all its pods' workloads together with the rule's
     * @param others the coverage of those that no rule stops
     * @param own that of the rule's, with no allowance for one that is broken
     */
    public record Scope(
            boolean allowed, boolean system, boolean labelled, List<Use> uses, Coverage others, Coverage own) {}

    /** {@code passing} if no later step will know of it. */
    private record Restart(Instant at, String what, boolean passing) {}

    void step(@Nullable Reason refusal) {
        DisuseCount count = recorded();
        Restart use = latestUse(count);
        if (use.at.isAfter(count.since())
                && (use.passing
                        || !count.unused().isZero()
                        || use.at.isAfter(count.asOf().plus(every())))) {
            cancel(count, use.what);
            count = DisuseCount.from(builder.now, context.membership().revision());
        }
        Reason obstacle = refusal != null ? refusal : obstacle();
        if (obstacle != null || !builder.rule.settings().enforce()) {
            cancel(count, obstacle != null ? obstacle.message() : "the mode is DryRun");
            count = count.dueAfter(Duration.ZERO);
        }
        DisuseCount fresh = counted(count, use.at);
        if (obstacle != null) {
            builder.conditions.check(DELETABLE, obstacle);
        } else if (builder.rule.settings().enforce()) {
            fresh = warned(fresh);
        } else {
            builder.conditions.check(DELETABLE, dryRun(fresh));
        }
        Duration goal = fresh.due().isZero() ? limit : fresh.due();
        boolean reached = fresh.unused().compareTo(goal) >= 0;
        boolean worthWriting = !fresh.due().equals(count.due())
                || (reached && count.unused().compareTo(goal) < 0)
                || builder.phase != builder.rule.status().phase()
                || fresh.unused().minus(count.unused()).compareTo(every()) >= 0;
        builder.deletion = worthWriting ? fresh : count;
        builder.namespaceDue = reached && !fresh.due().isZero() && isVouchedForNow();
        builder.lookAt(builder.now.plus(every()));
    }

    private DisuseCount recorded() {
        return builder.deletion != null
                ? builder.deletion
                : DisuseCount.from(builder.now, context.membership().revision());
    }

    private Duration every() {
        return Comparators.max(SECOND, Comparators.min(Duration.ofMinutes(10), limit.dividedBy(10)));
    }

    private void cancel(DisuseCount count, String why) {
        if (!count.due().isZero()) {
            builder.conditions.tell(false, Reason.of("DeletionCancelled", "the namespace stays: %s", why));
        }
    }

    /** However late the warning comes, a whole notice follows it. */
    private DisuseCount warned(DisuseCount count) {
        Duration notice = Comparators.min(LONGEST_NOTICE, limit.dividedBy(4));
        if (count.unused().plus(notice).compareTo(limit) < 0) {
            cancel(count, "deleteAfter was raised");
            builder.conditions.set(
                    DELETABLE,
                    "True",
                    Reason.of("Counting", "the namespace goes after %s of disuse", Durations.text(limit)));
            return count.dueAfter(Duration.ZERO);
        }
        Duration due =
                Comparators.max(limit, count.due().isZero() ? count.unused().plus(notice) : count.due());
        DisuseCount warned = count.dueAfter(due.plusMillis(999).truncatedTo(ChronoUnit.SECONDS));
        if (!warned.due().equals(count.due())) {
            Reason warning = Reason.of(
                    "DeletionPending",
                    "the namespace %s has not been used for %s, and will be deleted with all that is in it, not before %s:"
                            + " any use cancels that, and so does ebb wake",
                    builder.rule.namespace(),
                    Durations.text(count.unused()),
                    String.valueOf(warned.deleteAt()));
            builder.conditions.tell(true, warning);
            builder.conditions.set(DELETABLE, "True", warning);
        }
        return warned;
    }

    private Reason dryRun(DisuseCount count) {
        return count.unused().compareTo(limit) < 0
                ? new Reason("DryRun", "the mode is DryRun, so the namespace is never deleted")
                : new Reason("WouldDelete", "without DryRun, the namespace would have been deleted by now");
    }

    private @Nullable Reason obstacle() {
        Rule rule = builder.rule;
        if (scope.system) {
            return Reason.of("SystemNamespace", "%s is never deleted", rule.namespace());
        }
        if (!scope.allowed) {
            return new Reason("NotAllowed", "Ebb may delete no namespace: set the chart's rbac.deleteNamespaces");
        }
        if (!scope.labelled) {
            return Reason.of("NotLabelled", "the namespace lacks the label %s=true", LABEL);
        }
        if (context.dependencies().foreignDependant() instanceof RuleName dependant) {
            return Reason.of("Dependant", "the rule %s depends on it", dependant);
        }
        return context.snapshot().rules().stream()
                .filter(other -> other.settings().deleteAfter() == null
                        || (rule.settings().enforce() && !other.settings().enforce()))
                .map(other ->
                        Reason.of("OtherRule", "the rule %s of this namespace enforces no deleteAfter", other.name()))
                .findFirst()
                .orElse(null);
    }

    private Restart latestUse(DisuseCount count) {
        Rule rule = builder.rule;
        Instant now = builder.now;
        if (!count.revision().equals(context.membership().revision())) {
            return new Restart(now, "there was a rollout", true);
        }
        if (rule.asks("wake") || rule.isTouched()) {
            return new Restart(now, rule.isTouched() ? rule.touch().what() : "it was asked to wake", true);
        }
        if (builder.phase == Phase.WAKING
                && rule.status().phase() != Phase.WAKING
                && !Set.of(AsleepStep.SCHEDULED, AsleepStep.PERIODIC).contains(builder.reason.word())) {
            return new Restart(now, builder.reason.message(), true);
        }
        if (rule.deleting() || rule.isKeptAwake(now)) {
            return new Restart(now, "it is kept awake", false);
        }
        return Stream.concat(new RuleUses(rule, context).all().stream(), scope.uses.stream())
                .map(use -> new Restart(Times.earlier(now, use.holdsUntil()), use.what(), false))
                .reduce(new Restart(Instant.EPOCH, "", false), (a, b) -> b.at.isAfter(a.at) ? b : a);
    }

    private Coverage own() {
        return context.coverage().and(scope.own);
    }

    private DisuseCount counted(DisuseCount count, Instant used) {
        if (!(vouchedFrom() instanceof Instant vouched)) {
            return count;
        }
        Instant from =
                Stream.of(count.asOf(), used, vouched, scope.others.from()).reduce(Instant.EPOCH, Times::later);
        Instant to = Times.earlier(builder.now, scope.others.to());
        return count.plus(from, isAsleep() ? to : Times.earlier(to, own().to()));
    }

    private boolean isAsleep() {
        return builder.rule.status().phase() == Phase.ASLEEP;
    }

    private boolean isVouchedForNow() {
        return vouchedFrom() != null && builder.phase == builder.rule.status().phase();
    }

    /** Since when any use would have been noticed; null if it would not be now. */
    private @Nullable Instant vouchedFrom() {
        RuleStatus status = builder.rule.status();
        if (scope.others.isInDoubt() || !(status.since() instanceof Instant since)) {
            return null;
        }
        if (isAsleep()) {
            return context.waker().listeningSince() instanceof Instant from ? Times.later(since, from) : null;
        }
        boolean observed = status.phase() == Phase.AWAKE
                && !own().isInDoubt()
                && context.membership().workloads().stream()
                        .anyMatch(each -> each.replicas() > 0 && !each.id().isCronJob());
        return observed ? Times.later(since, own().from()) : null;
    }
}
