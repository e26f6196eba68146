package dev.ebb.inventory.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ebb.common.Address;
import dev.ebb.common.Peers;
import dev.ebb.harness.Lab;
import dev.ebb.inventory.Inventory;
import dev.ebb.kube.ApiEndpoint;
import dev.ebb.kube.Kind;
import dev.ebb.kube.KubeClients;
import dev.ebb.kube.ListWatch;
import dev.ebb.v1.Peer;
import dev.ebb.v1.Protocol;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.http.BasicBuilder;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.Interceptor;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CopyOnWriteArrayList;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The cluster has no kubelet, so each test writes its pods' status itself. */
@Tag("cluster")
class ClusterWatchIT {
    @RegisterExtension
    static final Lab lab = Lab.controlPlane();

    private static final ListWatch.Pace BRISK = new ListWatch.Pace(
            Duration.ofSeconds(3), Duration.ofSeconds(5), Duration.ofSeconds(1), Duration.ofSeconds(1));

    private final Deque<AutoCloseable> open = new ArrayDeque<>();

    @TempDir
    Path directory;

    @BeforeAll
    static void defineKindsAndNodes() {
        define("argoproj.io", "Rollout", "v1alpha1");
        define("example.com", "Shop", "v1");
        node("node1", "10.77.0.11");
        node("node2", "10.77.0.12");
    }

    @AfterEach
    void closeAll() throws Exception {
        while (!open.isEmpty()) {
            open.pop().close();
        }
    }

    private static void define(String group, String kind, String version) {
        String plural = kind.toLowerCase(Locale.ROOT) + "s";
        lab.apply("""
                apiVersion: apiextensions.k8s.io/v1
                kind: CustomResourceDefinition
                metadata: {name: %2$s.%1$s, annotations: {api-approved.kubernetes.io: unapproved}}
                spec:
                  group: %1$s
                  scope: Namespaced
                  names: {plural: %2$s, kind: %3$s}
                  versions:
                  - {name: %4$s, served: true, storage: true,
                     schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
                """.formatted(group, plural, kind, version));
        lab.kubectl("wait", "--for=condition=Established", "crd/" + plural + "." + group);
    }

    private static void node(String name, String address) {
        lab.apply(
                "{apiVersion: v1, kind: Node, metadata: {name: %s}, status: {addresses: [{type: InternalIP, address: %s}]}}"
                        .formatted(name, address));
    }

    private static void pod(String name, String node, String address) {
        lab.kubectl("run", name, "--image=none", "--overrides={\"spec\":{\"nodeName\":\"" + node + "\"}}");
        run(name, address);
    }

    private static void run(String pod, String address) {
        status(
                pod,
                "{phase: Running, podIP: %1$s, podIPs: [{ip: %1$s}], startTime: '%2$s'}"
                        .formatted(address, Instant.now()));
    }

    private static void status(String pod, String status) {
        lab.kubectl("patch", "pod", pod, "--subresource=status", "--type=merge", "-p", "status: " + status);
    }

    private static String owner(String apiVersion, String kind, String name) {
        return "ownerReferences: [{apiVersion: %s, kind: %s, name: %s, uid: %s, controller: true}]"
                .formatted(apiVersion, kind, name, lab.kubectl("get", kind, name, "-o=jsonpath={.metadata.uid}"));
    }

    /** Makes a ReplicaSet or a Deployment of one pod on node1, and starts that pod. */
    private static String workload(String kind, String name, String metadata, String address) {
        lab.apply("""
                apiVersion: apps/v1
                kind: %1$s
                metadata: {name: %2$s, %3$s}
                spec:
                  selector: {matchLabels: {run: %2$s}}
                  template:
                    metadata: {labels: {run: %2$s}}
                    spec: {nodeName: node1, containers: [{name: main, image: none}]}
                """.formatted(kind, name, metadata));
        String pod = await().atMost(Duration.ofMinutes(2))
                .until(
                        () -> lab.kubectl("get", "pods", "-l", "run=" + name, "-o=jsonpath={.items[*].metadata.name}"),
                        names -> !names.isEmpty());
        run(pod, address);
        return pod;
    }

