package dev.ebb.inventory.read;

import static dev.ebb.inventory.read.Cluster.at;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.common.ResourceRequests;
import dev.ebb.inventory.AppLabels;
import dev.ebb.inventory.Lifetime;
import dev.ebb.inventory.Pod;
import dev.ebb.inventory.PodRole;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PodReaderTest {
    private static Pod pod(String metadata, String spec, String status) {
        String yaml = "{kind: Pod, metadata: {name: p, uid: p, %s}, spec: {%s}, status: {%s}}"
                .formatted(metadata, spec, status);
        return new Cluster().sees("59:00", yaml).inventory.pod("p");
    }

    @Test
    void aPodWithNoTimesHasAlwaysRunAndIsReady() {
        Pod pod = pod("", "", "podIP: 10.0.0.1");
        assertThat(pod.life()).isEqualTo(Lifetime.since(Instant.EPOCH));
        assertThat(pod.readySince()).isEqualTo(Instant.EPOCH);
        assertThat(pod.running()).isTrue();
    }

    @Test
    void aPodIsReadySinceItsConditionSaysSo() {
        String ready = "conditions: [{type: Ready, status: '%s', lastTransitionTime: @02:00}]";
        assertThat(pod("", "", ready.formatted("True")).readySince()).isEqualTo(at("02:00"));
        assertThat(pod("", "", ready.formatted("False")).readySince()).isNull();
        assertThat(pod("", "", "phase: Pending").readySince()).isNull();
    }

    @Test
    void aTerminatingPodEndsWithItsLastContainerButACrashedOneLivesOn() {
        String status = "phase: Running, containerStatuses: [{state: {terminated: {finishedAt: @02:00}}}, {state: %s}]";
        String ended = status.formatted("{terminated: {finishedAt: @03:00}}");
        assertThat(pod("deletionTimestamp: @04:00", "", ended).life())
                .isEqualTo(new Lifetime(Instant.EPOCH, at("03:01"), true));
        assertThat(pod("deletionTimestamp: @04:00", "", status.formatted("{running: {}}"))
                        .life()
                        .ended())
                .isFalse();
        assertThat(pod("", "", ended).life().ended()).isFalse();
    }

    @Test
    void probePortsAreThoseOfProbesAndHooksInContainersThatKeepRunning() {
        Pod pod = pod("", """
                containers: [
                  {ports: [{name: health, containerPort: 1}, {containerPort: 90}],
                   livenessProbe: {httpGet: {port: health}}, readinessProbe: {tcpSocket: {port: 2}},
                   startupProbe: {grpc: {port: 3}},
                   lifecycle: {postStart: {httpGet: {port: 4}}, preStop: {httpGet: {port: 5}}}},
                  {readinessProbe: {httpGet: {port: 15020}}, livenessProbe: {exec: {command: [ls]}},
                   env: [{name: ISTIO_KUBE_APP_PROBERS, value: '{"/app-health/a/readyz": {"httpGet": {"port": 6}}}'}]},
                  {env: [{name: ISTIO_KUBE_APP_PROBERS, value: '{"broken'}]}],
                initContainers: [
                  {restartPolicy: Always, readinessProbe: {httpGet: {port: 7}}},
                  {readinessProbe: {httpGet: {port: 91}}}]
                """, "");
        assertThat(pod.probePorts()).containsExactlyInAnyOrder(1, 2, 3, 4, 5, 6, 7, 15020);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ``                                                                 | 9090
            prometheus.io/port: '8080'                                         | 8080 9090
            prometheus.io/port: '81, 82', prometheus.io/scrape: 'true'         | 81 82 9090
            prometheus.io/scrape: 'true'                                       | 70 8080 9090
            prometheus.io/port: nonsense                                       | 9090
            k8s.grafana.com/metrics.portName: http                             | 8080 9090
            ad.datadoghq.com/web.checks: '{"url": "http://%%host%%:83/stats"}' | 83 9090
            """)
    void scrapePortsAreThoseMarkedByAnnotationOrName(String annotations, String ports) {
        Pod pod = pod("annotations: {" + annotations + "}", """
                containers: [{ports: [{name: http, containerPort: 8080}, {name: promo, containerPort: 70},
                                      {name: http-metrics, containerPort: 9090}]}]
                """, "");
        assertThat(pod.scrapePorts()).map(String::valueOf).containsExactlyInAnyOrder(ports.split(" "));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            true  | quay.io/prometheus/prometheus:v3 quay.io/prometheus-operator/prometheus-config-reloader:v1
            true  | mirror.example:5000/otel/opentelemetry-collector-contrib@sha256:0a
            true  | gcr.io/datadoghq/agent:7
            true  | victoriametrics/vmagent
            false | quay.io/prometheus/node-exporter:v1
            false | shop/agent:1
            false | shop/web:1 otel/opentelemetry-collector:1
            """)
    void aCollectorIsKnownByItsImages(boolean collector, String images) {
        String containers = "containers: [{image: '" + images.replace(" ", "'}, {image: '") + "'}]";
        assertThat(pod("", containers, "").collector()).isEqualTo(collector);
    }

    @ParameterizedTest
    @CsvSource({
        "250m, 0.25",
        "2, 2",
        "0.5, 0.5",
        "1500u, 0.0015",
        "1e3, 1000",
        "3k, 3000",
        "128M, 128e6",
        "1.5Gi, 1610612736",
        "1E, 1e18",
        "1E2, 100",
        "lots, 0",
        "-1, 0",
        "1e999999999, 0"
    })
    void quantitiesAreReadInEveryUnitAndAMalformedOneIsNothing(String text, double amount) {
        assertThat(pod("", "containers: [{resources: {requests: {cpu: '" + text + "'}}}]", "")
                        .requests())
                .isEqualTo(new ResourceRequests(amount, 0));
    }

    @Test
    void requestsAddUpAsForTheScheduler() {
        String spec = """
                containers: [{resources: {requests: {cpu: 1, memory: 10}}}, {resources: {limits: {cpu: 2, memory: 20}}}],
                initContainers: [{restartPolicy: Always, resources: {requests: {cpu: 4, memory: 40}}},
                                 {resources: {requests: {cpu: 1, memory: 100}}}],
                overhead: {cpu: 8}
                """;
        assertThat(pod("", spec, "").requests()).isEqualTo(new ResourceRequests(15, 140));
        assertThat(pod("", spec + ", resources: {requests: {memory: 500}}", "").requests())
                .isEqualTo(new ResourceRequests(15, 500));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            INGRESS | {}                                          | {image: 'docker.io/library/traefik:v3'}
            INGRESS | {}                                          | {image: example.test/ingress-nginx/controller}
            INGRESS | {app.kubernetes.io/name: ingress-nginx}     | {}
            INGRESS | {gateway.networking.k8s.io/gateway-name: a} | {image: envoy}
            DNS     | {}                                          | {ports: [{containerPort: 53, protocol: UDP}]}
            DNS     | {}                                          | {image: coredns/coredns}
            NONE    | {}                                          | {image: nginx}
            NONE    | {}                                          | {image: shop/web}, {image: traefik}
            """)
    void infrastructureIsKnownByItsImageLabelsOrPort(PodRole role, String labels, String containers) {
        assertThat(pod("labels: " + labels, "containers: [" + containers + "]", "")
                        .role())
                .isEqualTo(role);
    }

    @Test
    void aWorkloadsOwnLabelsAreKeptUntilTheyGoButNotThoseOfWhatItOwns() {
        Cluster cluster = new Cluster()
                .sees("00:00", "{kind: Deployment, metadata: {name: web, uid: d, labels: {ebb.dev/application: a}}}")
                .sees("00:00", """
                        {kind: ReplicaSet, metadata: {name: web-1, uid: r, labels: {ebb.dev/application: old},
                          ownerReferences: [{kind: Deployment, name: web, uid: d}]}}""");
        assertThat(cluster.inventory.labels().values()).containsExactly(new AppLabels("a", "", "", ""));
        cluster.sees("00:01", "{kind: Deployment, metadata: {name: web, uid: d}}");
        assertThat(cluster.inventory.labels()).isEmpty();
    }

    @Test
    void aCollectorIsKnownByItsLabel() {
        assertThat(pod("labels: {app.kubernetes.io/name: prometheus}", "", "").collector())
                .isTrue();
        assertThat(pod("labels: {app.kubernetes.io/name: prometheus-adapter}", "", "")
                        .collector())
                .isFalse();
    }

    @Test
    void whatBypassesTheNodesSocketsSaysWhy() {
        assertThat(pod("", "runtimeClassName: gvisor", "").unseenBecause()).contains("RuntimeClass gvisor");
        assertThat(pod("labels: {kubevirt.io: virt-launcher}", "", "").unseenBecause())
                .contains("KubeVirt");
        assertThat(pod("", "containers: [{ports: [{containerPort: 9, protocol: SCTP}]}]", "")
                        .unseenBecause())
                .contains("SCTP");
        assertThat(pod("", "runtimeClassName: nvidia", "").unseenBecause()).isEmpty();
    }
}
