package dev.ebb.controller.rules;

import dev.ebb.controller.kube.Event;
import dev.ebb.controller.kube.Paths;
import dev.ebb.inventory.kube.Api;
import dev.ebb.inventory.kube.Refusal;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The changes that Ebb makes to rules and their workloads. Each fails if another writer got there first. */
record Writes(Api api) {
    void perform(String namespace, Step.Action action) throws IOException {
        switch (action) {
            case Step.Scale(Workload workload, int replicas) ->
                scale(namespace, workload.id(), workload.version(), replicas);
            case Step.Withdraw(Replica pod) -> withdraw(namespace, pod);
            case Step.PauseScaler(String name, boolean paused) -> pause(namespace, name, paused);
        }
    }

    void scale(String namespace, Member member, String version, int replicas) throws IOException {
        Map<String, Object> spec = member.isCronJob() ? Map.of("suspend", replicas == 0) : Map.of("replicas", replicas);
        api.patch(
                member.path(namespace) + (member.isCronJob() ? "" : "/scale") + Paths.AS_EBB,
                Map.of("metadata", Map.of("resourceVersion", version), "spec", spec));
    }

    private void withdraw(String namespace, Replica pod) throws IOException {
        Map<String, String> condition = Map.of(
                "type", "Ready",
                "status", "False",
                "reason", Replica.WITHDRAWN,
                "message", "it is about to be stopped, and its calls go to the waker");
        api.patchStrategically(
                Api.path(namespace, "pods", pod.name()) + "/status" + Paths.AS_EBB,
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