    private ClusterWatch watch(Path kubeconfig, Inventory inventory) {
        KubernetesClient client = KubeClients.client(kubeconfig);
        ClusterWatch watch = new ClusterWatch(ApiEndpoint.of(client), inventory, BRISK);
        open.push(client);
        open.push(watch);
        return watch;
    }

    private Inventory agent(Path kubeconfig) {
        Inventory inventory = Inventory.live();
        watch(kubeconfig, inventory).watchNode("node1");
        eventually(() -> assertThat(inventory.isSynced()).isTrue());
        return inventory;
    }

    private Inventory controller(Path kubeconfig) {
        Inventory inventory = Inventory.live();
        watch(kubeconfig, inventory).watchCluster();
        eventually(() -> assertThat(inventory.isSynced()).isTrue());
        return inventory;
    }

    private List<Inventory> both(Path kubeconfig) {
        return List.of(agent(kubeconfig), controller(kubeconfig));
    }

    private Path kubeconfigAllowedOnly(String user, String resources) throws IOException {
        lab.kubectl("create", "clusterrole", user, "--verb=get,list,watch", "--resource=" + resources);
        lab.kubectl("create", "serviceaccount", user);
        lab.kubectl("create", "clusterrolebinding", user, "--clusterrole=" + user, "--serviceaccount=default:" + user);
        String token = lab.kubectl("create", "token", user).strip();
        return Files.writeString(
                directory.resolve(user),
                Files.readString(lab.kubeconfig()).replaceFirst("\\{client-certificate.*", "{token: " + token + "}"));
    }

    private Tap tap() throws IOException {
        Tap tap = new Tap(URI.create(lab.server()).getPort());
        open.push(tap);
        return tap;
    }

    private Path through(Tap tap) throws IOException {
        return Files.writeString(
                directory.resolve("tapped"),
                Files.readString(lab.kubeconfig()).replace(lab.server(), "https://127.0.0.1:" + tap.port()));
    }

    private static void eventually(ThrowingRunnable assertion) {
        await().atMost(Duration.ofMinutes(2)).untilAsserted(assertion);
    }

    private static Peer holder(Inventory inventory, String address) {
        return inventory.holder(Address.parse(address), Instant.now());
    }

    private static void awaitHolder(List<Inventory> inventories, String address, Peer peer) {
        eventually(() -> assertThat(inventories)
                .allSatisfy(inventory -> assertThat(holder(inventory, address)).isEqualTo(peer)));
    }

    private static Peer bare(String pod) {
        return Peers.of("", "Pod", "default", pod);
    }

    @Test
    void ownersAreInWhenTheInventoryIsSynced() {
        workload("Deployment", "web", "", "10.1.0.1");
        lab.kubectl("create", "deployment", "unscaled", "--image=none", "--replicas=0");
        Peer web = Peers.of("apps", "Deployment", "default", "web");

        assertThat(holder(agent(lab.kubeconfig()), "10.1.0.1")).isEqualTo(web);
        Inventory controller = controller(lab.kubeconfig());
        assertThat(holder(controller, "10.1.0.1")).isEqualTo(web);
        assertThat(controller.workloads()).contains(Peers.of("apps", "Deployment", "default", "unscaled"));
    }

    @Test
    void aChainOfOwnersEndsAtTheLastThatCanBeRead() throws IOException {
        lab.apply("{apiVersion: example.com/v1, kind: Shop, metadata: {name: whole}}");
        lab.apply("{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: canary, %s}}"
                .formatted(owner("example.com/v1", "Shop", "whole")));
        workload("ReplicaSet", "canary-7f9c", owner("argoproj.io/v1alpha1", "Rollout", "canary"), "10.1.0.2");

        awaitHolder(both(lab.kubeconfig()), "10.1.0.2", Peers.of("example.com", "Shop", "default", "whole"));
        List<Inventory> limited = both(kubeconfigAllowedOnly("limited", "pods,nodes,services,replicasets"));
        awaitHolder(limited, "10.1.0.2", Peers.of("argoproj.io", "Rollout", "default", "canary"));
        assertThat(limited.getLast().workloads()).doesNotContain(Peers.of("apps", "Deployment", "default", "canary"));
    }

