package dev.ebb.operator.sleep.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.api.rule.Phase;
import dev.ebb.kube.Installation;
import dev.ebb.operator.snapshot.NetworkPolicyView;
import dev.ebb.operator.snapshot.WakerObjects;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Ingress controllers, load balancers and meshes, which need more of the waker than a slice. All three Services have the target port 8080. */
class RoutersTest {
    private static final String F5 = "nginx.org/ingress-controller";
    private static final String ALB = "ingress.k8s.aws/alb";
    private static final String NAMED = "clusterIPs: [10.96.0.1], ports: [{port: 80, targetPort: http}]";

    private final SimulatedNamespace simulation = SimulatedNamespace.shop();

    /** Where a Service's slice leads, such as {@code ebb-waker-2:8080} or {@code ebb-waker:spare}. */
    private List<String> places(String service) {
        return simulation.api.made.row("endpointslices").values().stream()
                .filter(slice -> slice.text("metadata", "labels", WakerObjects.SLICE_SERVICE)
                        .equals(service))
                .flatMap(slice -> slice.each("ports").map(port -> {
                    String waker =
                            slice.each("endpoints").findFirst().orElseThrow().text("targetRef", "name");
                    int number = port.port("port");
                    assertThat(simulation
                                    .wakers
                                    .get(Installation.WAKERS.indexOf(waker))
                                    .application()
                                    .getRoutesList())
                            .anyMatch(route -> route.getPort() == number);
                    return waker + ":" + (number > 20_000 ? "spare" : number);
                }))
                .toList();
    }

    private Set<String> deployments() {
        return simulation.api.made.row("deployments").keySet();
    }

    @Test
    void aTargetPortThatNoOtherServiceHasIsTheWakersToo() {
        simulation.services.put("db", "clusterIPs: [10.96.0.1], ports: [{port: 5432}]");
        simulation.asleep();
        assertThat(places("db")).containsExactly("ebb-waker:5432");
        assertThat(places("web")).containsExactly("ebb-waker:spare");
    }

    @ParameterizedTest
    @CsvSource({
        "nginx.org/ingress-controller, ebb-waker:8080, ebb-waker-2:8080",
        "example.com/unheard-of, ebb-waker:8080, ebb-waker-2:8080",
        "traefik.io/ingress-controller, ebb-waker:spare, ebb-waker:spare",
        "k8s.io/ingress-nginx, ebb-waker:spare, ebb-waker:spare"
    })
    void servicesThatShareATargetPortGetAWakerEachOnlyWhereTheirIngressNeedsThatPort(
            String controller, String web, String api) {
        simulation.ingress(controller, "web", "api");
        simulation.asleep();
        assertThat(places("web")).containsExactly(web);
        assertThat(places("api")).containsExactly(api);
        assertThat(places("db")).containsExactly("ebb-waker:spare");

        simulation.visit("api", new Random(0));
        simulation.pass("2m");
        assertThat(simulation.delivered).isOne();
        assertThat(simulation.api.made.isEmpty()).isTrue();
    }

