package dev.ebb.cluster;

import static dev.ebb.cluster.Cluster.eventually;
import static dev.ebb.cluster.Sleeper.RULE;
import static dev.ebb.cluster.Sleeper.viaIngress;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.browser.Browser;
import dev.ebb.harness.Lab;
import dev.ebb.harness.NamespaceRelay;
import dev.ebb.harness.Run;
import dev.ebb.v1.Idleness;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Applications that sleep and wake, each in a namespace of its own, and all at once. The longest start first. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
abstract class SleepChecks extends Checks {
    SleepChecks(Lab lab) {
        super(lab);
    }

    @Test
    @Order(1)
    @Execution(ExecutionMode.CONCURRENT)
    void aShopWithProbesScrapesAndChatterSleepsAndWakesByEveryWayIn() {
        Sleeper shop = new Sleeper(cluster, "shop");
        String chatter = "while sleep 1; do timeout 2 wget -qO /dev/null %s; done";
        shop.deployWith(
                "idleAfter: 8s, waker: {healthPaths: [/healthz]}",
                shop.server("web", chatter.formatted("api"))
                        .metadata("annotations: {prometheus.io/scrape: 'true', prometheus.io/port: '8080'}")
                        .service("type: NodePort")
                        .as("Deployment", "spec: {replicas: 3}"),
                shop.server("api", chatter.formatted("db-0.db:8080")).service().deployment(),
                shop.server("db", App.WAIT)
                        .service("{clusterIP: None, ports: [{port: 8080}]}")
                        .as("StatefulSet", "spec: {serviceName: db}"),
                Shared.ingress("shop.test", "web"),
                Shared.ingress("api.shop.test", "api"));
        cluster.apply(
                "shop-users",
                new App("prometheus", "node1", chatter.formatted("web.shop"))
                        .metadata("labels: {app.kubernetes.io/name: prometheus}")
                        .deployment(),
                new App("caller", "node1", App.WAIT).deployment());

        shop.await("Asleep");
        assertThat(shop.replicas()).isEqualTo("api=0 web=0 db=0");
        assertThat(shop.status(".workloads[*].stage")).as("of api, db and web").isEqualTo("1 0 2");
        Ebb.assertState(ebb.idle("shop", "8s"), Idleness.State.ASLEEP, "web", "api", "db");
        assertSlicesSuitEveryConsumer(shop);
        String asleepSince = shop.status(".since");
        eventually(() -> shop.curl(viaIngress("shop.test", "/healthz")));
        shop.curl("-A ELB-HealthChecker/2.0 " + shop.nodePort());
        assertThat(cluster.inPod("shop-users", "deploy/prometheus", "wget -qO- web.shop"))
                .isEmpty();
        assertThat(shop.status(".since")).isEqualTo(asleepSince);

        List<Supplier<String>> waysIn = List.of(
                () -> shop.curl(viaIngress("shop.test", "/")),
                () -> shop.curl(viaIngress("api.shop.test", "/")),
                () -> shop.curl(shop.nodePort()),
                () -> cluster.inPod("shop-users", "deploy/caller", Cluster.calls("db-0.db.shop", 8080, 1)));
        for (Supplier<String> call : waysIn) {
            shop.await("Asleep");
            assertThat(call.get()).contains("hello");
            shop.await("Awake");
            assertThat(shop.replicas()).isEqualTo("api=1 web=3 db=1");
        }
        assertThat(shop.status(".saved.sleeps")).isEqualTo("4");
        assertThat(shop.kubectl("events", "--for", RULE)).contains("Stopping", "Asleep", "the Service db was called");
        cluster.lab().kubectl("delete", "namespace", "shop", "shop-users", "--wait=false");
    }

