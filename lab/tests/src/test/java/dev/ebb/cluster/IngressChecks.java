package dev.ebb.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Sets;
import dev.ebb.harness.Lab;
import dev.ebb.kube.ApiPaths;
import dev.ebb.kube.ApiTransport;
import dev.ebb.kube.Kind;
import dev.ebb.kube.KubeClients;
import dev.ebb.kube.json.Tree;
import dev.ebb.kube.meta.Condition;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** A real nginx in front of sleeping applications, with its servers chosen as the source of each controller chooses them. */
abstract class IngressChecks extends Checks {
    private KubernetesClient client;
    private ApiTransport api;

    IngressChecks(Lab lab) {
        super(lab);
    }

    @BeforeAll
    void connect() {
        client = KubeClients.client(cluster.lab().kubeconfig());
        api = new ApiTransport(client, Duration.ofSeconds(30));
    }

    @AfterAll
    void disconnect() {
        client.close();
    }

    /** It answers with its name. */
    private static App server(String name) {
        return new App(
                        name,
                        "node2",
                        "cd /tmp; echo %s >index.html; httpd -p 8080; trap exit TERM; sleep 86400 & wait"
                                .formatted(name))
                .container(
                        "{ports: [{name: http, containerPort: 8080}], readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 1, timeoutSeconds: 20}}");
    }

    private static String ingress(String controller, String service) {
        return """
                {apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: %1$s}, spec: {controller: %2$s}}
                ---
                {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: %1$s},
                 spec: {ingressClassName: %1$s, defaultBackend: {service: {name: %1$s, port: {number: 80}}}}}
                """.formatted(service, controller);
    }

    private List<Tree> slices(String namespace, String service) throws IOException {
        return api.get(Kind.SLICE.path(namespace, "") + "?labelSelector=kubernetes.io/service-name=" + service)
                .each("items")
                .filter(slice -> slice.text("addressType").equals("IPv4"))
                .toList();
    }

    private static Stream<String> ready(Tree slice, Object port) {
        return slice.each("endpoints")
                .filter(each -> each.is("conditions", "ready"))
                .map(each -> each.texts("addresses").getFirst() + ":" + port);
    }

    /** F5's controller drops the slices that lack the target port. */
    private Set<String> asF5(String namespace, String service) throws IOException {
        return slices(namespace, service).stream()
                .filter(slice -> slice.each("ports").anyMatch(port -> port.port("port") == 8080))
                .flatMap(slice -> ready(slice, 8080))
                .collect(Collectors.toSet());
    }

    /** For each port of a slice, ingress-nginx takes that if it has the Service port's name, and else the target port. */
    private Set<String> asIngressNginx(String namespace, String service) throws IOException {
        return slices(namespace, service).stream()
                .flatMap(slice -> slice.each("ports")
                        .flatMap(port -> ready(slice, port.text("name").equals("http") ? port.port("port") : 8080)))
                .collect(Collectors.toSet());
    }

    /** Azure's controller, and older ones of AWS and Traefik, read no slices. */
    private Set<String> fromEndpoints(String namespace, String service) throws IOException {
        return api.get(ApiPaths.core(namespace, "endpoints", service))
                .each("subsets")
                .flatMap(subset -> subset.each("addresses")
                        .map(each -> each.text("ip") + ":"
                                + subset.each("ports").findFirst().orElseThrow().text("port")))
                .collect(Collectors.toSet());
    }

    /** Calls each of nginx's ports, all at once and for this long, and expects each time the name of its Service. */
    private void assertAllAnswered(Duration time, Map<Integer, String> services) {
        String callers = services.entrySet().stream()
                .map(each -> "while ((SECONDS < %d)); do echo \"%s $(curl -fsS -m 100 %s 2>&1)\"; sleep 0.3; done &%n"
                        .formatted(time.toSeconds(), each.getValue(), Nginx.address(each.getKey())))
                .collect(Collectors.joining());
        assertThat(cluster.onHost("outside", callers + "wait").lines().distinct())
                .containsExactlyInAnyOrderElementsOf(services.values().stream()
                        .distinct()
                        .map(name -> name + " " + name)
                        .toList());
    }