    @Test
    void ingressNginxNeedsTheTargetPortsOfAServiceWithSeveral() {
        simulation.services.put(
                "web",
                "clusterIPs: [10.96.0.1], ports: [{name: a, port: 80, targetPort: 8080}, {name: b, port: 81, targetPort: 8080}, {name: c, port: 9000}]");
        simulation.ingress("k8s.io/ingress-nginx", "web");
        simulation.asleep();
        assertThat(places("web")).containsExactly("ebb-waker:8080", "ebb-waker:8080", "ebb-waker:9000");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "targetgroupbindings | {spec: {targetType: ip, serviceRef: {name: api}}} | ebb-waker:8080",
                "targetgroupbindings | {spec: {targetType: instance, serviceRef: {name: api}}} | ebb-waker:spare",
                "virtualservers | {spec: {upstreams: [{service: api}]}} | ebb-waker:8080",
                "virtualservers | {spec: {upstreams: [{service: api, use-cluster-ip: true}]}} | ebb-waker:spare"
            })
    void aRoutersOwnKindsCountLikeAnIngress(String resource, String object, String place) {
        simulation.objects.put(resource, object);
        assertThat(simulation.pass("18m").status().phase()).isEqualTo(Phase.ASLEEP);
        assertThat(places("api")).containsExactly(place);
    }

    @Test
    void inAnAmbientMeshEveryServiceNeedsItsTargetPort() {
        simulation.apps.values().forEach(app -> app.labels = "istio.io/dataplane-mode: ambient");
        simulation.asleep();
        assertThat(Stream.of("web", "api", "db").flatMap(each -> places(each).stream()))
                .containsExactly("ebb-waker:8080", "ebb-waker-2:8080", "ebb-waker-3:8080");
    }

    @Test
    void aPortThatAnotherRuleHasLeavesThisOneOnlyTheSecondWaker() {
        simulation.others.add(SimulatedNamespace.rule(
                "shop",
                "other",
                "workloads: [{kind: Deployment, name: gone}], idleAfter: 1h",
                "routes: [{service: gone, protocol: TCP, port: 8080}]"));
        simulation.ingress(F5, "web");
        simulation.asleep();
        assertThat(places("web")).containsExactly("ebb-waker-2:8080");
        assertThat(deployments()).containsExactly("ebb-waker-2");
    }

    @Test
    void eachWakersPortAdmitsOnlyTheCallersOfItsOwnService() {
        simulation.ingress(F5, "web", "api");
        simulation.policies.add(
                "{metadata: {name: api}, spec: {podSelector: {matchLabels: {app: api}}, policyTypes: [Ingress], ingress: [{from: [{podSelector: {matchLabels: {app: web}}}, {podSelector: {matchLabels: {app.kubernetes.io/name: ebb-waker}}}]}]}}");
        simulation.asleep();
        assertThat(simulation.api.made.row("networkpolicies")).containsOnlyKeys("ebb-waker-2");
        NetworkPolicyView policy = NetworkPolicyView.read(simulation.api.made.get("networkpolicies", "ebb-waker-2"));
        assertThat(deployments())
                .filteredOn(name -> policy.pods()
                        .matches(simulation
                                .api
                                .made
                                .get("deployments", name)
                                .labels("spec", "template", "metadata", "labels")))
                .containsExactly("ebb-waker-2");
        assertThat(policy.ingress())
                .filteredOn(permit -> permit.opens("TCP", 8080, Map.of()))
                .singleElement()
                .matches(permit -> permit.selects(Map.of("app", "web"), Map.of(), true)
                        && !permit.selects(Map.of("app", "db"), Map.of(), true));
    }

    @Test
    void anIngressThatAppearsDuringASleepWakesItIfTheWakerHasTheWrongPort() {
        simulation.asleep().ingress(F5, "web");
        simulation.pass("5s");
        assertThat(simulation.events).contains("Waking");
        simulation.pass("1m").asleep();
        assertThat(places("web")).containsExactly("ebb-waker:8080");
    }

    @Test
    void aLoadBalancerGetsTimeToFollowEachChangeAndFindsANamedPortInTheWakersPod() {
        simulation.services.put("web", NAMED);
        simulation.apps.get("web").container += ", ports: [{name: http, containerPort: 8080}]";
        simulation.ingress(ALB, "web");
        simulation.askToSleep();
        simulation.pass("55s");
        assertThat(places("web")).containsExactly("ebb-waker:8080");
        assertThat(simulation.done).isEmpty();
        assertThat(simulation
                        .api
                        .made
                        .get("deployments", "ebb-waker")
                        .each("spec", "template", "spec", "containers")
                        .flatMap(each -> each.each("ports")))
                .containsExactly(SimulatedNamespace.tree("{name: http, containerPort: 8080, protocol: TCP}"));
        assertThat(simulation.pass("25s").done).isNotEmpty().allMatch(each -> each.startsWith("withdraw"));
        assertThat(simulation.pass("30s").status().phase()).isEqualTo(Phase.ASLEEP);

        simulation.visit("web", new Random(0));
        assertThat(simulation.pass("50s").status().phase()).isEqualTo(Phase.AWAKE);
        assertThat(places("web")).containsExactly("ebb-waker:8080");
        assertThat(places("api")).isEmpty();
        simulation.pass("20s");
        assertThat(places("web")).isEmpty();
        assertThat(simulation.waker.route("web")).isPresent();
        assertThat(simulation.pass("1m").api.made.isEmpty()).isTrue();
    }

    @Test
    void f5CannotFindANamedPortWithNoPod() {
        simulation.services.put("web", NAMED);
        simulation.apps.get("web").container += ", ports: [{name: http, containerPort: 8080}]";
        simulation.ingress(F5, "web");
        assertThat(simulation.pass("20m").condition("Stoppable").reason()).isEqualTo("NamedTargetPort");
        assertThat(simulation.done).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"api, AWAKE", "api.shop.svc.cluster.local, AWAKE", "api.elsewhere, ASLEEP"})
    void subsetsWouldNeverLeadToTheWaker(String host, Phase phase) {
        simulation.objects.put(
                "destinationrules", "{spec: {host: %s, subsets: [{name: v1, labels: {version: v1}}]}}".formatted(host));
        assertThat(simulation.pass("20m").status().phase()).isEqualTo(phase);
    }

    @Test
    void theEndpointsHaveTheWakerBesideThePodsUntilItIsAwake() {
        App web = simulation.apps.get("web");
        simulation.askToSleep();
        simulation.pass("1s");
        assertThat(readyEndpoints()).containsAll(web.addresses()).contains(simulation.waker.address);
        simulation.pass("30s");
        assertThat(readyEndpoints()).containsExactly(simulation.waker.address);

        simulation.visit("web", new Random(0));
        simulation.pass("5s");
        assertThat(readyEndpoints()).isEqualTo(web.addresses()).hasSize(3);
        assertThat(simulation.api.endpoints.get("web").labels("metadata", "labels"))
                .isEmpty();
    }

    private List<String> readyEndpoints() {
        return simulation
                .api
                .endpoints
                .get("web")
                .each("subsets")
                .flatMap(each -> each.each("addresses"))
                .map(each -> each.text("ip"))
                .toList();
    }
}
