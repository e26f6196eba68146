package dev.ebb.cli.netpol;

import static dev.ebb.cli.Replayed.LAB;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.cli.Replayed;
import dev.ebb.cli.netpol.PolicyEvaluator.Call;
import dev.ebb.cli.netpol.PolicyEvaluator.Endpoint;
import dev.ebb.common.Times;
import dev.ebb.operator.admin.netpol.MapCoverage;
import dev.ebb.operator.snapshot.WakerObjects;
import dev.ebb.v1.GetActivityResponse;
import dev.ebb.v1.GetMapResponse;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** {@code ebb network-policy} on captures, held against an evaluator of its own. */
class NetworkPolicyTest {
    private static final List<String> PEERS = List.of(
            "{podSelector: {}}",
            "{podSelector: {matchLabels: {tier: t0}}}",
            "{podSelector: {matchExpressions: [{key: app, operator: NotIn, values: [w1, w2]}]}}",
            "{podSelector: {matchExpressions: [{key: none, operator: DoesNotExist}]}, namespaceSelector: {}}",
            "{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: tools}}}",
            "{namespaceSelector: {}, podSelector: {matchLabels: {app: w1}}}",
            "{ipBlock: {cidr: 192.0.2.0/24}}",
            "{ipBlock: {cidr: 0.0.0.0/0, except: [10.0.0.0/8]}}",
            "{ipBlock: {cidr: '::/0'}}");
    private static final List<String> PORTS = List.of(
            "{port: 8080}",
            "{port: main}",
            "{protocol: UDP}",
            "{port: 8000, endPort: 9999}",
            "{port: 5432, protocol: UDP}");
    private static final List<String> SUBJECTS = List.of("{}", "{matchLabels: {tier: t1}}", "{matchLabels: {app: w2}}");
    private static final List<String> TYPES =
            List.of("", "policyTypes: [Ingress]", "policyTypes: [Egress]", "policyTypes: [Ingress, Egress]");

