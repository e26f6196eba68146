package dev.ebb.cluster;

import static dev.ebb.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

/** A workload and its WorkloadScaler, which has the same name. {@code target} is the rest of its {@code targetRef}. */
record Scaled(Cluster cluster, String namespace, String name, String target) {
    static final String LARGE = "resources: {requests: {cpu: 200m, memory: 128Mi}, limits: {memory: 256Mi}}";

    /** A policy that leaves {@link #LARGE} one way to go, which is to {@link #SMALL}. */
    static final String SHRINK = "cpu: {requests: {max: 50m, min: 50m}}, memory: {requests: {min: 64Mi}}";

    static final String SMALL =
            "{\"limits\":{\"memory\":\"128Mi\"},\"requests\":{\"cpu\":\"50m\",\"memory\":\"64Mi\"}}";

    static Scaled deployment(Cluster cluster, String namespace, String name) {
        return new Scaled(cluster, namespace, name, "apiVersion: apps/v1, kind: Deployment");
    }

    Scaled scale(String mode, String policy) {
        cluster.apply(namespace, """
                apiVersion: ebb.dev/v1alpha1
                kind: WorkloadScaler
                metadata: {name: %1$s}
                spec:
                  targetRef: {name: %1$s, %2$s}
                  optimize: [resource]
                  interval: 1m
                  resources:
                    updatePolicy: {updateMode: %3$s}
                    resourcePolicy: {containerPolicies: [{name: "*", %4$s}]}
                """.formatted(name, target, mode, policy));
        return this;
    }

    String status(String path) {
        return cluster.field(namespace, "workloadscaler/" + name, ".status" + path);
    }

    void await(String reason) {
        eventually(() -> assertThat(status(".reason")).as(() -> status("")).isEqualTo(reason));
    }

    /** That takes a minute of history. */
    Scaled awaitRecommended() {
        cluster.kubectl(namespace, "wait", "workloadscaler/" + name, "--for=condition=Recommended", "--timeout=150s");
        return this;
    }

    /** The sizes in the template of the workload, wherever its kind keeps that. */
    String template(String resource) {
        return cluster.field(namespace, resource + "/" + name, ".spec..containers[0].resources");
    }

    String pod(String path) {
        return cluster.podField(namespace, name, path);
    }

    String containerId() {
        return pod(".status.containerStatuses[0].containerID");
    }

    /** Waits until the kubelet reports {@link #SMALL} to be in force. */
    void awaitShrunk() {
        eventually(() -> assertThat(pod(".status.containerStatuses[0].resources"))
                .as(() -> status(""))
                .isEqualTo(SMALL));
    }
}
