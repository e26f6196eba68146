package dev.ebb.operator.sleep;

import dev.ebb.api.rule.Member;
import dev.ebb.api.rule.Rule;
import dev.ebb.api.rule.RuleStatus;
import dev.ebb.api.rule.StopAnnotations;
import dev.ebb.kube.ApiClient;
import dev.ebb.kube.ApiException;
import dev.ebb.kube.ApiPaths;
import dev.ebb.kube.Kind;
import dev.ebb.kube.json.KubeJson;
import dev.ebb.kube.json.Tree;
import dev.ebb.kube.meta.Event;
import dev.ebb.kube.meta.ManagedFields;
import dev.ebb.operator.sleep.decide.RuleStep;
import dev.ebb.operator.snapshot.NamespaceSnapshot;
import dev.ebb.operator.snapshot.PodView;
import dev.ebb.operator.snapshot.WorkloadView;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The changes that Ebb makes to rules and their workloads. Each fails if another writer got there first. */
public record RuleWriter(ApiClient api) {
    public void perform(Rule rule, RuleStep.Action action, Instant now) throws IOException {
        switch (action) {
            case RuleStep.Scale(WorkloadView workload, int replicas) ->
                scale(rule.namespace(), workload.id(), workload.version(), replicas, now);
            case RuleStep.CancelStop(WorkloadView workload) -> cancelStop(workload, now);
            case RuleStep.Withdraw(PodView pod) -> withdraw(rule, pod);
            case RuleStep.PauseScaler(String name, boolean paused) -> pause(rule.namespace(), name, paused);
            case RuleStep.Unroute(String slice) ->
                api.patch(Kind.SLICE.path(rule.namespace(), slice) + ApiPaths.AS_EBB, Map.of("endpoints", List.of()));
            case RuleStep.EndKeepAwake _ ->
                api.patch(
                        rule.path() + ApiPaths.AS_EBB,
                        Map.of(
                                "metadata",
                                Map.of(
                                        "resourceVersion",
                                        rule.version(),
                                        "annotations",
                                        Collections.singletonMap(Rule.KEEP_AWAKE_UNTIL, null))));
        }
    }

    public void scale(String namespace, Member member, String version, int replicas, Instant now) throws IOException {
        String path = member.path(namespace);
        if (member.isCronJob()) {
            patch(
                    path,
                    replicas == 0 ? version : skipMissedRuns(path, version, now),
                    "spec",
                    Map.of("suspend", replicas == 0));
        } else {
            patch(path + "/scale", version, "spec", Map.of("replicas", replicas));
        }
    }

    /** Kubernetes would start the latest run since a CronJob's last, as soon as it is resumed. Returns its new version. */
    private String skipMissedRuns(String path, String version, Instant now) throws IOException {
        try {
            return patch(
                            path + "/status",
                            version,
                            "status",
                            Map.of(
                                    "lastScheduleTime",
                                    now.truncatedTo(ChronoUnit.SECONDS).toString()))
                    .text("metadata", "resourceVersion");
        } catch (ApiException e) {
            // The role edit lacks this right, and ebb restore must work with it.
            if (e.isForbidden()) {
                return version;
            }
            throw e;
        }
    }

    private Tree patch(String path, String version, String part, Map<String, Object> fields) throws IOException {
        return api.patch(path + ApiPaths.AS_EBB, Map.of("metadata", Map.of("resourceVersion", version), part, fields));
    }

    /** Its note is all that Ebb may write on a workload without effect, and is removed again from one that runs. */
    private void cancelStop(WorkloadView workload, Instant now) throws IOException {
        Map<String, @Nullable String> note =
                new StopAnnotations(workload.replicas(), "").annotations("no: its stop was called off at " + now);
        try {
            api.patch(
                    workload.path() + ApiPaths.AS_EBB,
                    Map.of("metadata", Map.of("resourceVersion", workload.version(), "annotations", note)));
        } catch (ApiException e) {
            // A wake must not need more than the right to scale.
            if (!e.isFinal()) {
                throw e;
            }
        }
    }

    /** It also lets go of the field that Ebb has set. */
    public void note(WorkloadView workload, StopAnnotations note, String why) throws IOException {
        String path = workload.path();
        ManagedFields.release(
                api,
                path,
                entry -> entry.text("subresource").equals("scale")
                        || entry.at("fieldsV1", "f:spec", "f:suspend").exists());
        api.patch(path + ApiPaths.AS_EBB, Map.of("metadata", Map.of("annotations", note.annotations(why))));
    }

    /** Has Kubernetes write a slice of its own again now. After a refusal it would wait for up to minutes. */
    public void resync(String namespace, String slice, Instant now) throws IOException {
        api.patch(
                Kind.SLICE.path(namespace, slice) + ApiPaths.AS_EBB,
                Map.of("metadata", Map.of("labels", Map.of("ebb.dev/resync", Long.toString(now.getEpochSecond())))));
    }

    // The chart's admission policy knows the rule by the start of the message. AWS keeps a target while its containers
    // are ready.
    private void withdraw(Rule rule, PodView pod) throws IOException {
        String message = "the rule " + rule.name() + " is about to stop it, and its calls go to the waker";
        List<Map<String, String>> conditions = Stream.of("Ready", "ContainersReady")
                .map(type -> Map.of("type", type, "status", "False", "reason", PodView.WITHDRAWN, "message", message))
                .toList();
        api.patchStrategically(
                ApiPaths.core(rule.namespace(), "pods", pod.name()) + "/status" + ApiPaths.AS_EBB,
                Map.of("metadata", Map.of("uid", pod.uid()), "status", Map.of("conditions", conditions)));
    }

    public void pause(String namespace, String scaler, boolean paused) throws IOException {
        Map<String, @Nullable String> annotations =
                Collections.singletonMap(NamespaceSnapshot.ScaledObject.PAUSED, paused ? "true" : null);
        try {
            api.patch(
                    ApiPaths.scalers(namespace, scaler) + ApiPaths.AS_EBB,
                    Map.of("metadata", Map.of("annotations", annotations)));
        } catch (ApiException e) {
            if (!e.isNotFound()) {
                throw e;
            }
        }
    }

    public Rule status(Rule rule, RuleStatus status) throws IOException {
        Map<String, Object> object = Map.of(
                "apiVersion",
                Rule.API_VERSION,
                "kind",
                Rule.KIND,
                "metadata",
                Map.of("name", rule.name(), "resourceVersion", rule.version()),
                "status",
                KubeJson.plain(status));
        return Rule.read(api.put(rule.path() + "/status" + ApiPaths.AS_EBB, object));
    }

    /** Adds or removes the finalizer. */
    public Rule protect(Rule rule, boolean on) throws IOException {
        if (rule.finalizers().contains(Rule.FINALIZER) == on) {
            return rule;
        }
        List<String> finalizers = new ArrayList<>(rule.finalizers());
        if (!finalizers.remove(Rule.FINALIZER)) {
            finalizers.add(Rule.FINALIZER);
        }
        return Rule.read(api.patch(
                rule.path() + ApiPaths.AS_EBB,
                Map.of("metadata", Map.of("resourceVersion", rule.version(), "finalizers", finalizers))));
    }

    public void tell(Rule rule, Event event, Instant now) {
        event.post(api, rule.subject(), now);
    }
}
