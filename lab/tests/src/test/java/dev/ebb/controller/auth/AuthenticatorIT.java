package dev.ebb.controller.auth;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.ebb.common.SteadyClock;
import dev.ebb.controller.Controller;
import dev.ebb.controller.grpc.ControllerServer;
import dev.ebb.controller.store.Store;
import dev.ebb.harness.Lab;
import dev.ebb.harness.Run;
import dev.ebb.inventory.Inventory;
import dev.ebb.kube.ApiEndpoint;
import dev.ebb.kube.Installation;
import dev.ebb.kube.KubeClients;
import dev.ebb.kube.installation.PublishedAuthorities;
import dev.ebb.kube.installation.ViewerToken;
import dev.ebb.v1.ApplicationServiceGrpc;
import dev.ebb.v1.CopyStoreRequest;
import dev.ebb.v1.CostServiceGrpc;
import dev.ebb.v1.Filter;
import dev.ebb.v1.GetActivityRequest;
import dev.ebb.v1.GetApplicationsRequest;
import dev.ebb.v1.GetCostsRequest;
import dev.ebb.v1.GetExplanationRequest;
import dev.ebb.v1.GetMapRequest;
import dev.ebb.v1.GetNodesRequest;
import dev.ebb.v1.GetRecommendationsRequest;
import dev.ebb.v1.GetSavingsRequest;
import dev.ebb.v1.Hello;
import dev.ebb.v1.IngestServiceGrpc;
import dev.ebb.v1.MapServiceGrpc;
import dev.ebb.v1.Peer;
import dev.ebb.v1.ReplicaServiceGrpc;
import dev.ebb.v1.ReportRequest;
import dev.ebb.v1.ReportResponse;
import dev.ebb.v1.WatchRequest;
import dev.ebb.wire.Failure;
import dev.ebb.wire.SecureDialer;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import io.grpc.StatusException;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthCheckResponse.ServingStatus;
import io.grpc.health.v1.HealthGrpc;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.stub.BlockingClientCall;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Deque;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each party has only the rights that daemonset.yaml gives it. */
@Tag("cluster")
class AuthenticatorIT {
    @RegisterExtension
    static final Lab lab = Lab.controlPlane();

    private static final Installation EBB = new Installation("ebb-system");
    private static final String OK = "OK";

    private final Deque<AutoCloseable> open = new ConcurrentLinkedDeque<>();
    private volatile Duration ahead = Duration.ZERO;
    private KubernetesClient asController;
    private PublishedAuthorities authorities;

    @TempDir
    Path directory;

    @BeforeAll
    static void install() {
        lab.kubectl("apply", "-f", Lab.ROOT.resolve("daemonset.yaml").toString());
        lab.kubectl("create", "namespace", "shop");
    }

    @BeforeEach
    void startAfresh() throws IOException {
        kubectl("patch secret ebb-tls --type=merge -p {\"data\":null}");
        kubectl("patch configmap ebb-ca --type=merge -p {\"data\":null}");
        asController = client("ebb-controller");
        authorities = new PublishedAuthorities(ApiEndpoint.of(client("ebb-agent")), EBB);
    }

    @AfterEach
    void closeAll() throws Exception {
        while (!open.isEmpty()) {
            open.pop().close();
        }
    }

    private static String kubectl(String line) {
        return lab.kubectl(("-n ebb-system " + line).split(" ", -1)).strip();
    }

    private static String token(String account) {
        return kubectl("create token --audience=ebb " + account);
    }

    private static String podToken(String pod, String account, String node) {
        kubectl("run %s --image=none --overrides={\"spec\":{\"nodeName\":\"%s\",\"serviceAccountName\":\"%s\"}}"
                .formatted(pod, node, account));
        return token(account + " --bound-object-kind=Pod --bound-object-name=" + pod);
    }

    private static String shopViewerToken(String account) {
        kubectl("-n shop create serviceaccount " + account);
        kubectl("-n shop create rolebinding %1$s --clusterrole=ebb-viewer --serviceaccount=shop:%1$s"
                .formatted(account));
        return token("-n shop " + account);
    }