    @Test
    void aPodKeepsItsWorkloadWhileItOutlivesItsOwners() {
        List<Inventory> inventories = both(lab.kubeconfig());
        String pod = workload("Deployment", "doomed", "", "10.1.0.3");
        Peer doomed = Peers.of("apps", "Deployment", "default", "doomed");
        awaitHolder(inventories, "10.1.0.3", doomed);
        Instant alive = Instant.now();

        lab.kubectl("delete", "deployment", "doomed");
        eventually(() -> assertThat(lab.kubectl("get", "pod", pod)).contains("Terminating"));
        lab.kubectl("delete", "pod", pod, "--force");

        for (Inventory inventory : inventories) {
            eventually(() -> assertThat(inventory.workloads())
                    .noneMatch(peer -> peer.getName().startsWith("doomed")));
            assertThat(inventory.holder(Address.parse("10.1.0.3"), alive)).isEqualTo(doomed);
        }
    }

    @Test
    void aFinishedPodGivesUpTheAddressThatItStillLists() {
        List<Inventory> inventories = both(lab.kubeconfig());
        pod("job", "node1", "10.1.0.4");
        Instant working = Instant.now();
        status(
                "job",
                "{phase: Succeeded, containerStatuses: [{name: job, state: {terminated: {finishedAt: '%s'}}}]}"
                        .formatted(working));
        await().until(() -> Instant.now().isAfter(working.plusSeconds(1)));
        pod("heir", "node1", "10.1.0.4");

        awaitHolder(inventories, "10.1.0.4", bare("heir"));
        for (Inventory inventory : inventories) {
            assertThat(inventory.holder(Address.parse("10.1.0.4"), working)).isEqualTo(bare("job"));
        }
    }

    @Test
    void anAgentKnowsOnlyItsOwnNode() {
        pod("near", "node1", "10.1.0.5");
        pod("far", "node2", "10.1.0.6");
        Inventory controller = controller(lab.kubeconfig());
        node("node3", "10.77.0.13");
        Inventory agent = agent(lab.kubeconfig());

        awaitHolder(List.of(controller), "10.77.0.13", Peers.node("node3"));
        assertThat(agent.nodeNames()).containsExactly("node1");
        assertThat(agent.runningPods()).isNotEmpty().allMatch(pod -> pod.node().equals("node1"));
        assertThat(holder(agent, "10.1.0.6")).isEqualTo(Peers.address("10.1.0.6"));

        lab.kubectl("delete", "node", "node3");
        eventually(() -> assertThat(controller.nodeNames()).containsExactlyInAnyOrder("node1", "node2"));
    }

    @Test
    void anAgentAsksForNoListBeyondItsNodeAndForEachOwnerOnce() {
        workload("Deployment", "twins", "", "10.1.0.12");
        lab.kubectl("scale", "deployment", "twins", "--replicas=2");
        eventually(() -> assertThat(lab.kubectl("get", "pods", "-l", "run=twins", "-o=name"))
                .hasLineCount(2));
        List<String> requests = new CopyOnWriteArrayList<>();
        Interceptor spy = new Interceptor() {
            @Override
            public void before(BasicBuilder builder, HttpRequest request, RequestTags tags) {
                requests.add(request.uri().toString());
            }
        };
        try (KubernetesClient plain = KubeClients.client(lab.kubeconfig());
                KubernetesClient client = new KubernetesClientBuilder()
                        .withConfig(plain.getConfiguration())
                        .withHttpClientBuilderConsumer(builder -> builder.addOrReplaceInterceptor("spy", spy))
                        .build();
                ClusterWatch _ = ClusterWatch.ofNode(ApiEndpoint.of(client), "node1", Inventory.live())) {
            eventually(() -> assertThat(requests)
                    .filteredOn(uri -> uri.contains("watch=true"))
                    .hasSizeGreaterThan(1));
        }
        assertThat(requests)
                .filteredOn(uri -> uri.contains("?"))
                .allMatch(uri -> uri.matches(".*fieldSelector=[^&]*node1&.*"));
        assertThat(requests).filteredOn(uri -> uri.contains("/twins")).hasSize(2);
    }