    private void assertSlicesSuitEveryConsumer(Sleeper shop) {

        List<String> seen = new ArrayList<>();
        for (JsonNode slice : json(shop.kubectl(
                        "get", "endpointslices", "-l", "endpointslice.kubernetes.io/managed-by=ebb.dev", "-o", "json"))
                .get("items")) {
            String service = slice.at("/metadata/labels")
                    .get("kubernetes.io/service-name")
                    .asString();
            JsonNode endpoint = slice.at("/endpoints/0");
            JsonNode waker = json(
                    shop.kubectl("get", "pod", endpoint.at("/targetRef/name").asString(), "-o", "json"));
            assertThat(waker.at("/spec/containers/0/name").asString()).isEqualTo("waker");
            assertThat(waker.at("/spec/automountServiceAccountToken").asBoolean(true))
                    .isFalse();
            seen.add(service + " " + slice.get("addressType").asString() + " "
                    + endpoint.path("hostname").asString(""));
            assertThat(slice.at("/metadata/name").asString()).startsWith(service);
            assertThat(slice.at("/ports/0/name").asString()).isEmpty();
            assertThat(endpoint.at("/conditions/ready").asBoolean()).isTrue();
            assertThat(endpoint.get("nodeName")).isEqualTo(waker.at("/spec/nodeName"));
            assertThat(endpoint.at("/targetRef/kind").asString()).isEqualTo("Pod");
            for (String field : List.of("namespace", "name", "uid")) {
                assertThat(endpoint.get("targetRef").get(field))
                        .isEqualTo(waker.get("metadata").get(field));
            }
        }
        assertThat(seen)
                .containsExactlyInAnyOrder(
                        "web IPv4 ", "web IPv6 ", "api IPv4 ", "api IPv6 ", "db IPv4 db-0", "db IPv6 db-0");
    }

    private static JsonNode json(String text) {
        return JsonMapper.shared().readTree(text);
    }

    @Test
    @Order(2)
    @Execution(ExecutionMode.CONCURRENT)
    void postsAtASleepingApplicationAreDeliveredOnceAndABrowserIsShownItsWay() throws IOException {
        Sleeper app = new Sleeper(cluster, "posts");
        app.deploy(app.web(2), Shared.ingress("posts.test", "web")).sleep();

        String answers = app.curl("-Z --no-progress-meter --parallel-immediate --parallel-max 200 -d body "
                + viaIngress("posts.test", "/cgi-bin/note?[1-200]"));

        assertThat(answers.lines()).containsOnly("noted").hasSize(200);
        assertThat(app.notes())
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.rangeClosed(1, 200).mapToObj(i -> i + " body").toList());
        app.awaitRestored("web=2");

