package dev.ebb.operator.sizing.run;

import dev.ebb.api.scaler.AppliedChange;
import dev.ebb.api.scaler.Scaler;
import dev.ebb.api.scaler.ScalerRule;
import dev.ebb.api.scaler.ScalerRuleSpec;
import dev.ebb.api.scaler.ScalerStatus;
import dev.ebb.controller.usage.UsageProfile;
import dev.ebb.kube.ApiClient;
import dev.ebb.kube.ApiException;
import dev.ebb.kube.ApiPaths;
import dev.ebb.kube.Kind;
import dev.ebb.kube.KubeClients;
import dev.ebb.kube.json.KubeJson;
import dev.ebb.kube.json.Tree;
import dev.ebb.kube.meta.Event;
import dev.ebb.kube.meta.LabelSelector;
import dev.ebb.kube.meta.ManagedFields;
import dev.ebb.kube.meta.Reason;
import dev.ebb.operator.sizing.decide.ScalerContext;
import dev.ebb.operator.sizing.decide.ScalerPolicy;
import dev.ebb.operator.sizing.decide.ScalerStateMachine;
import dev.ebb.operator.snapshot.NamespaceReader;
import dev.ebb.operator.snapshot.NamespaceSnapshot;
import dev.ebb.operator.snapshot.PodView;
import dev.ebb.operator.snapshot.WorkloadView;
import dev.ebb.v1.Peer;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Carries out the steps of one namespace's scalers, for one round. It reads what they share once, and only if one is due. */
final class ScalerReconciler {
    /** The workloads and containers whose histories it went by, and when to reconcile again. */
    record Outcome(Set<Peer> workloads, Set<String> containers, Instant due, boolean followsPods) {}

    private final SizingEnvironment environment;
    private final ApiClient api;
    private final String namespace;
    private final List<Scaler> all;
    private final List<ScalerRule> rules;
    private final NamespaceReader reader;
    private final SizeWriter writer;

    ScalerReconciler(SizingEnvironment environment, String namespace, List<Scaler> all, List<ScalerRule> rules) {
        this.environment = environment;
        this.api = environment.api();
        this.namespace = namespace;
        this.all = all;
        this.rules = rules;
        reader = new NamespaceReader(api, namespace, environment.clock(), environment.workloadOfPod());
        writer = new SizeWriter(api, namespace);
    }

    Outcome reconcile(Scaler known) throws IOException {
        Tree object = api.get(known.path());
        Scaler scaler = Scaler.read(object);
        ScalerStatus before = KubeJson.read(object.at("status"), ScalerStatus.class);
        Instant now = environment.clock().instant().truncatedTo(ChronoUnit.MILLIS);
        WorkloadView target =
                reader.workload(scaler.target(), scaler.spec().targetRef().apiVersion());
        boolean wasRolledOut = target.exists()
                && before.applied() instanceof AppliedChange last
                && last.method() == AppliedChange.Method.Rollout;
        StatusWriter status = new StatusWriter(scaler, object);
        NamespaceSnapshot snapshot = reader.readForSizing();
        List<PodView> own = claimed(scaler, snapshot.pods());
        Set<Peer> workloads = new HashSet<>(Set.of(scaler.target()));
        own.stream().flatMap(pod -> Stream.ofNullable(pod.workload())).forEach(workloads::add);
        ScalerRule rule = scaler.skipsDefaults() || target.skipsScalerRules()
                ? null
                : ScalerRule.first(rules, scaler.target(), target.labels());
        Supplier<ScalerStateMachine> sizing =
                () -> new ScalerStateMachine(scaler.generation(), before, rule == null ? "" : rule.name(), now);

        Set<String> containers = new HashSet<>();
        ScalerStateMachine.Step step;
        if (refusal(scaler, target, own, rule) instanceof Reason refusal) {
            step = sizing.get().refuse(refusal);
        } else {
            Function<String, UsageProfile> profiles = container -> {
                containers.add(container);
                return environment.profiles().apply(workloads, container);
            };
            String templateWriter =
                    wasRolledOut ? ManagedFields.lastWriter(api, target.path(), ManagedFields::hasTemplate) : "";
            ScalerContext context = new ScalerContext(
                    now,
                    target,
                    templateWriter,
                    own,
                    claimed(scaler, snapshot.ended()),
                    profiles,
                    snapshot,
                    environment.nodes().get(),
                    environment.leastHistory(),
                    environment.mayAct(),
                    "");
            step = carryOut(sizing, policy(scaler, rule), context, status);
        }
        status.write(step.status());
        Event.Subject subject = new Event.Subject(Kind.SCALER.title, namespace, scaler.name(), scaler.uid());
        step.events().forEach(event -> event.post(api, subject, now));
        if (environment.mayAct()
                && (wasRolledOut || step.actions().stream().anyMatch(ScalerStateMachine.Rollout.class::isInstance))) {
            ManagedFields.release(api, target.path(), ManagedFields::hasTemplate);
        }
        return new Outcome(workloads, containers, step.due(), step.followsPods());
    }