    @Test
    void aServiceWithNoSelectorLeadsWhereItsSlicesSay() {
        Inventory controller = controller(lab.kubeconfig());
        lab.apply("""
                {apiVersion: v1, kind: Service, metadata: {name: outside}, spec: {clusterIP: 10.96.7.7, ports: [{port: 80}]}}
                ---
                apiVersion: discovery.k8s.io/v1
                kind: EndpointSlice
                metadata: {name: outside-1, labels: {kubernetes.io/service-name: outside}}
                addressType: IPv4
                ports: [{port: 5432}]
                endpoints: [{addresses: [192.0.2.9]}]
                """);
        eventually(() -> assertThat(controller.target(Address.parse("10.96.7.7"), 80, Protocol.TCP, Instant.now()))
                .matches(target -> target.peer().equals(Peers.address("192.0.2.9")) && target.port() == 5432));
    }

    @Test
    void gatewayRoutesAppearAndGoWithTheirDefinition() {
        Inventory controller = controller(lab.kubeconfig());
        pod("routed", "node1", "10.1.0.7");
        lab.kubectl("expose", "pod", "routed", "--port=80");
        define(Kind.GATEWAY_API, "TCPRoute", "v1alpha2");
        lab.apply("""
                apiVersion: gateway.networking.k8s.io/v1alpha2
                kind: TCPRoute
                metadata: {name: door}
                spec: {rules: [{backendRefs: [{name: routed, port: 80}]}]}
                """);
        eventually(() -> assertThat(controller.entryPoints(Instant.now()))
                .singleElement()
                .satisfies(door -> assertThat(door.getWorkloadsList()).containsExactly(bare("routed"))));

        lab.kubectl("delete", "crd", "tcproutes." + Kind.GATEWAY_API);
        eventually(() -> assertThat(controller.entryPoints(Instant.now())).isEmpty());
    }

    @Test
    void aConnectionThatDiesSilentlyIsReplacedAndNothingIsMissed() throws IOException {
        Tap tap = tap();
        pod("before", "node1", "10.1.0.8");
        Inventory agent = agent(through(tap));
        pod("watched", "node1", "10.1.0.9");
        awaitHolder(List.of(agent), "10.1.0.9", bare("watched"));

        tap.cut();
        lab.kubectl("delete", "pod", "before", "--force");
        pod("after", "node1", "10.1.0.8");
        assertThat(holder(agent, "10.1.0.8")).isEqualTo(bare("before"));
        tap.mend();

        awaitHolder(List.of(agent), "10.1.0.8", bare("after"));
        assertThat(agent.workloads()).doesNotContain(bare("before"));
    }

    @Test
    void changesThatTheServerHasForgottenAreCaughtUpByAListing() throws IOException {
        Tap tap = tap();
        pod("missed", "node1", "10.1.0.10");
        Inventory running = controller(through(tap));
        tap.cut();
        lab.kubectl("delete", "pod", "missed", "--force");
        pod("unheard", "node1", "10.1.0.11");

        lab.stopApiServer();
        Inventory starting = Inventory.live();
        watch(lab.kubeconfig(), starting).watchNode("node1");
        await().during(Duration.ofSeconds(1)).until(() -> !starting.isSynced());
        lab.startApiServer();
        assertThat(running.workloads()).contains(bare("missed"));
        tap.mend();

        awaitHolder(List.of(running, starting), "10.1.0.11", bare("unheard"));
        eventually(() -> assertThat(running.workloads()).doesNotContain(bare("missed")));
        eventually(() -> assertThat(starting.isSynced()).isTrue());
    }
}
