package dev.ebb.controller.steering;

import dev.ebb.controller.rules.Rule;
import dev.ebb.inventory.kube.Api;
import dev.ebb.inventory.kube.Kube;
import dev.ebb.inventory.kube.Refusal;
import dev.ebb.inventory.kube.Tree;
import dev.ebb.v1.Peer;
import dev.ebb.wire.Durations;
import dev.ebb.wire.Failure;
import io.fabric8.kubernetes.client.KubernetesClient;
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
public final class Steering {
    private static final Duration PATIENCE = Duration.ofSeconds(15);

    private final Api api;

    public Steering(KubernetesClient client) {
        api = new Api(client, PATIENCE);
    }

    /** Asks for a sleep that skips the idle timer, and a keep-awake. That ends once the rule is asleep. */
    public Request sleep(RuleName rule) {
        return request(rule, Request.Goal.SLEEP);
    }

    public Request wake(RuleName rule) {
        return request(rule, Request.Goal.WAKE);
    }

    private Request request(RuleName rule, Request.Goal goal) {
        String value = goal.verb + " " + UUID.randomUUID();
        return new Request(api, rule, goal, value, annotate(rule, Map.of(Rule.REQUEST, value)));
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
        try {
            return api.patch(rule.path(), Map.of("metadata", Map.of("annotations", annotations)));
        } catch (IOException e) {
            throw failure("change", rule, e);
        }
    }

    /** Makes a rule in DryRun mode, for workloads of its own namespace. It never replaces one. */
    public void create(RuleName rule, List<Peer> workloads, Duration idleAfter) {
        List<Map<String, String>> members = workloads.stream()
                .map(each -> Map.of("group", each.getGroup(), "kind", each.getKind(), "name", each.getName()))
                .toList();
        try {
            var _ = api.post(
                    Rule.path(rule.namespace(), ""),
                    Map.of(
                            "apiVersion",
                            Rule.API_VERSION,
                            "kind",
                            Rule.KIND,
                            "metadata",
                            Map.of("name", rule.name()),
                            "spec",
                            Map.of("workloads", members, "idleAfter", Durations.text(idleAfter), "mode", "DryRun")));
        } catch (IOException e) {
            throw failure("create", rule, e);
        }
    }

    static Failure failure(String verb, RuleName rule, IOException cause) {
        String text = Kube.cause(cause);
        String cure = "";
        if (cause instanceof Refusal refusal && refusal.isForbidden()) {
            cure = "; the role edit in " + rule.namespace() + " allows it";
        } else if (cause instanceof Refusal refusal && refusal.isNotFound()) {
            // The API server names what it lacks, unless that is the whole kind.
            cure = text.endsWith("\" not found")
                    ? "; ebb rules lists the rules"
                    : "; the cluster does not know AutoStoppingRules, so install Ebb";
        }
        return new Failure("can't " + verb + " the rule " + rule + ": " + text + cure, cause);
    }
}