    /** Each write fails if another has come between. */
    private final class StatusWriter {
        private final Scaler scaler;

        private String version;

        StatusWriter(Scaler scaler, Tree object) {
            this.scaler = scaler;

            version = object.text("metadata", "resourceVersion");
        }

        void write(ScalerStatus status) throws IOException {
            Map<String, Object> object = Map.of(
                    "apiVersion",
                    ApiPaths.API_VERSION,
                    "kind",
                    Kind.SCALER.title,
                    "metadata",
                    Map.of("name", scaler.name(), "resourceVersion", version),
                    "status",
                    KubeJson.plain(status));
            version =
                    api.put(scaler.path() + "/status" + ApiPaths.AS_EBB, object).text("metadata", "resourceVersion");
        }
    }

    private static ScalerPolicy policy(Scaler scaler, @Nullable ScalerRule rule) {
        return ScalerPolicy.of(
                scaler.spec(),
                rule == null ? ScalerRuleSpec.Defaults.NONE : rule.spec().defaults());
    }

    private @Nullable Reason refusal(Scaler scaler, WorkloadView target, List<PodView> own, @Nullable ScalerRule rule) {
        String named = scaler.spec().targetRef().namespace();
        if (!named.isEmpty() && !named.equals(namespace)) {
            return new Reason("Invalid", "spec.targetRef.namespace must be the scaler's own");
        }
        if (scaler.podSelector() != null && Kind.ofWorkload(scaler.target()) != null) {
            return new Reason("Invalid", "spec.targetRef.podSelector is only for custom kinds");
        }
        try {
            var _ = policy(scaler, rule);
        } catch (IllegalArgumentException e) {
            return new Reason(
                    "Invalid", e.getMessage() + (rule == null ? "" : ", with the defaults of " + rule.name()));
        }
        // One that can't be read leaves its pods to go by.
        boolean readable = !target.id().resource().isEmpty();
        if (!target.exists() && (readable || own.isEmpty())) {
            String cure = readable ? "" : " that Ebb may read: see the chart's rbac.ownerKinds";
            return Reason.of("TargetNotFound", "this namespace has no %s%s", target.title(), cure);
        }
        if (!target.owner().isEmpty()) {
            return Reason.of("Controlled", "%s is controlled by %s: name that instead", target.title(), target.owner());
        }
        // Without its rule it would act without its guardrails.
        if (scaler.isManaged() && (rule == null || !rule.name().equals(scaler.rule()))) {
            return Reason.of(
                    "RuleGone", "the WorkloadScalerRule %s no longer selects %s", scaler.rule(), target.title());
        }
        return all.stream()
                .filter(other -> !other.uid().equals(scaler.uid()) && (!other.isManaged() || scaler.isManaged()))
                .filter(other -> (other.target().equals(scaler.target())
                                && (other.podSelector() == null || scaler.podSelector() == null))
                        || !claimed(other, own).isEmpty())
                .map(other -> Reason.of("Conflict", "the WorkloadScaler %s claims its pods too", other.name()))
                .findFirst()
                .orElse(null);
    }

    private ScalerStateMachine.Step carryOut(
            Supplier<ScalerStateMachine> sizing, ScalerPolicy policy, ScalerContext context, StatusWriter status)
            throws IOException {
        ScalerStateMachine.Step step = sizing.get().step(policy, context);
        if (step.startsChange()) {
            status.write(step.status());
        }
        for (ScalerStateMachine.Action action : step.actions()) {
            if (!environment.leading().getAsBoolean()) {
                throw new IOException("another replica has taken over");
            }
            try {
                perform(action, context.target());
            } catch (ApiException e) {
                if (!e.isFinal()) {
                    if (step.startsChange() && action instanceof ScalerStateMachine.Rollout) {
                        status.write(sizing.get()
                                .refused(policy, context, KubeClients.cause(e))
                                .status());
                    }
                    throw e;
                }
                if (!(action instanceof ScalerStateMachine.Resize resize)) {
                    return sizing.get().refused(policy, context, KubeClients.cause(e));
                }
                // A cluster with no such subresource says the same as for a pod that has just gone.
                if (!e.isNotFound() || api.find(writer.path(resize.pod())).exists()) {
                    return carryOut(sizing, policy, context.refused(KubeClients.cause(e)), status);
                }
            }
        }
        return step;
    }

    private void perform(ScalerStateMachine.Action action, WorkloadView target) throws IOException {
        // The next scaler must see what is left of a quota, and of a budget.
        Stream.of(NamespaceReader.LIMITS, NamespaceReader.BUDGETS, target.id().resource())
                .forEach(reader::changed);
        writer.perform(action, target);
    }

    /** The newest first, without those that are being deleted. */
    private static List<PodView> claimed(Scaler scaler, List<PodView> pods) {
        Peer target = scaler.target();
        return pods.stream()
                .filter(pod -> !pod.terminating())
                .filter(pod -> scaler.podSelector() instanceof LabelSelector selector
                        ? selector.matches(pod.labels())
                        : target.equals(pod.workload()))
                .sorted(Comparator.comparing(PodView::created).reversed())
                .toList();
    }
}