        app.sleep();
        String image = "deployment/web main=localhost/busybox:";
        String asProgram = "kubectl -n posts --as=system:ci --as-group=system:masters set image ";
        cluster.onHost("outside", asProgram + image + "missing");
        List<String> ingress = List.of(
                "nsenter",
                "--net=/run/netns/kubelab-outside",
                "busybox",
                "nc",
                Cluster.NODE1,
                "" + Shared.INGRESS_PORT);
        try (NamespaceRelay relay = new NamespaceRelay(ingress);
                Browser browser = new Browser()) {
            String url = "http://posts.test:" + relay.port() + "/index.html?cart=7#top";
            browser.open(url);
            eventually(() -> assertThat(
                            browser.run("return document.body.innerText").toString())
                    .contains("web")
                    .containsPattern("ErrImagePull|ImagePullBackOff"));
            browser.screenshot(Lab.ROOT.resolve("lab/tests/target/page/progress.png"));
            cluster.onHost("outside", asProgram + image + "lab");
            eventually(() -> assertThat(
                            browser.run("return document.body.innerText").toString())
                    .isEqualTo("hello"));
            assertThat(browser.url()).isEqualTo(url);
        }
    }

    @Test
    @Order(3)
    @Execution(ExecutionMode.CONCURRENT)
    void requestsAtRandomMomentsOfThreeCyclesAreAllDelivered() {
        new Cycles(new Sleeper(cluster, "cycles")).run(3);
    }

    @Test
    @Order(3)
    @Tag("slow")
    @Execution(ExecutionMode.CONCURRENT)
    void requestsAtRandomMomentsOfTwentyCyclesAreAllDelivered() {
        new Cycles(new Sleeper(cluster, "many-cycles")).run(20);
    }

    @Test
    @Order(4)
    @Execution(ExecutionMode.CONCURRENT)
    void aWakerThatMovesStillWakesAndOneThatStaysAwayHasTheApplicationRestored() {
        Sleeper app = new Sleeper(cluster, "moving");
        app.deploy(app.web(1)).sleep();
        String waker = "app.kubernetes.io/name=ebb-waker";
        String before = app.kubectl("get", "pods", "-l", waker, "-o", "jsonpath={.items[0].status.podIP}");

        app.kubectl("delete", "pods", "-l", waker, "--grace-period=1");
        eventually(() -> assertThat(
                        app.kubectl("get", "endpointslices", "-o", "jsonpath={.items[*].endpoints[*].addresses[*]}")
                                .split(" "))
                .hasSize(2)
                .doesNotContain(before));
        eventually(() -> app.curl("-m 2 -A GoogleHC/1.0 " + app.nodePort()));
        assertThat(app.curl(app.nodePort())).contains("hello");
        app.awaitRestored("web=1");

        app.sleep();
        cluster.apply(
                "moving",
                "{apiVersion: v1, kind: LimitRange, metadata: {name: small}, spec: {limits: [{type: Container, max: {memory: 32Mi}}]}}");
        app.kubectl("delete", "pods", "-l", waker, "--grace-period=1");
        app.awaitRestored("web=1");
        // Ebb either reads the LimitRange first, or hears of it from the API server.
        assertThat(app.events())
                .containsPattern("the waker is not available.*maximum memory usage|leave the waker too little memory");
    }

    @Test
    @Order(5)
    @Execution(ExecutionMode.CONCURRENT)
    void othersMayScaleItAndDeletingTheRuleRestoresEverythingAndRemovesTheWaker() {
        Sleeper app = new Sleeper(cluster, "others");
        app.deploy(
                app.web(1),
                new App("nightly", "node2", "true")
                        .cronJob()
                        .replace("\"suspend\":true", "\"suspend\":false")
                        .replace("@daily", "0 0 31 2 *"),
                "{apiVersion: example.com/v1, kind: Herd, metadata: {name: goats}, spec: {size: 4}}",
                "{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: web}, spec: {scaleTargetRef: {name: web}}}",
                "{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web}, spec: {maxReplicas: 9, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}");
        app.sleep().kubectl("patch", "hpa/web", "-p", "{\"spec\": {\"minReplicas\": 2}}");
        eventually(() -> assertThat(cluster.field("others", "hpa/web", ".status.conditions[*].reason"))
                .contains("ScalingDisabled"));
        assertThat(cluster.field("others", "scaledobject/web", ".metadata.annotations"))
                .contains("paused");

        app.kubectl("scale", "deployment/web", "--replicas=1");
        app.await("Awake");
        eventually(() ->
                assertThat(app.replicas()).as("once the HPA has its way again").isEqualTo("web=2"));
        assertThat(cluster.field("others", "scaledobject/web", ".metadata.annotations"))
                .doesNotContain("paused");

        app.sleep()
                .kubectl(
                        "patch",
                        "deployment/web",
                        "--field-manager=argocd-controller",
                        "-p",
                        "{\"spec\": {\"replicas\": 2}}");
        app.awaitRestored("web=2");
        app.await(".reason", "Contested");
        assertThat(app.status(".message")).contains("argocd-controller", "ignoreDifferences");

        app.kubectl("patch", RULE, "--type=merge", "-p", """
                {"spec": {"suspendCronJobs": true, "workloads": [{"group": "example.com", "kind": "Herd", "name": "goats"}]}}""");
        // Nothing makes pods for a Herd, so a wake would wait for them.
        app.sleep();
        assertThat(cluster.field("others", "herd/goats", ".spec.size")).isIn("", "0");
        assertThat(cluster.field("others", "cronjob/nightly", ".spec.suspend")).isEqualTo("true");
        app.kubectl("delete", RULE, "--wait=false");
        eventually(() ->
                assertThat(cluster.field("others", "herd/goats", ".spec.size")).isEqualTo("4"));
        app.kubectl("delete", "herd/goats");
        app.kubectl("wait", RULE, "--for=delete", "--timeout=90s");
        assertThat(app.replicas()).isEqualTo("web=2");
        assertThat(cluster.field("others", "cronjob/nightly", ".spec.suspend")).isEqualTo("false");
        assertThat(app.slices()).isEmpty();
        app.kubectl("wait", "deployment/ebb-waker", "--for=delete", "--timeout=90s");
    }

    @Test
    @Order(6)
    @Execution(ExecutionMode.CONCURRENT)
    void aStreamThatOutlastsTheWindowKeepsItAwakeAndItsLastByteCountsThoughThePodIsReplaced() {
        Sleeper app = new Sleeper(cluster, "stream");
        cluster.apply(
                "stream",
                new App("web", "node2", "exec nc -ll -p 8080 -e cat")
                        .service("type: NodePort")
                        .deployment());
        cluster.awaitRouted("stream", "web", "node1");
        String stream =
                "until [ -e /tmp/ebb-stream.end ]; do echo more; sleep 0.5; done | busybox nc %s >/tmp/ebb-stream; rm /tmp/ebb-stream*"
                        .formatted(app.nodePort().replace(':', ' '));
        CompletableFuture<String> streaming = CompletableFuture.supplyAsync(
                () -> cluster.onHost("outside", "rm -f /tmp/ebb-stream*; " + stream), Thread.ofVirtual()::start);
        eventually(() -> assertThat(ebb.edgesTo("stream", "web")).isNotEmpty());
        app.deployWith("idleAfter: 5s, keepAwake: {openConnections: false}").await(".reason", "Used");
        LongSupplier echoed =
                () -> cluster.onHost("outside", "cat /tmp/ebb-stream").lines().count();
        long twoWindowsOn = echoed.getAsLong() + 20;
        eventually(() -> assertThat(echoed.getAsLong()).isGreaterThan(twoWindowsOn));
        app.edit("idleAfter: 10m");
        cluster.onHost("outside", "touch /tmp/ebb-stream.end");
        streaming.join();
        app.kubectl("delete", "pods", "-l", "app=web", "--as=system:ci", "--as-group=system:masters");
        cluster.awaitReady("stream", "web");
        assertThat(app.status(".reason")).isEqualTo("Used");
        assertThat(app.kubectl("events", "--for", RULE)).doesNotContain("Stopping");
    }

    @Test
    @Order(7)
    @Execution(ExecutionMode.CONCURRENT)
    void whatCouldNotBeWokenWholeIsLeftRunningAndAConditionSaysWhy() {
        Sleeper app = new Sleeper(cluster, "refused");
        app.deploy(
                app.web(1),
                new App("db", "node2", App.WAIT)
                        .as("StatefulSet", "spec: {persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}}"),
                "{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: deny}, spec: {podSelector: {}}}");
        app.ask("sleep");
        app.await(".reason", "DeletesVolumes");
        app.kubectl("annotate", "statefulset/db", "ebb.dev/exclude=true");
        app.await(".reason", "NetworkPolicy");
        String cure = app.status(".conditions[?(@.type=='Stoppable')].message");
        cluster.apply(
                "refused",
                Sleeper.rule("rival", "idleAfter: 1h, mode: Enforce, workloads: [{kind: Deployment, name: web}]"));
        app.await(".reason", "Conflict");
        assertThat(app.replicas()).isEqualTo("web=1 db=1");

        app.kubectl("delete", "autostoppingrule.ebb.dev/rival");
        cluster.apply("refused", cure.substring(cure.indexOf('\n')));
        assertThat(app.sleep().replicas()).isEqualTo("web=0 db=1");
        assertThatThrownBy(() -> cluster.apply("refused", Sleeper.rule("empty", "idleAfter: 1h")))
                .hasMessageContaining("must have workloads or a selector");
        cluster.lab().kubectl("delete", "namespace", "refused", "--timeout=120s");
    }

    @Test
    @Order(8)
    @Execution(ExecutionMode.CONCURRENT)
    void aCallWakesTheRuleInAnotherNamespaceThatItDependsOnFirst() {
        Sleeper data = new Sleeper(cluster, "data");
        Sleeper front = new Sleeper(cluster, "front");
        data.deployWith("idleAfter: 1h, allowDependants: [front]", data.web(1));
        front.deployWith("idleAfter: 1h, dependsOn: [{namespace: data, name: app}]", front.web(1));
        data.await(".reason", "Dependant");
        assertThat(steer("sleep", "data/app").err()).contains("did not sleep", "front/app depends on it");
        steer("sleep", "front/app").output();
        steer("sleep", "data/app").output();
        assertThat(ebb.run("rules", "-n", "data")).containsIgnoringCase("asleep");

        assertThat(front.curl(front.nodePort())).contains("hello");
        assertThat(data.status(".phase")).isEqualTo("Awake");
    }

    private Run steer(String... arguments) {
        return Run.of(cluster.lab().on("outside", Ebb.COMMAND, arguments), "");
    }

    @Test
    @Order(9)
    @Execution(ExecutionMode.CONCURRENT)
    void theControllersAccountCannotUseItsRightsForAnythingElse() {
        Sleeper app = new Sleeper(cluster, "guarded");
        cluster.apply(
                "guarded",
                new App("job", "node1", "true").service().cronJob(),
                new App("web", "node1", App.WAIT).service().deployment(),
                Shared.ingress("web.test", "web"));
        String asEbb = "kubectl -n guarded --as system:serviceaccount:ebb-system:ebb-controller ";
        String pod = "pod/" + cluster.podField("guarded", "web", ".metadata.name");
        // kubectl reads before it patches.
        app.kubectl(
                "create",
                "clusterrole",
                "read",
                "--verb=get",
                "--resource=pods/status,ingresses,validatingwebhookconfigurations");
        app.kubectl(
                "create",
                "clusterrolebinding",
                "read",
                "--clusterrole=read",
                "--serviceaccount=ebb-system:ebb-controller");
        // The whole list, as that is empty while no namespace has a rule.
        String watch = """
                patch validatingwebhookconfiguration/ebb --dry-run=server --type merge -p '{"webhooks": [{
                  "name": "touch.ebb.dev", "admissionReviewVersions": ["v1"], "sideEffects": "None",
                  "failurePolicy": "Ignore", "timeoutSeconds": 1,
                  "clientConfig": {"service": {"namespace": "ebb-system", "name": "ebb-webhook"}},
                  "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["UPDATE"], "resources": ["%s"]}]}]}'
                """;
        eventually(() -> assertThat(cluster.onHost("outside", asEbb + watch.formatted("pods")))
                .contains("patched"));
        Map<String, String> refusals = Map.of(
                "apply --server-side -f - <<<'" + new App("ebb-waker", "node1", "true").deployment() + "'",
                "no token, volume, secret or privilege",
                "patch cronjob/job -p '{\"spec\": {\"schedule\": \"@hourly\"}}'",
                "only suspend and resume",
                "patch " + pod + " --subresource status -p '{\"metadata\": {\"labels\": {\"a\": \"b\"}}}'",
                "only mark a pod unready",
                "delete "
                        + app.kubectl("get", "endpointslices", "-o", "name")
                                .lines()
                                .findFirst()
                                .orElseThrow(),
                "only change its own EndpointSlices",
                "patch deployment/web -p '{\"spec\": {\"paused\": true}}'",
                "only change the resources",
                "set image deployment/web main=other",
                "only change the resources",
                "patch ingress/web --type json -p '[{\"op\": \"add\", \"path\": \"/spec/rules/0/host\", \"value\": \"a.test\"}]'",
                "only lead an Ingress from NAME to NAME-ebb-proxy",
                "delete service/web",
                "only change its own Services",
                "apply --server-side -f - <<<'\n---\n{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy,"
                        + " metadata: {name: ebb-waker}, spec: {podSelector: {}}}'",
                "only say who may call a waker",
                watch.formatted("secrets"),
                "may only watch workloads");
        refusals.forEach((command, refusal) -> assertThatThrownBy(() -> cluster.onHost("outside", asEbb + command))
                .hasMessageContaining(refusal));
    }
}