    @Test
    @Execution(ExecutionMode.CONCURRENT)
    void twoServicesOnOneTargetPortAreReachedThereByControllersThatReadSlicesOrEndpoints(@TempDir Path folder)
            throws IOException {
        String ns = "nginx";
        Sleeper app = new Sleeper(cluster, ns)
                .deploy(
                        server("front").service().deployment(),
                        server("back")
                                .service("ports: [{name: http, port: 80, targetPort: 8080}, {name: admin, port: 9000}]")
                                .deployment(),
                        ingress("nginx.org/ingress-controller", "front"),
                        ingress("k8s.io/ingress-nginx", "back"));
        try (Nginx _ = new Nginx(
                cluster,
                folder,
                Map.of(
                        8001, () -> asF5(ns, "front"),
                        8002, () -> asIngressNginx(ns, "back"),
                        8003, () -> fromEndpoints(ns, "front")))) {
            app.sleep();
            assertThat(app.status(".routes[*].waker").split(" ")).containsOnly("ebb-waker", "ebb-waker-2");
            assertAllAnswered(Duration.ofSeconds(15), Map.of(8001, "front", 8002, "back", 8003, "front"));
            app.awaitRestored("back=1 front=1");
            assertThat(fromEndpoints(ns, "front"))
                    .containsExactly(cluster.podField(ns, "front", ".status.podIP") + ":8080");
            assertThat(cluster.field(ns, "endpoints/front", ".metadata.labels")).doesNotContain("ebb.dev");
        }
        app.remove();
    }

    /** The AWS controller and its load balancer, which takes ten seconds to follow it. */
    private final class TargetGroup {
        private static final Duration LAG = Duration.ofSeconds(10);
        private final NavigableMap<Instant, Set<String>> registered = new TreeMap<>();
        private final Set<String> endedInUse = ConcurrentHashMap.newKeySet();

        Set<String> targets(String namespace, String service) throws IOException {
            Set<String> wanted = new HashSet<>();
            Set<String> running = new HashSet<>();
            for (Tree slice : slices(namespace, service)) {
                for (Tree endpoint : slice.each("endpoints").toList()) {
                    Tree pod = api.find(ApiPaths.core(namespace, "pods", endpoint.text("targetRef", "name")));
                    String port = slice.each("ports").findFirst().orElseThrow().text("port");
                    // The security group is opened for the port that has the target port's name in each pod.
                    boolean open = pod.each("spec", "containers")
                            .flatMap(each -> each.each("ports"))
                            .anyMatch(each -> each.text("name").equals("http")
                                    && each.text("containerPort").equals(port));
                    boolean kept = endpoint.is("conditions", "ready")
                            || (Condition.holding(pod, "ContainersReady").isPresent()
                                    && !endpoint.is("conditions", "terminating"));
                    if (open && kept) {
                        wanted.add(endpoint.texts("addresses").getFirst() + ":" + port);
                    }
                }
            }
            api.get(ApiPaths.core(namespace, "pods", ""))
                    .each("items")
                    .filter(pod -> !pod.at("metadata", "deletionTimestamp").exists())
                    .forEach(pod -> running.add(pod.text("status", "podIP") + ":8080"));
            registered.put(Instant.now(), wanted);
            Set<String> inUse = Objects.requireNonNullElse(
                            registered.floorEntry(Instant.now().minus(LAG)), registered.firstEntry())
                    .getValue();
            endedInUse.addAll(Sets.difference(inUse, running));
            // At its worst, it drops a target at once and is slow only to add one.
            return Sets.intersection(inUse, wanted);
        }
    }

    @Test
    @Tag("slow")
    @Execution(ExecutionMode.CONCURRENT)
    void aLoadBalancerThatLagsAndNeedsANamedPortLosesNoCallAndSendsNoneToAStoppedPod(@TempDir Path folder)
            throws IOException {
        Sleeper app = new Sleeper(cluster, "alb")
                .deploy(
                        server("balanced")
                                .service("ports: [{port: 80, targetPort: http}]")
                                .deployment(),
                        ingress("ingress.k8s.aws/alb", "balanced"));
        TargetGroup group = new TargetGroup();
        try (Nginx _ = new Nginx(cluster, folder, Map.of(8011, () -> group.targets("alb", "balanced")))) {
            app.sleep();
            assertAllAnswered(Duration.ofSeconds(90), Map.of(8011, "balanced"));
            app.awaitRestored("balanced=1");
        }
        assertThat(group.endedInUse).isEmpty();
        app.remove();
    }
}
