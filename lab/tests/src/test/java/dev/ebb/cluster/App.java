package dev.ebb.cluster;

import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** The manifest of a busybox workload. The methods that take YAML merge it into one part. */
final class App {
    /** Answers HTTP on port 8080, over both IP families. */
    static final String SERVE = "cd /tmp; echo hello >index.html; exec httpd -f -p 8080";

    /** Does nothing, so that a test can run commands in it. */
    static final String WAIT = "exec sleep 86400";

    private static final ObjectMapper YAML = new YAMLMapper();

    private final String name;
    private final ObjectNode template;
    private String service = "";

    App(String name, String node, String script) {
        this.name = name;
        template = merge(YAML.createObjectNode(), """
                metadata: {labels: {app: %s}}
                spec:
                  nodeSelector: {kubernetes.io/hostname: %s}
                  terminationGracePeriodSeconds: 1
                  automountServiceAccountToken: false
                  containers: [{name: main, image: "localhost/busybox:lab", command: [sh, -c]}]
                """.formatted(name, node));
        container().withArray("command").add(script);
    }

    App script(String script) {
        container().withArray("command").set(2, script);
        return this;
    }

    App metadata(String yaml) {
        merge(template.withObject("/metadata"), yaml);
        return this;
    }

    App pod(String yaml) {
        merge(template.withObject("/spec"), yaml);
        return this;
    }

    App container(String yaml) {
        merge(container(), yaml);
        return this;
    }

    /** Adds a container like the first, with another script. */
    App sidecar(String script) {
        ObjectNode copy = container().deepCopy().put("name", "side");
        copy.putArray("command").add("sh").add("-c").add(script);
        template.withArray("/spec/containers").add(copy);
        return this;
    }

    /** Adds a dual-stack Service of the same name, whose port 80 leads to 8080. */
    App service(String yaml) {
        ObjectNode object = object("v1", "Service");
        merge(object.withObject("/spec"), "{ipFamilyPolicy: RequireDualStack, selector: {app: %s}}".formatted(name));
        merge(object.withObject("/spec"), yaml);
        if (!object.path("spec").has("ports")) {
            merge(object.withObject("/spec"), "ports: [{port: 80, targetPort: 8080}]");
        }
        service = document(object);
        return this;
    }

    App service() {
        return service("{}");
    }

    String deployment() {
        return as("Deployment", "{}");
    }

    /** A workload of the apps group. */
    String as(String kind, String yaml) {
        ObjectNode object =
                merge(object("apps/v1", kind), "spec: {selector: {matchLabels: {app: %s}}}".formatted(name));
        object.withObject("/spec").set("template", template);
        return document(merge(object, yaml)) + service;
    }

    /** A CronJob that runs only when a test makes a Job from it. */
    String cronJob() {
        pod("restartPolicy: Never");
        ObjectNode object = merge(object("batch/v1", "CronJob"), "spec: {schedule: '@daily', suspend: true}");
        object.withObject("/spec/jobTemplate/spec").set("template", template);
        return document(object);
    }

    String barePod() {
        ObjectNode object = object("v1", "Pod");
        object.withObject("/metadata").setAll(template.withObject("/metadata"));
        return document(object.set("spec", template.get("spec"))) + service;
    }

    private ObjectNode container() {
        return template.withObject("/spec/containers/0");
    }

    private ObjectNode object(String version, String kind) {
        return merge(
                YAML.createObjectNode(),
                "{apiVersion: %s, kind: %s, metadata: {name: %s}}".formatted(version, kind, name));
    }

    private static String document(ObjectNode object) {
        return "\n---\n" + object + "\n";
    }

    private static ObjectNode merge(ObjectNode into, String yaml) {
        return YAML.readerForUpdating(into).readValue(yaml);
    }
}