    @TempDir
    private Path folder;

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("ebb.seeds", 20));
    }

    private Replayed run(DrawnCluster cluster, List<Call> calls, String... options) throws IOException {
        return run(cluster, DrawnCluster.capture(calls), options);
    }

    private Replayed run(DrawnCluster cluster, byte[] packets, String... options) throws IOException {
        Path objects = Files.writeString(folder.resolve("cluster.yaml"), cluster.objects());
        Path capture = Files.write(folder.resolve("calls.pcap"), packets);
        return Replayed.command(
                "network-policy",
                Stream.concat(Stream.of(capture, "--cluster", objects, "-n", "shop"), Stream.of(options))
                        .toArray());
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void thePoliciesAdmitWhatWasSentAndNothingElseWhateverItsOrder(int seed) throws IOException {
        DrawnCluster cluster = new DrawnCluster(new Random(seed));

        Replayed made = run(cluster, cluster.sent, "--least-coverage=5m");

        assertThat(made.status()).as(made.err()).isZero();
        assertThat(cluster.possible().filter(PolicyEvaluator.of(made.out())::admits))
                .containsExactlyElementsOf(cluster.sent);
        assertThat(run(cluster, cluster.sent.reversed(), "--least-coverage=5m").out())
                .isEqualTo(made.out());
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aCheckListsJustWhatThePoliciesWouldBlock(int seed) throws IOException {
        Random random = new Random(seed);
        DrawnCluster cluster = new DrawnCluster(random);
        String policies = IntStream.range(0, 4).mapToObj(i -> policy(i, random)).collect(Collectors.joining());
        PolicyEvaluator evaluator = PolicyEvaluator.of(policies);
        Map<Endpoint, String> names = cluster.endpoints.inverse();
        List<String> blocked = cluster.sent.stream()
                .filter(call -> !evaluator.admits(call))
                .map(call -> String.join(
                        " ", names.get(call.from()), names.get(call.to()), call.port() + "/" + call.protocol()))
                .toList();

        Replayed checked =
                run(cluster, cluster.sent, "--check=" + Files.writeString(folder.resolve("policies.yaml"), policies));

        assertThat(checked.out()
                        .lines()
                        .skip(1)
                        .map(line -> line.replaceAll(" +", " ").replaceFirst(" the .*", "")))
                .as(policies + checked.err())
                .containsExactlyInAnyOrderElementsOf(blocked);
        assertThat(checked.status()).isEqualTo(blocked.isEmpty() ? 0 : 1);
    }

    private static String policy(int number, Random random) {
        Function<List<String>, String> one = all -> all.get(random.nextInt(all.size()));
        Function<Supplier<String>, String> some =
                each -> Stream.generate(each).limit(random.nextInt(3)).toList().toString();
        Function<String, String> rules = peers -> some.apply(() -> "{%s: %s, ports: %s}"
                .formatted(peers, some.apply(() -> one.apply(PEERS)), some.apply(() -> one.apply(PORTS))));
        return """
                ---
                apiVersion: networking.k8s.io/v1
                kind: NetworkPolicy
                metadata: {namespace: %s, name: p%d}
                spec:
                  podSelector: %s
                  ingress: %s
                  egress: %s
                  %s
                """.formatted(
                        number == 0 ? "tools" : "shop",
                        number,
                        one.apply(SUBJECTS),
                        rules.apply("from"),
                        rules.apply("to"),
                        one.apply(TYPES));
    }

    @Test
    void aShortCaptureIsRefusedUnlessItIsForced() throws IOException {
        DrawnCluster cluster = new DrawnCluster(new Random(0));

        Replayed refused = run(cluster, cluster.sent);
        Replayed forced = run(cluster, cluster.sent, "--force");

        assertThat(refused.status()).isOne();
        assertThat(refused.out()).isEmpty();
        assertThat(refused.err()).hasLineCount(1).contains("the capture spans only", "--force");
        assertThat(forced.status()).isZero();
        assertThat(forced.err()).contains("traffic may be missing");
        assertThat(PolicyEvaluator.of(forced.out()).policies()).hasSize(4);
    }

    @Test
    void aCaptureThatIsLongEnoughButHasAGapIsRefusedUnlessItIsForced() throws IOException {
        DrawnCluster cluster = new DrawnCluster(new Random(0));
        byte[] whole = DrawnCluster.capture(cluster.sent);
        byte[] cutOff = Arrays.copyOf(whole, whole.length - 10);

        Replayed refused = run(cluster, cutOff, "--least-coverage=5m");
        Replayed forced = run(cluster, cutOff, "--least-coverage=5m", "--force");

        assertThat(refused.status()).isOne();
        assertThat(refused.out()).isEmpty();
        assertThat(refused.err())
                .contains("the map has a gap", "cut off", "--force")
                .doesNotContain("spans only");
        assertThat(forced.status()).isZero();
        assertThat(forced.err()).contains("traffic may be missing, since the map has a gap");
    }

    @Test
    void aControllersGapCountsIfItIsOpenOrEndedWithinTheLeastCoverage() {
        Instant now = Instant.parse("2026-01-05T10:00:00Z");
        GetMapResponse.Builder map = GetMapResponse.newBuilder().setAsOf(Times.proto(now));
        map.addGapsBuilder().setDetail("old").setTo(Times.proto(now.minusSeconds(3_601)));
        map.addGapsBuilder().setDetail("recent").setNode("node1").setTo(Times.proto(now.minusSeconds(3_599)));
        map.addGapsBuilder().setDetail("open");

        assertThat(MapCoverage.doubts(map.build(), GetActivityResponse.getDefaultInstance(), Duration.ofHours(1)))
                .containsExactly("the map has a gap on node1: recent", "the map has a gap: open");
    }

    @Test
    @ResourceLock("System.in")
    void aCheckReadsStandardInput() throws IOException {
        DrawnCluster cluster = new DrawnCluster(new Random(0));
        List<Call> calls =
                List.of(new Call(cluster.endpoints.get("shop/w1"), cluster.endpoints.get("shop/w2"), "TCP", 5432));
        InputStream original = System.in;
        try {
            System.setIn(new ByteArrayInputStream(
                    run(cluster, calls, "--force").out().getBytes(UTF_8)));
            Replayed own = run(cluster, calls, "--check", "-");
            System.setIn(new ByteArrayInputStream(
                    run(cluster, calls, "--force").out().replace("5432", "5433").getBytes(UTF_8)));
            Replayed other = run(cluster, calls, "--check", "-");

            assertThat(own.status()).as(own.err()).isZero();
            assertThat(own.out()).contains("They would block none");
            assertThat(other.status()).isOne();
            assertThat(other.out().lines().skip(1))
                    .singleElement()
                    .asString()
                    .contains("shop/w1", "shop/w2", "5432/TCP");
        } finally {
            System.setIn(original);
        }
    }

    @Test
    void anIngressControllerThatWasSeenIsAdmittedToEveryRouteAndNoOtherCallerIs() throws IOException {
        DrawnCluster cluster = new DrawnCluster(new Random(0));
        Endpoint traefik = cluster.addTool("traefik");
        cluster.addTool("contour");
        cluster.addRoute("w1", 8080);
        cluster.addRoute("w2", 9090);
        Call visited = new Call(traefik, cluster.endpoints.get("shop/w1"), "TCP", 8080);
        Call unvisited = new Call(traefik, cluster.endpoints.get("shop/w2"), "TCP", 9090);
        Call ordinary = new Call(cluster.endpoints.get("tools/w1"), visited.to(), "TCP", 8080);

        Replayed seen = run(cluster, List.of(visited, ordinary), "--force");
        Replayed unseen = run(cluster, List.of(ordinary), "--force");

        assertThat(cluster.possible().filter(PolicyEvaluator.of(seen.out())::admits))
                .containsExactlyInAnyOrder(visited, unvisited, ordinary);
        assertThat(seen.err()).doesNotContain("nothing was seen to come in");
        assertThat(cluster.possible().filter(PolicyEvaluator.of(unseen.out())::admits))
                .containsExactly(ordinary);
        assertThat(unseen.err()).contains("nothing was seen to come in through the Ingress shop/w2");
    }

    @Test
    void aScrapeIsAdmittedThoughItIsNoUse() throws IOException {
        DrawnCluster cluster = new DrawnCluster(new Random(0));
        Call scrape = new Call(cluster.addTool("prometheus"), cluster.endpoints.get("shop/w1"), "TCP", 9090);

        Replayed made = run(cluster, List.of(scrape), "--force");

        assertThat(Replayed.of(folder.resolve("calls.pcap"), "--cluster", folder.resolve("cluster.yaml"), "-o", "json")
                        .out())
                .contains("SCRAPE");
        assertThat(cluster.possible().filter(PolicyEvaluator.of(made.out())::admits))
                .containsExactly(scrape);
    }

    @Test
    void lookupsAndWakersAreAdmittedThoughNoneWasSeen() throws IOException {
        DrawnCluster cluster = new DrawnCluster(new Random(0));
        Endpoint web = cluster.endpoints.get("shop/w1");
        Endpoint db = cluster.endpoints.get("shop/w2");
        Endpoint dns = new Endpoint("kube-system", Map.of("k8s-app", "kube-dns"), "10.244.0.53", Map.of());
        Endpoint waker = new Endpoint("shop", WakerObjects.LABELS, "10.244.0.99", Map.of());

        PolicyEvaluator policies = PolicyEvaluator.of(
                run(cluster, List.of(new Call(web, db, "TCP", 5432)), "--force").out());

        assertThat(List.of(
                        new Call(db, dns, "UDP", 53),
                        new Call(db, dns, "TCP", 53),
                        new Call(web, waker, "TCP", 20100),
                        new Call(waker, db, "TCP", 5432)))
                .allMatch(policies::admits);
        assertThat(List.of(
                        new Call(db, dns, "TCP", 9153),
                        new Call(db, waker, "TCP", 20100),
                        new Call(waker, web, "TCP", 5432)))
                .noneMatch(policies::admits);
    }

    @Test
    void aRealClustersCallsThroughNodePortsAreAdmittedAtThePodsOwnPortsAndItsProbesNeedNothing() {
        Replayed made = Replayed.command(
                "network-policy",
                LAB.resolve("nodeport/node1.pcap.gz"),
                "--cluster",
                LAB.resolve("cluster.yaml"),
                "--force");
        PolicyEvaluator policies = PolicyEvaluator.of(made.out());
        Endpoint user = Endpoint.outside("10.77.0.3");
        Endpoint web = new Endpoint("default", Map.of("app", "web"), "10.244.1.2", Map.of());

        assertThat(List.of(new Call(user, web, "TCP", 8080), new Call(user, web, "UDP", 5300)))
                .allMatch(policies::admits);
        assertThat(List.of(new Call(user, web, "TCP", 80), new Call(Endpoint.outside("10.77.0.11"), web, "TCP", 8080)))
                .noneMatch(policies::admits);
        assertThat(made.err()).contains("default/client gets no policy, as it has no label");
    }
}
