package dev.ebb.cluster;

import static dev.ebb.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.harness.Run;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.List;

/** A namespace with a rule named {@code app}, as a user would handle it with kubectl. */
record Sleeper(Cluster cluster, String namespace) {
    static final String RULE = "autostoppingrule.ebb.dev/app";

    /**
     * Serves port 8080, notes each call to {@code /cgi-bin/note} in a file that outlives the pod, and exits the moment
     * that it gets SIGTERM.
     */
    private static final String SERVER = """
            cd /tmp; mkdir cgi-bin; echo hello >index.html
            printf '#!/bin/sh\\necho "$QUERY_STRING $(head -c "${CONTENT_LENGTH:-0}")" >>/notes/all; echo; echo noted\\n' >cgi-bin/note
            chmod +x cgi-bin/note; httpd -p 8080; trap exit TERM;""";

    /** {@code beside} runs in the same container. */
    App server(String name, String beside) {
        return new App(name, "node2", SERVER + " (" + beside + ") & wait")
                .pod("volumes: [{name: notes, hostPath: {path: /var/lib/notes/%s, type: DirectoryOrCreate}}]"
                        .formatted(namespace))
                .container("""
                        volumeMounts: [{name: notes, mountPath: /notes}]
                        readinessProbe: {httpGet: {port: 8080}, periodSeconds: 1, timeoutSeconds: 20}
                        resources: {requests: {cpu: 1m, memory: 8Mi}}
                        """);
    }

    /** One workload, web, behind a NodePort. */
    String web(int replicas) {
        return server("web", App.WAIT)
                .service("type: NodePort")
                .as("Deployment", "spec: {replicas: %d}".formatted(replicas));
    }

    static String rule(String name, String spec) {
        return "{apiVersion: ebb.dev/v1alpha1, kind: AutoStoppingRule, metadata: {name: %s}, spec: {%s}}"
                .formatted(name, spec);
    }

    /** Applies the manifests and, once their pods are ready, a rule for all of them that only a request sets off. */
    Sleeper deploy(String... manifests) {
        return deployWith("idleAfter: 1h", manifests);
    }

    Sleeper deployWith(String spec, String... manifests) {
        cluster.apply(namespace, manifests);
        kubectl("get", "deployments,statefulsets", "-o", "name")
                .lines()
                .forEach(each -> kubectl("rollout", "status", each, "--timeout=120s"));
        cluster.apply(namespace, rule("app", "selector: {}, mode: Enforce, " + spec));
        return this;
    }

    String kubectl(String... arguments) {
        return cluster.kubectl(namespace, arguments);
    }

    String status(String path) {
        return cluster.field(namespace, RULE, ".status" + path);
    }

    void await(String path, String value) {
        Run wait = Run.of(
                cluster.lab()
                        .on(
                                "outside",
                                "kubectl",
                                "-n",
                                namespace,
                                "wait",
                                RULE,
                                "--timeout=120s",
                                "--for=jsonpath={.status%s}=%s".formatted(path, value)),
                "");
        if (wait.status() != 0) {
            throw new AssertionError("%s is not %s:%n%s%s%s"
                    .formatted(
                            path,
                            value,
                            kubectl("get", RULE, "-o", "yaml"),
                            kubectl("get", "pods,endpointslices"),
                            kubectl("events", "--for", RULE)));
        }
    }

    void await(String phase) {
        await(".phase", phase);
    }

    void ask(String verb) {
        kubectl("annotate", "--overwrite", RULE, "ebb.dev/request=" + verb + " " + System.nanoTime());
    }

    Sleeper sleep() {
        ask("sleep");
        await("Asleep");
        return this;
    }

    void edit(String spec) {
        kubectl("patch", RULE, "--type=merge", "-p", "spec: {%s}".formatted(spec));
    }

    /** Opens a window now, for an hour. */
    void openWindow(boolean force) {
        ZonedDateTime now = ZonedDateTime.now(ZoneOffset.UTC);
        edit("schedules: [{sleep: '%tM %<tH * * *', wake: '%tM %<tH * * *', timeZone: UTC, force: %b}]"
                .formatted(now.minusMinutes(1), now.plusHours(1), force));
    }

    String events() {
        return kubectl("events", "--for", RULE);
    }

    void remove() {
        cluster.lab().kubectl("delete", "namespace", namespace, "--wait=false");
    }

    /** Such as {@code api=2 web=3}. */
    String replicas() {
        String path = "jsonpath={range .items[*]}{.metadata.name}={.spec.replicas} {end}";
        return kubectl("get", "deployments,statefulsets", "-l", "app.kubernetes.io/name!=ebb-waker", "-o", path)
                .strip();
    }

    /** Waits until it is awake with these replicas, and nothing of Ebb's is in a call's way. */
    void awaitRestored(String replicas) {
        await("Awake");
        assertThat(replicas()).isEqualTo(replicas);
        eventually(() -> assertThat(slices()).isEmpty());
    }

    String slices() {
        return kubectl("get", "endpointslices", "-l", "endpointslice.kubernetes.io/managed-by=ebb.dev", "-o", "name");
    }

    String nodePort() {
        return Cluster.NODE1 + ":" + cluster.field(namespace, "service/web", ".spec.ports[0].nodePort");
    }

    /** One try, from outside the cluster, that must succeed. */
    String curl(String arguments) {
        return cluster.onHost("outside", "curl -fsS -m 100 " + arguments);
    }

    static String viaIngress(String host, String path) {
        return "-H 'Host: %s' '%s%s'".formatted(host, Shared.INGRESS, path);
    }

    List<String> notes() {
        return cluster.onHost("node2", "cat /var/lib/notes/" + namespace + "/all")
                .lines()
                .toList();
    }
}
