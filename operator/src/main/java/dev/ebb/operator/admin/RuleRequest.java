package dev.ebb.operator.admin;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.ebb.api.rule.Rule;
import dev.ebb.api.rule.RuleName;
import dev.ebb.common.Durations;
import dev.ebb.kube.ApiException;
import dev.ebb.kube.ApiTransport;
import dev.ebb.kube.KubeClients;
import dev.ebb.kube.json.Tree;
import dev.ebb.wire.Failure;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A sleep or a wake that has been asked for, and can be followed in the rule's status. */
public final class RuleRequest {
    /** Why a rule may have no status, with the cure. */
    public static final String UNHEEDED =
            "a controller acts on rules only if Ebb is installed with the chart's rbac.actOnWorkloads=true";

    /** Long enough for another replica to take over. */
    private static final Duration ANSWER_LIMIT = Duration.ofSeconds(30);

    private static final Duration POLL_EVERY = Duration.ofMillis(250);

    enum Goal {
        SLEEP("sleep", "Stopping", "Asleep"),
        WAKE("wake", "Waking", "Awake");

        final String verb;
        private final String passing;
        private final String reached;

        Goal(String verb, String passing, String reached) {
            this.verb = verb;
            this.passing = passing;
            this.reached = reached;
        }
    }

    private final ApiTransport api;
    private final RuleName rule;
    private final Goal goal;
    private final String value;
    private Tree latest;
    private boolean answered;

    /** Why {@link #latest} is old, if it is. */
    private @Nullable IOException outage;

    RuleRequest(ApiTransport api, RuleName rule, Goal goal, String value, Tree written) {
        this.api = api;
        this.rule = rule;
        this.goal = goal;
        this.value = value;
        latest = written;
    }

    /** False if no controller has ever acted on the rule. */
    public boolean isHeeded() {
        return !phase().isEmpty();
    }

    /** Waits until a controller has taken it on. Throws a {@link Failure} if it is refused, or none answers. */
    public void awaitAnswer(Duration limit) {
        long start = System.nanoTime();
        long dueSince = start;
        while (!isAnswered()) {
            if (isDeferred()) {
                dueSince = System.nanoTime();
            }
            if (!latest.text("metadata", "annotations", Rule.REQUEST).equals(value)) {
                throw new Failure("before a controller answered, something replaced or removed the annotation "
                        + Rule.REQUEST + " of " + rule);
            }
            if (hasPassed(dueSince, ANSWER_LIMIT)) {
                giveUp(ANSWER_LIMIT);
            } else if (!poll(start, limit)) {
                giveUp(limit);
            }
        }
        requireOnCourse("did not " + goal.verb);
    }

    /** Also waits until the rule is asleep or awake, and tells of each step in a line. */
    public void awaitOutcome(Duration limit, Consumer<String> progress) {
        long start = System.nanoTime();
        awaitAnswer(limit);
        String told = "";
        while (!phase().equals(goal.reached)) {
            if (!told.equals(standing())) {
                told = standing();
                progress.accept(rule + " is " + told);
            }
            if (!poll(start, limit)) {
                requireNews();
                throw new Failure("after " + Durations.text(limit) + ", " + rule + " is still " + standing());
            }
            requireOnCourse("turned back");
        }
    }

    /** A controller leaves a sleep unanswered until a wake is over. */
    private boolean isDeferred() {
        return goal == Goal.SLEEP && phase().equals(Goal.WAKE.passing);
    }

    private static boolean hasPassed(long start, Duration time) {
        return System.nanoTime() - start >= time.toNanos();
    }

    private boolean isAnswered() {
        answered |= latest.text("status", "request").equals(value);
        return answered;
    }

    private void requireOnCourse(String otherwise) {
        if (!phase().equals(goal.passing) && !phase().equals(goal.reached)) {
            throw new Failure(rule + " " + otherwise + ", and is " + standing());
        }
    }

    private void requireNews() {
        if (outage != null) {
            throw RuleAdmin.failure("follow", rule, outage);
        }
    }

    /** Looks again shortly, unless the time is up. An API server that is away may come back. */
    private boolean poll(long start, Duration limit) {
        if (hasPassed(start, limit)) {
            return false;
        }
        Uninterruptibles.sleepUninterruptibly(POLL_EVERY);
        try {
            latest = api.get(rule.path());
            outage = null;
        } catch (IOException e) {
            outage = e;
            if (e instanceof ApiException refusal && (refusal.isForbidden() || refusal.isNotFound())) {
                requireNews();
            }
        }
        return true;
    }

    /** Returns only if an answer came at the last moment. A sleep must not be left to strike days later. */
    private void giveUp(Duration waited) {
        String fate = "the request stands";
        if (goal == Goal.SLEEP) {
            try {
                withdraw();
                fate = "the request is withdrawn";
            } catch (IOException e) {
                fate += ", as it could not be withdrawn (" + KubeClients.cause(e) + ")";
            }
        }
        if (!isAnswered()) {
            throw new Failure("no controller answered for " + rule + " in " + Durations.text(waited) + ", and " + fate
                    + ": " + whyUnanswered());
        }
    }

    private void withdraw() throws IOException {
        latest = api.get(rule.path());
        if (!isAnswered()
                && latest.text("metadata", "annotations", Rule.REQUEST).equals(value)) {
            Map<String, @Nullable String> annotations = new HashMap<>();
            annotations.put(Rule.REQUEST, null);
            String version = latest.text("metadata", "resourceVersion");
            var _ = api.patch(
                    rule.path(), Map.of("metadata", Map.of("resourceVersion", version, "annotations", annotations)));
        }
    }

    private String whyUnanswered() {
        if (outage != null) {
            return KubeClients.cause(outage);
        }
        if (isDeferred()) {
            return "a sleep waits for the end of a wake, and it is still " + standing();
        }
        return latest.each("status", "conditions")
                .filter(each ->
                        each.text("type").equals("Ready") && each.text("status").equals("False"))
                .map(each -> "the rule is refused" + why(each))
                .findAny()
                .orElse(isHeeded() ? "check that a controller is running; ebb restore needs none" : UNHEEDED);
    }

    private String phase() {
        return latest.text("status", "phase");
    }

    private String standing() {
        return phase().toLowerCase(Locale.ROOT) + why(latest.at("status"));
    }

    /** In one line: the rest of a message, such as YAML to apply, is left to {@code ebb rules}. */
    private static String why(Tree subject) {
        List<String> lines = subject.text("message").strip().lines().toList();
        return (subject.text("reason").isEmpty() ? "" : " (" + subject.text("reason") + ")")
                + (lines.isEmpty() ? "" : ": " + lines.getFirst())
                + (lines.size() > 1 ? " (ebb rules has the rest)" : "");
    }
}