    private KubernetesClient client(String account) throws IOException {
        String user = "{token: " + kubectl("create token " + account) + "}";
        KubernetesClient client = KubeClients.client(Files.writeString(
                directory.resolve(account),
                Files.readString(lab.kubeconfig()).replaceFirst("\\{client-certificate.*", user)));
        open.push(client);
        return client;
    }

    private ControllerServer controller(Path certificates) throws IOException, InterruptedException {
        Authenticator authenticator = new Authenticator(
                asController, EBB, certificates, () -> Instant.now().plus(ahead), Duration.ofMillis(300));
        open.push(authenticator);
        Store store = Store.open(
                Files.createTempDirectory(directory, "data"),
                Inventory.fixed(),
                new SteadyClock(),
                Controller.Settings.DEFAULT);
        ControllerServer server = new ControllerServer(store, loopback(0), authenticator);
        open.push(server);
        return server;
    }

    private ManagedChannel dial(
            ControllerServer server, String name, Supplier<String> trusted, Supplier<String> token) {
        ManagedChannel channel = new SecureDialer(name, trusted, token).dial(loopback(server.port()));
        open.push(channel::shutdownNow);
        return channel;
    }

    private ManagedChannel dial(ControllerServer server, String token) {
        return dial(server, EBB.serverName(), authorities, () -> token);
    }

    private static InetSocketAddress loopback(int port) {
        return new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
    }

    private static String outcome(Callable<?> call) throws Exception {
        try {
            call.call();
            return OK;
        } catch (StatusException e) {
            return e.getMessage() + (e.getCause() == null ? "" : ": " + KubeClients.cause(e));
        }
    }

    private static Filter in(String namespace) {
        return Filter.newBuilder().setNamespace(namespace).build();
    }

    private static String read(ManagedChannel channel, String namespace) throws Exception {
        return outcome(() -> MapServiceGrpc.newBlockingV2Stub(channel)
                .getMap(GetMapRequest.newBuilder().setFilter(in(namespace)).build()));
    }

    private static BlockingClientCall<ReportRequest, ReportResponse> stream(ManagedChannel channel) {
        return IngestServiceGrpc.newBlockingV2Stub(channel).report();
    }

    private static String report(BlockingClientCall<ReportRequest, ReportResponse> stream, String node)
            throws Exception {
        return outcome(() -> {
            stream.write(ReportRequest.newBuilder()
                    .setHello(Hello.newBuilder()
                            .setNode(node)
                            .setRun(UUID.randomUUID().toString()))
                    .build());
            return stream.read();
        });
    }

    @Test
    void aCallNeedsTlsAndATokenThatIsMeantForEbb() throws Exception {
        ControllerServer server = controller(null);
        String token = token("ebb-viewer");
        ManagedChannel plain = NettyChannelBuilder.forAddress(loopback(server.port()))
                .usePlaintext()
                .build();
        open.push(plain::shutdownNow);

        assertThat(read(dial(server, token), "")).isEqualTo(OK);
        assertThat(read(plain, "")).startsWith("UNAVAILABLE");
        assertThat(read(dial(server, ""), "")).startsWith("UNAUTHENTICATED: the call needs the header");
        for (String bad : List.of(
                "rubbish",
                token.substring(0, token.length() - 8),
                kubectl("create token ebb-viewer"),
                kubectl("create token ebb-viewer --audience=vault"))) {
            assertThat(read(dial(server, bad), ""))
                    .startsWith("UNAUTHENTICATED")
                    .contains("audience 'ebb'");
        }
        assertThat(HealthGrpc.newBlockingV2Stub(dial(server, ""))
                        .check(HealthCheckRequest.getDefaultInstance())
                        .getStatus())
                .isEqualTo(ServingStatus.SERVING);
    }

    @Test
    void aClientTrustsOnlyThePublishedAuthorityAndTheControllersName() throws Exception {
        ControllerServer server = controller(null);
        String token = token("ebb-viewer");
        String other = Files.readString(lab.pki().resolve("ca.crt"));

        assertThat(read(dial(server, EBB.serverName(), () -> other, () -> token), ""))
                .contains("not from a trusted authority");
        assertThat(read(dial(server, "ebb-controller.shop.svc", authorities, () -> token), ""))
                .contains("No subject alternative DNS name matching");
    }

