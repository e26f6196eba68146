package dev.ebb.operator.admin;

import dev.ebb.api.rule.Rule;
import dev.ebb.api.rule.RuleName;
import dev.ebb.api.rule.RuleSpec;
import dev.ebb.kube.ApiEndpoint;
import dev.ebb.kube.ApiException;
import dev.ebb.kube.ApiTransport;
import dev.ebb.kube.Kind;
import dev.ebb.kube.KubeClients;
import dev.ebb.kube.json.Tree;
import dev.ebb.kube.meta.LabelSelector;
import dev.ebb.kube.meta.Owner;
import dev.ebb.v1.Peer;
import dev.ebb.wire.Failure;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Makes and steers rules through the Kubernetes API alone, so with the permissions of whoever's client it has. Whatever
 * is refused throws a {@link Failure} with the reason.
 */
public final class RuleAdmin {
    private static final Duration TIMEOUT = Duration.ofSeconds(15);

    private final ApiTransport api;

    public RuleAdmin(ApiEndpoint client) {
        api = new ApiTransport(client, TIMEOUT);
    }

    /**
     * Which rules a command is for.
     *
     * @param namespace empty for all
     * @param labels must match a rule's own, on top of its namespace's
     * @param policy empty for any or none
     */
    public record Query(String namespace, @Nullable LabelSelector labels, String policy) {}

    public List<Rule> find(Query query) {
        try {
            Map<String, Tree> namespaces = new HashMap<>();
            if (query.labels != null) {
                String path = Kind.NAMESPACE.path("", query.namespace);
                (query.namespace.isEmpty() ? api.listMetadata(path) : List.of(api.get(path)))
                        .forEach(each -> namespaces.put(each.text("metadata", "name"), each));
            }
            return api.get(Rule.path(query.namespace, ""))
                    .each("items")
                    .filter(each -> query.labels == null
                            || query.labels.matches(
                                    each.over(namespaces.getOrDefault(each.text("metadata", "namespace"), Tree.ABSENT))
                                            .labels("metadata", "labels")))
                    .map(Rule::read)
                    .filter(rule -> query.policy.isEmpty()
                            || (rule.policy() instanceof Owner policy
                                    && policy.name().equals(query.policy)))
                    .toList();
        } catch (IOException e) {
            throw new Failure("can't list the rules: " + KubeClients.cause(e), e);
        }
    }

    /** False also if the user may not see it. */
    public boolean exists(RuleName rule) {
        try {
            return api.get(rule.path()).exists();
        } catch (IOException e) {
            if (e instanceof ApiException refusal && refusal.isFinal()) {
                return false;
            }
            throw failure("read", rule, e);
        }
    }

    /** Asks for a sleep that skips the idle timer, and a keep-awake. That ends once the rule is asleep. */
    public RuleRequest sleep(RuleName rule) {
        return request(rule, RuleRequest.Goal.SLEEP);
    }

    public RuleRequest wake(RuleName rule) {
        return request(rule, RuleRequest.Goal.WAKE);
    }

    private RuleRequest request(RuleName rule, RuleRequest.Goal goal) {
        String value = goal.verb + " " + UUID.randomUUID();
        return new RuleRequest(api, rule, goal, value, annotate(rule, Map.of(Rule.REQUEST, value)));
    }

    /** What a keep-awake came to. {@code heeded} is false if no controller has ever acted on the rule. */
    public record Kept(Instant until, boolean heeded) {}

    /** Replaces any earlier keep-awake. The time counts from now, by this machine's clock. */
    public Kept keepAwake(RuleName rule, Duration time) {
        Instant until = Instant.now().plus(time).plusNanos(999_999_999).truncatedTo(ChronoUnit.SECONDS);
        Tree changed = annotate(rule, Map.of(Rule.KEEP_AWAKE_UNTIL, until.toString()));
        return new Kept(until, !changed.text("status", "phase").isEmpty());
    }

    public void endKeepAwake(RuleName rule) {
        Map<String, @Nullable String> annotations = new HashMap<>();
        annotations.put(Rule.KEEP_AWAKE_UNTIL, null);
        var _ = annotate(rule, annotations);
    }

    private Tree annotate(RuleName rule, Map<String, ? extends @Nullable String> annotations) {
        return patch(rule, Map.of("metadata", Map.of("annotations", annotations)));
    }

    /** Sets these fields, and leaves the others. */
    public void changeSpec(RuleName rule, Map<String, String> fields) {
        var _ = patch(rule, Map.of("spec", fields));
    }

    private Tree patch(RuleName rule, Map<String, ?> changes) {
        try {
            return api.patch(rule.path(), changes);
        } catch (IOException e) {
            throw failure("change", rule, e);
        }
    }

    /** Makes a rule in DryRun mode, for workloads of its own namespace. It never replaces one. */
    public void create(RuleName rule, List<Peer> workloads, Duration idleAfter, boolean ignoresClockwork) {
        try {
            var _ = api.post(
                    Rule.path(rule.namespace(), ""),
                    RuleSpec.dryRun(workloads, idleAfter, ignoresClockwork).manifest(rule));
        } catch (IOException e) {
            throw failure("create", rule, e);
        }
    }

    static Failure failure(String verb, RuleName rule, IOException cause) {
        String text = KubeClients.cause(cause);
        String cure = "";
        if (cause instanceof ApiException refusal && refusal.isForbidden()) {
            cure = "; the role edit in " + rule.namespace() + " allows it";
        } else if (cause instanceof ApiException refusal && refusal.isNotFound()) {
            // The API server names what it lacks, unless that is the whole kind.
            cure = text.endsWith("\" not found")
                    ? "; ebb rules lists the rules"
                    : "; the cluster does not know AutoStoppingRules, so install Ebb";
        }
        return new Failure("can't " + verb + " the rule " + rule + ": " + text + cure, cause);
    }
}
