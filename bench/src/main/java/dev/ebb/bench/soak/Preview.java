package dev.ebb.bench.soak;

import dev.ebb.api.rule.Phase;
import dev.ebb.api.rule.Rule;
import dev.ebb.bench.players.PodPlayer;
import dev.ebb.bench.players.WakerPlayer;
import dev.ebb.kube.ApiClient;
import dev.ebb.kube.ApiPaths;
import dev.ebb.kube.Kind;
import dev.ebb.kube.json.Tree;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A namespace with one workload, its rule and its scaler. Each method waits until Ebb has acted, and fails if it does not. */
record Preview(ApiClient api, String namespace, boolean inPlace) {
    private static final String APP = PodPlayer.APP;

    private interface Check {
        boolean holds() throws IOException;
    }

    void create() throws IOException {
        PodPlayer.addApplication(api, namespace);
    }

    /** Moves the scaler's bounds, so that the size which the pod has is outside them. */
    void bound(int millicores) throws IOException {
        api.apply(Kind.SCALER.path(namespace, APP), "soak", ApiServer.object("""
            {apiVersion: ebb.dev/v1alpha1, kind: WorkloadScaler, metadata: {name: %1$s},
             spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: %1$s}, interval: 30s,
               resources: {updatePolicy: {updateMode: %2$s},
                 resourcePolicy: {containerPolicies: [{name: '*', cpu: {requests: {min: %3$dm, max: %3$dm}}}]}}}}
            """.formatted(
                        APP, inPlace ? "InPlaceOrRecreate" : "Auto", millicores)));
    }

    void awaitSize(int millicores) throws IOException, InterruptedException {
        await(
                "its pod has " + millicores + "m",
                () -> pods().stream()
                        .flatMap(pod -> pod.each("spec", "containers"))
                        .anyMatch(each -> cpu(each).equals(millicores + "m")));
        boolean rolledOut = api.get(deployment())
                .each("spec", "template", "spec", "containers")
                .anyMatch(each -> cpu(each).equals(millicores + "m"));
        if (rolledOut == inPlace) {
            throw new IllegalStateException(namespace + " was not resized as its updateMode says");
        }
    }

    private static String cpu(Tree container) {
        return container.text("resources", "requests", "cpu");
    }

    void addRule() throws IOException {
        api.post(Kind.RULE.path(namespace, ""), ApiServer.object("""
            {apiVersion: ebb.dev/v1alpha1, kind: AutoStoppingRule, metadata: {name: %s},
             spec: {selector: {}, idleAfter: 30s, mode: Enforce}}
            """.formatted(APP)));
    }

    void awaitSleep() throws IOException, InterruptedException {
        await("it sleeps", () -> phase() == Phase.ASLEEP && replicas() == 0 && pods().isEmpty());
    }

    void wake(WakerPlayer wakers) throws IOException, InterruptedException {
        // A played waker forgets its caller when the controller links anew.
        await("it hears the call", () -> {
            try {
                wakers.call(namespace);
            } catch (IOException _) {
                return false;
            }
            return phase() != Phase.ASLEEP;
        });
        await("it wakes", () -> phase() == Phase.AWAKE && replicas() == 1);
    }

    /** Deletes the rule and the scaler. The replica must come back, and all that Ebb has made or noted must go. */
    void release() throws IOException, InterruptedException {
        api.delete(Kind.SCALER.path(namespace, APP));
        api.delete(Kind.RULE.path(namespace, APP));
        await("nothing of Ebb's is left", () -> replicas() == 1 && leftBehind().isEmpty());
    }

    private List<String> leftBehind() throws IOException {
        List<String> left = new ArrayList<>();
        for (String collection : List.of(
                Kind.RULE.path(namespace, ""),
                Kind.DEPLOYMENT.path(namespace, ""),
                Kind.SERVICE.path(namespace, ""),
                Kind.SLICE.path(namespace, ""),
                Kind.NETWORK_POLICY.path(namespace, ""),
                ApiPaths.core(namespace, "endpoints", ""),
                ApiPaths.of("policy/v1", namespace, "poddisruptionbudgets", ""),
                ApiPaths.of("autoscaling/v2", namespace, "horizontalpodautoscalers", ""))) {
            api.get(collection)
                    .each("items")
                    .map(item -> item.at("metadata"))
                    .filter(metadata -> !metadata.text("name").equals(APP)
                            || metadata.at("deletionTimestamp").exists()
                            || metadata.labels("annotations").keySet().stream().anyMatch(Preview::isEbbs)
                            || metadata.labels("labels").keySet().stream().anyMatch(Preview::isEbbs))
                    .forEach(metadata -> left.add(collection + "/" + metadata.text("name")));
        }
        return left;
    }

    /** Kubernetes takes the label that asks for a resync off its slice again, and the player does not. */
    private static boolean isEbbs(String key) {
        return key.startsWith("ebb.dev/") && !key.equals("ebb.dev/resync");
    }

    /** Does the namespace controller's part too. */
    void delete() throws IOException, InterruptedException {
        api.delete(deployment());
        await("its pod has gone", () -> pods().isEmpty());
        api.delete(Kind.SERVICE.path(namespace, APP));
        api.delete(Kind.SLICE.path(namespace, APP));
        api.delete(Kind.NAMESPACE.path("", namespace));
        api.put(Kind.NAMESPACE.path("", namespace) + "/finalize", Map.of("metadata", Map.of("name", namespace)));
    }

    private String deployment() {
        return Kind.DEPLOYMENT.path(namespace, APP);
    }

    private Phase phase() throws IOException {
        return Rule.read(api.get(Kind.RULE.path(namespace, APP))).status().phase();
    }

    private int replicas() throws IOException {
        return (int) api.get(deployment()).number("spec", "replicas");
    }

    private List<Tree> pods() throws IOException {
        return api.get(Kind.POD.path(namespace, "") + "?labelSelector=app%3D" + APP)
                .each("items")
                .toList();
    }

    private void await(String what, Check check) throws IOException, InterruptedException {
        Instant deadline = Instant.now().plus(Soak.TIMEOUT);
        while (!check.holds()) {
            if (Instant.now().isAfter(deadline)) {
                throw new IllegalStateException("%s: gave up waiting until %s%nrule: %s%nscaler: %s%nof Ebb's: %s"
                        .formatted(
                                namespace,
                                what,
                                api.find(Kind.RULE.path(namespace, APP)).at("status"),
                                api.find(Kind.SCALER.path(namespace, APP)).at("status"),
                                leftBehind()));
            }
            Thread.sleep(Duration.ofSeconds(1));
        }
    }
}