    @Test
    void aViewerOfOneNamespaceReadsThatAndNothingElse() throws Exception {
        ManagedChannel channel = dial(controller(null), shopViewerToken("clerk"));

        assertThat(read(channel, "shop")).isEqualTo(OK);
        assertThat(read(channel, "default"))
                .isEqualTo("PERMISSION_DENIED: system:serviceaccount:shop:clerk may not get maps.ebb.dev in the"
                        + " namespace default");
        assertThat(read(channel, "")).startsWith("PERMISSION_DENIED").endsWith("in all namespaces");
        assertThat(read(channel, "shop/../default")).startsWith("INVALID_ARGUMENT");
    }

    @Test
    void costsNeedTheSameRightAndOnlyAControllerMayCopyTheStore() throws Exception {
        var server = controller(null);
        var costs = CostServiceGrpc.newBlockingV2Stub(dial(server, shopViewerToken("accountant")));

        for (String namespace : List.of("shop", "default", "")) {
            assertThat(List.of(
                            outcome(() -> costs.getSavings(GetSavingsRequest.newBuilder()
                                    .setFilter(in(namespace))
                                    .build())),
                            outcome(() -> costs.getCosts(GetCostsRequest.newBuilder()
                                    .setFilter(in(namespace))
                                    .build()))))
                    .allMatch(each -> each.startsWith(namespace.equals("shop") ? OK : "PERMISSION_DENIED"));
        }
        assertThat(outcome(() -> costs.getNodes(GetNodesRequest.getDefaultInstance())))
                .startsWith("PERMISSION_DENIED");
        for (String account : List.of("ebb-viewer", "ebb-agent", "ebb-controller")) {
            var replica = ReplicaServiceGrpc.newBlockingV2Stub(dial(server, token(account)));
            assertThat(outcome(() -> replica.copyStore(CopyStoreRequest.getDefaultInstance())
                            .read()))
                    .as("a controller is refused only as it names no version of the store")
                    .startsWith(account.equals("ebb-controller") ? "FAILED_PRECONDITION" : "PERMISSION_DENIED");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "shop, OK, NOT_FOUND",
        "default, PERMISSION_DENIED, PERMISSION_DENIED",
        "'', PERMISSION_DENIED, PERMISSION_DENIED"
    })
    void questionsAboutApplicationsNeedTheSameRight(String namespace, Status.Code listed, Status.Code explained)
            throws Exception {
        var stub = ApplicationServiceGrpc.newBlockingV2Stub(
                dial(controller(null), shopViewerToken("analyst" + namespace)));
        Filter filter = in(namespace);
        Peer workload =
                Peer.newBuilder().setNamespace(namespace).setName("absent").build();

        assertThat(List.of(
                        outcome(() -> stub.getApplications(GetApplicationsRequest.newBuilder()
                                .setFilter(filter)
                                .build())),
                        outcome(() -> stub.getRecommendations(GetRecommendationsRequest.newBuilder()
                                .setFilter(filter)
                                .build())),
                        outcome(() -> stub.getActivity(GetActivityRequest.newBuilder()
                                .setFilter(filter)
                                .build()))))
                .allMatch(each -> listed == Status.Code.OK ? each.equals(OK) : each.startsWith(listed.name()));
        assertThat(outcome(() -> stub.getExplanation(
                        GetExplanationRequest.newBuilder().setWorkload(workload).build())))
                .startsWith(explained.name());
    }

