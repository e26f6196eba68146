package dev.ebb.controller.rules;

import dev.ebb.controller.kube.Event;
import dev.ebb.controller.kube.ManagedFields;
import dev.ebb.controller.kube.Paths;
import dev.ebb.inventory.kube.Api;
import dev.ebb.inventory.kube.ApiClient;
import dev.ebb.inventory.kube.Refusal;
import dev.ebb.inventory.kube.Tree;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The changes that Ebb makes to rules and their workloads. Each fails if another writer got there first. */
record Writes(ApiClient api) {
    void perform(Rule rule, Step.Action action, Instant now) throws IOException {
        switch (action) {
            case Step.Scale(Workload workload, int replicas) ->
                scale(rule.namespace(), workload.id(), workload.version(), replicas, now);
            case Step.Withdraw(Replica pod) -> withdraw(rule, pod);
            case Step.PauseScaler(String name, boolean paused) -> pause(rule.namespace(), name, paused);
            case Step.Unroute(String slice) ->
                api.patch(Paths.slices(rule.namespace(), slice) + Paths.AS_EBB, Map.of("endpoints", List.of()));
            case Step.EndKeepAwake _ ->
                api.patch(
                        rule.path() + Paths.AS_EBB,
                        Map.of(
                                "metadata",
                                Map.of(
                                        "resourceVersion",
                                        rule.version(),
                                        "annotations",
                                        Collections.singletonMap(Rule.KEEP_AWAKE_UNTIL, null))));
        }
    }

    void scale(String namespace, Member member, String version, int replicas, Instant now) throws IOException {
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
        } catch (Refusal e) {
            // The role edit lacks this right, and ebb restore must work with it.
            if (e.isForbidden()) {
                return version;
            }
            throw e;
        }
    }

    private Tree patch(String path, String version, String part, Map<String, Object> fields) throws IOException {
        return api.patch(path + Paths.AS_EBB, Map.of("metadata", Map.of("resourceVersion", version), part, fields));
    }

    /** It also lets go of the field that Ebb has set. */
    void note(Workload workload, StopNote note, String why) throws IOException {
        String path = workload.id().path(workload.peer().getNamespace());
        ManagedFields.release(
                api,
                path,
                entry -> entry.text("subresource").equals("scale")
                        || entry.at("fieldsV1", "f:spec", "f:suspend").exists());
        api.patch(path + Paths.AS_EBB, Map.of("metadata", Map.of("annotations", note.annotations(why))));
    }

    /** Has Kubernetes write a slice of its own again now. After a refusal it would wait for up to minutes. */
    void resync(String namespace, String slice, Instant now) throws IOException {
        api.patch(
                Paths.slices(namespace, slice) + Paths.AS_EBB,
                Map.of("metadata", Map.of("labels", Map.of("ebb.dev/resync", Long.toString(now.getEpochSecond())))));
    }

    // The chart's admission policy knows the rule by the start of the message.
    private void withdraw(Rule rule, Replica pod) throws IOException {
        Map<String, String> condition = Map.of(
                "type",
                "Ready",
                "status",
                "False",
                "reason",
                Replica.WITHDRAWN,
                "message",
                "the rule " + rule.name() + " is about to stop it, and its calls go to the waker");
        api.patchStrategically(
                Api.path(rule.namespace(), "pods", pod.name()) + "/status" + Paths.AS_EBB,
                Map.of("metadata", Map.of("uid", pod.uid()), "status", Map.of("conditions", List.of(condition))));
    }

    void pause(String namespace, String scaler, boolean paused) throws IOException {
        Map<String, @Nullable String> annotations =
                Collections.singletonMap(Holdings.Scaler.PAUSED, paused ? "true" : null);
        try {
            api.patch(
                    Paths.scalers(namespace, scaler) + Paths.AS_EBB,
                    Map.of("metadata", Map.of("annotations", annotations)));
        } catch (Refusal e) {
            if (!e.isNotFound()) {
                throw e;
            }
        }
    }

    Rule status(Rule rule, Status status) throws IOException {
        Map<String, Object> object = Map.of(
                "apiVersion",
                Rule.API_VERSION,
                "kind",
                Rule.KIND,
                "metadata",
                Map.of("name", rule.name(), "resourceVersion", rule.version()),
                "status",
                status.json());
        return Rule.read(api.put(rule.path() + "/status" + Paths.AS_EBB, object));
    }

    /** Adds or removes the finalizer. */
    Rule protect(Rule rule, boolean on) throws IOException {
        if (rule.finalizers().contains(Rule.FINALIZER) == on) {
            return rule;
        }
        List<String> finalizers = new ArrayList<>(rule.finalizers());
        if (!finalizers.remove(Rule.FINALIZER)) {
            finalizers.add(Rule.FINALIZER);
        }
        return Rule.read(api.patch(
                rule.path() + Paths.AS_EBB,
                Map.of("metadata", Map.of("resourceVersion", rule.version(), "finalizers", finalizers))));
    }

    void tell(Rule rule, Event event, Instant now) {
        event.post(api, rule.subject(), now);
    }
}
