package dev.ebb.inventory.read;

import dev.ebb.inventory.Pod;
import dev.ebb.inventory.Service;
import dev.ebb.kube.json.Tree;
import dev.ebb.v1.Protocol;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Recognises metrics collectors, and the ports that they scrape. */
final class MetricsCollectors {
    private static final Pattern COLLECTOR_IMAGE = image("prometheus|prometheus-collector(/images)?|vmagent"
            + "|victoria-metrics|alloy|grafana-agent|grafana/agent|(datadog|datadoghq|datadoghq.com)/agent|telegraf"
            + "|opentelemetry-collector(-[a-z0-9]+)?|(aws|splunk)-otel-collector|cloudwatch-agent|metricbeat"
            + "|elastic-agent|nri-prometheus|netdata");
    private static final Pattern COMPANION_IMAGE = image("[a-z-]*config(map)?-reload(er)?|thanos|kube-rbac-proxy"
            + "|oauth2?-proxy|istio[a-z-]*/proxyv2|linkerd/proxy");
    private static final Set<String> COLLECTOR_NAMES = Set.of(
            "prometheus",
            "prometheus-agent",
            "vmagent",
            "vmsingle",
            "alloy",
            "alloy-metrics",
            "grafana-agent",
            "opentelemetry-collector",
            "datadog-agent",
            "telegraf",
            "metricbeat",
            "nri-prometheus");
    private static final Pattern PORT_NAME = Pattern.compile("metrics|(^|-)prom(etheus)?($|-)|^linkerd-admin$");
    private static final Pattern PORT_ANNOTATION =
            Pattern.compile("(.+\\.)?prometheus\\.io/port|k8s\\.grafana\\.com/metrics\\.port(Number|Name)");
    private static final Pattern CHECK_ANNOTATION =
            Pattern.compile("ad\\.datadoghq\\.com/.+\\.(checks|instances)|co\\.elastic\\.metrics.*/hosts");
    private static final Pattern CHECK_PORT = Pattern.compile("(?:%%host%%|\\$\\{data\\.host}):(\\d+)");

    private MetricsCollectors() {}

    static Pattern image(String names) {
        return Pattern.compile("(.*/)?(" + names + ")([:@][^/]*)?");
    }

    /** An application with a collector as its sidecar is none: its own calls must not pass for scrapes. */
    static boolean isCollector(Tree pod, List<Tree> containers) {
        Tree labels = pod.at("metadata", "labels");
        if (Stream.of("app.kubernetes.io/name", "app.kubernetes.io/component", "app", "k8s-app")
                .anyMatch(label -> COLLECTOR_NAMES.contains(labels.text(label)))) {
            return true;
        }
        List<String> images = mainImages(containers);
        return !images.isEmpty() && images.stream().allMatch(COLLECTOR_IMAGE.asMatchPredicate());
    }

    /** Without those that only ever accompany another. */
    static List<String> mainImages(List<Tree> containers) {
        return containers.stream()
                .map(container -> container.text("image"))
                .filter(COMPANION_IMAGE.asMatchPredicate().negate())
                .toList();
    }

    static Set<Integer> scrapePorts(Tree pod, List<Pod.Port> declared) {
        return Stream.concat(
                        declared.stream()
                                .filter(port -> isMarked(pod, port.name()))
                                .map(Pod.Port::number),
                        annotated(pod).flatMap(port -> PodReader.numbers(port, declared)))
                .collect(Collectors.toUnmodifiableSet());
    }

    /** Collectors call a Service's pods directly, so the port in its annotation is theirs. */
    static List<Service.Port> scrapedThrough(Tree service, List<Service.Port> declared) {
        return Stream.concat(
                        declared.stream().filter(port -> isMarked(service, port.name())),
                        annotated(service)
                                .filter(Tree::isPort)
                                .map(port -> new Service.Port("", 0, Protocol.TCP, "", Integer.parseInt(port), 0)))
                .toList();
    }

    // With no port named, the usual Prometheus configuration scrapes every declared one.
    private static boolean isMarked(Tree object, String portName) {
        Tree annotations = object.at("metadata", "annotations");
        return PORT_NAME.matcher(portName).find()
                || (annotations.is("prometheus.io/scrape")
                        && !annotations.at("prometheus.io/port").exists());
    }

    private static Stream<String> annotated(Tree object) {
        return object.children("metadata", "annotations").entrySet().stream()
                .flatMap(annotation ->
                        annotated(annotation.getKey(), annotation.getValue().text()));
    }

    private static Stream<String> annotated(String name, String value) {
        if (PORT_ANNOTATION.matcher(name).matches()) {
            return Stream.of(value.split(",")).map(String::strip);
        }
        return CHECK_ANNOTATION.matcher(name).matches()
                ? CHECK_PORT.matcher(value).results().map(match -> match.group(1))
                : Stream.empty();
    }
}