    @Test
    void anAgentReportsForItsOwnNodeAndDoesNothingElse() throws Exception {
        ControllerServer server = controller(null);
        lab.apply("{apiVersion: v1, kind: Node, metadata: {name: node1}}");
        ManagedChannel agent = dial(server, podToken("agent", "ebb-agent", "node1"));

        assertThat(report(stream(agent), "node1")).isEqualTo(OK);
        assertThat(report(stream(agent), "node2"))
                .isEqualTo("PERMISSION_DENIED: the token can report only for the node node1");
        assertThat(read(agent, "")).startsWith("PERMISSION_DENIED");
        assertThat(report(stream(dial(server, token("ebb-agent"))), "")).contains("can report for none");
        assertThat(report(stream(dial(server, podToken("neighbour", "ebb-viewer", "node1"))), "node1"))
                .contains("may not create reports.ebb.dev");
    }

    @Test
    void aTokenThatNamesOnlyItsPodSpeaksForThatPodsNode() throws Exception {
        ControllerServer server = controller(null);
        String token = podToken("early", "ebb-agent", "");
        Run.of(
                        lab.on("outside", "kubectl", "-n", "ebb-system", "create", "-f", "-"),
                        "{apiVersion: v1, kind: Binding, metadata: {name: early}, target: {name: node3}}")
                .output();

        assertThat(report(stream(dial(server, token)), "node3")).isEqualTo(OK);
        assertThat(report(stream(dial(server, token)), "node1")).contains("only for the node node3");
    }

    @Test
    void aStreamEndsWhenItsRightIsTakenAway() throws Exception {
        ControllerServer server = controller(null);
        var watch = MapServiceGrpc.newBlockingV2Stub(dial(server, shopViewerToken("leaver")))
                .watch(WatchRequest.newBuilder().setFilter(in("shop")).build());
        watch.read();

        kubectl("-n shop delete rolebinding leaver");
        keepTimeFlying();

        assertThat(outcome(watch::read)).startsWith("PERMISSION_DENIED");
    }

    @Test
    void anAgentsStreamEndsWithItsPod() throws Exception {
        ControllerServer server = controller(null);
        lab.apply("{apiVersion: v1, kind: Node, metadata: {name: node2}}");
        var stream = stream(dial(server, podToken("mortal", "ebb-agent", "node2")));
        assertThat(report(stream, "node2")).isEqualTo(OK);

        kubectl("delete pod mortal --force");
        keepTimeFlying();

        assertThat(outcome(stream::read)).startsWith("UNAUTHENTICATED");
        ManagedChannel heir = dial(server, podToken("heir", "ebb-agent", "node2"));
        assertThat(report(stream(heir), "node2"))
                .as("the node is free for the next agent")
                .isEqualTo(OK);
    }

    /** The API server has caches of its own, so one step past the gate's is not enough. */
    private void keepTimeFlying() {
        ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
        open.push(timer::shutdownNow);
        var _ = timer.scheduleAtFixedRate(() -> advance(ReviewCache.FRESH), 0, 1, TimeUnit.SECONDS);
    }

    private synchronized void advance(Duration step) {
        ahead = ahead.plus(step);
    }

    @Test
    void whileTheApiServerIsDownKnownCallersGoOnAndStrangersWait() throws Exception {
        ControllerServer server = controller(null);
        String known = token("ebb-viewer");
        String stranger = token("ebb-viewer --duration=2h");
        assertThat(read(dial(server, known), "")).isEqualTo(OK);

        lab.stopApiServer();
        try {
            advance(Duration.ofMinutes(2));
            assertThat(read(dial(server, known), "")).isEqualTo(OK);
            assertThat(read(dial(server, stranger), "")).startsWith("UNAVAILABLE: the controller can't check");
        } finally {
            lab.startApiServer();
        }
        await().atMost(Duration.ofMinutes(1)).until(() -> read(dial(server, stranger), ""), OK::equals);
    }

    @Test
    void replicasThatStartTogetherShareOneAuthorityAndReplaceALostOne() throws Exception {
        String token = token("ebb-viewer");
        Callable<ControllerServer> start = () -> controller(null);
        List<Future<ControllerServer>> replicas;
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            replicas = threads.invokeAll(List.of(start, start, start));
        }
        String first = authorities.get();
        for (Future<ControllerServer> replica : replicas) {
            assertThat(read(dial(replica.get(), token), "")).isEqualTo(OK);
        }

        kubectl("patch secret ebb-tls --type=merge -p {\"data\":null}");
        await().until(authorities::get, now -> !now.equals(first));
        for (Future<ControllerServer> replica : replicas) {
            await().until(() -> read(dial(replica.get(), token), ""), OK::equals);
        }
    }

    @Test
    void aCertificateIsRenewedBeforeItExpiresUnderTheSameAuthority() throws Exception {
        advance(Duration.ofDays(-95));
        ControllerServer server = controller(null);
        String token = token("ebb-viewer");
        String authority = authorities.get();
        assertThat(read(dial(server, token), "")).as("by the client's clock").contains("NotAfter");

        advance(Duration.ofDays(61));
        await().until(() -> read(dial(server, token), ""), OK::equals);
        assertThat(authorities.get()).isEqualTo(authority);
    }

    @ParameterizedTest
    @ValueSource(strings = {"genrsa -traditional 2048", "ecparam -genkey -name prime256v1"})
    void aUsersCertificateIsServedAndReloadedButNeverReplacedByABadOne(String generate) throws Exception {
        String script = ("openssl %s >tls.key && openssl req -x509 -key tls.key -subj /CN=own -out tls.crt"
                        + " -addext subjectAltName=DNS:%s")
                .formatted(generate, EBB.serverName());
        ProcessBuilder issue = new ProcessBuilder("sh", "-c", script).directory(directory.toFile());
        String token = token("ebb-viewer");
        assertThatThrownBy(() -> controller(directory))
                .isInstanceOf(Failure.class)
                .hasMessageContaining("tls.crt: no such file");
        Run.of(issue, "").output();
        ControllerServer server = controller(directory);
        assertThat(read(dial(server, token), "")).isEqualTo(OK);

        Run.of(issue, "").output();
        await().until(authorities::get, Files.readString(directory.resolve("tls.crt"))::equals);
        assertThat(read(dial(server, token), "")).isEqualTo(OK);

        Files.writeString(directory.resolve("tls.key"), "half written");
        await().during(Duration.ofSeconds(1)).until(() -> read(dial(server, token), ""), OK::equals);
        assertThat(kubectl("get secret ebb-tls -o=jsonpath={.data}")).isEmpty();
    }

    @Test
    void aControllerWithoutItsChartSaysSo() {
        assertThatThrownBy(() -> Authenticator.open(asController, new Installation("shop"), null))
                .isInstanceOf(Failure.class)
                .hasMessageContainingAll("ebb-tls", "forbidden", "chart installed in the namespace shop");
    }

    @Test
    void aUserGetsTheTokenOfTheWidestViewerThatTheyMayUse() throws Exception {
        ControllerServer server = controller(null);
        kubectl("create serviceaccount user");
        ApiEndpoint user = ApiEndpoint.of(client("user"));
        assertThat(new PublishedAuthorities(user, EBB).get()).contains("CERTIFICATE");
        assertThatThrownBy(new ViewerToken(user, EBB, "")::get).hasMessageContaining("pass -n");
        assertThatThrownBy(new ViewerToken(user, EBB, "shop")::get).hasMessageContaining("forbidden");

        kubectl("-n shop create rolebinding user --clusterrole=edit --serviceaccount=ebb-system:user");
        String owners =
                await().ignoreExceptions().until(new ViewerToken(user, EBB, "shop")::get, token -> !token.isEmpty());
        assertThat(read(dial(server, owners), "shop")).isEqualTo(OK);
        assertThat(List.of(read(dial(server, owners), ""), read(dial(server, owners), "default")))
                .allMatch(each -> each.startsWith("PERMISSION_DENIED"));

        shopViewerToken("ebb-viewer");
        ManagedChannel narrow = dial(server, new ViewerToken(user, EBB, "shop").get());
        assertThat(read(narrow, "shop")).isEqualTo(OK);
        assertThat(read(narrow, "")).startsWith("PERMISSION_DENIED");

        kubectl("create rolebinding user --role=ebb-view-all --serviceaccount=ebb-system:user");
        await().ignoreExceptions()
                .until(() -> read(dial(server, new ViewerToken(user, EBB, "").get()), ""), OK::equals);
    }
}
