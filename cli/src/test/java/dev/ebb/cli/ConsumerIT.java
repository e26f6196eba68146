package dev.ebb.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.protobuf.ByteString;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.Descriptors.MethodDescriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.util.JsonFormat;
import com.sun.net.httpserver.HttpServer;
import dev.ebb.agent.Agent;
import dev.ebb.agent.capture.Capture;
import dev.ebb.agent.capture.file.CaptureSource;
import dev.ebb.agent.uplink.Uplinks;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.read.ClusterFile;
import dev.ebb.wire.Dialer;
import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthCheckResponse.ServingStatus;
import io.grpc.health.v1.HealthGrpc;
import io.grpc.protobuf.ProtoUtils;
import io.grpc.reflection.v1.ServerReflectionGrpc;
import io.grpc.reflection.v1.ServerReflectionRequest;
import io.grpc.reflection.v1.ServerReflectionResponse;
import io.grpc.reflection.v1.ServiceResponse;
import io.grpc.stub.ClientCalls;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What other programs get from a running {@code ebb controller}. */
class ConsumerIT {
    private static final Path ROOT = Path.of(System.getProperty("ebb.root"));
    private static final Path SHOP = ROOT.resolve("test-fixtures/shop.yaml");
    private static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    @TempDir
    private static Path directory;

    private static Process controller;
    private static String address;
    private static InetSocketAddress socket;
    private static ManagedChannel channel;

    @BeforeAll
    static void startController() throws IOException {
        controller = new ProcessBuilder(
                        ROOT.resolve("ebb").toString(),
                        "controller",
                        "--listen=127.0.0.1:0",
                        "--data=" + directory,
                        "--cluster=" + SHOP)
                .start();
        address = controller
                .errorReader(UTF_8)
                .lines()
                .filter(line -> line.startsWith("listening on "))
                .findFirst()
                .orElseThrow()
                .replace("listening on ", "");
        socket = new InetSocketAddress(
                InetAddress.ofLiteral("127.0.0.1"), Integer.parseInt(address.replace("127.0.0.1:", "")));
        channel = Dialer.PLAINTEXT.dial(socket);
    }

    @AfterAll
    static void stopController() {
        controller.destroy();
        controller.onExit().join();
        channel.shutdownNow();
    }

    @Test
    void theExampleFollowsEdgesAndIdlenessWithProtoAlone() throws IOException {
        Path target = ROOT.resolve("examples/consumer/target");
        assertThat(target.resolve("lib").toFile().list())
                .filteredOn(name -> name.startsWith("ebb-"))
                .singleElement()
                .asString()
                .startsWith("ebb-proto-");
        Path output = directory.resolve("consumer.out");
        Process consumer = new ProcessBuilder(
                        JAVA, "-jar", target.resolve("consumer.jar").toString(), address, "1")
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        Inventory inventory = ClusterFile.read(List.of(SHOP), _ -> {});
        var agent = new Agent("node1", inventory, InstantSource.system(), 100);
        try (var uplinks = new Uplinks(agent, List.of(socket), Dialer.PLAINTEXT)) {
            await().atMost(Duration.ofMinutes(1))
                    .untilAsserted(() -> assertThat(Files.readString(output)).contains("reports is UNKNOWN"));

            Capture.read(
                    List.of(CaptureSource.of(ROOT.resolve("test-fixtures/shop.pcap"))),
                    inventory,
                    false,
                    agent,
                    _ -> {});
            Instant start = Instant.now();

            await().atMost(Duration.ofMinutes(1)).pollInSameThread().untilAsserted(() -> {
                agent.observed(start, Instant.now());
                uplinks.step();
                assertThat(Files.readString(output)).contains("web -> api:8080", "api -> db:5432", "reports is IDLE");
            });
        } finally {
            consumer.destroy();
        }
    }

    private static Replayed ask(String line) {
        List<String> words = List.of((line + " --controller=" + address).split(" ", -1));
        return Replayed.command(words.getFirst(), words.stream().skip(1).toArray());
    }

    @Test
    void aCommandTakesNamesAndFormatsAsKubectlDoes() {
        for (String line : List.of(
                "idle deploy/api",
                "idle -n shop api",
                "idle -A shop/deployments.apps/api",
                "idle shop/deployment/api")) {
            assertThat(ask(line + " -o name").out()).as(line).isEqualToIgnoringNewLines("shop/deployment/api");
        }
        assertThat(ask("idle sts/db -o yaml").out())
                .contains("kind: StatefulSet")
                .doesNotContain("api");
        assertThat(ask("why shop/deploy/api -o json").out()).contains("\"api\"");
        assertThat(ask("why -n shop deploy/api").status()).isZero();
        assertThat(ask("idle -n shop -o wide").out()).contains("StatefulSet");

        Replayed mistyped = ask("idle -n shpo");
        assertThat(mistyped.status()).isOne();
        assertThat(mistyped.err()).contains("shpo");
    }

    @Test
    void aWatchPrintsTheAnswerAndGoesOn() {
        try (Run run = Run.ebb("idle", "-w", "-o", "name", "--controller", address)) {
            Run.until(() -> assertThat(run.out()).containsOnlyOnce("shop/statefulset/db"));
            assertThat(ProcessHandle.of(run.pid())).isPresent();
        }
    }

    @Test
    void anotherProgramsPortGetsASentence() throws IOException {
        HttpServer other = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        other.start();
        try (Run run = Run.ebb(
                "idle", "--controller", "127.0.0.1:" + other.getAddress().getPort())) {
            assertThat(run.status()).isOne();
            assertThat(run.err())
                    .hasLineCount(1)
                    .doesNotContain("Hex dump", "Exception")
                    .contains("port");
        } finally {
            other.stop(0);
        }
    }

    @Test
    void healthSaysServing() {
        assertThat(HealthGrpc.newBlockingStub(channel)
                        .check(HealthCheckRequest.getDefaultInstance())
                        .getStatus())
                .isEqualTo(ServingStatus.SERVING);
    }

    @Test
    void reflectionListsTheServices() throws Exception {
        assertThat(reflect(ServerReflectionRequest.newBuilder().setListServices(""))
                        .getListServicesResponse()
                        .getServiceList())
                .extracting(ServiceResponse::getName)
                .contains("ebb.v1.MapService", "ebb.v1.IngestService", "grpc.health.v1.Health");
    }

    @Test
    void reflectionTellsEnoughToCallWithNoStubs() throws Exception {
        var files = new HashMap<String, FileDescriptorProto>();
        var answer = reflect(ServerReflectionRequest.newBuilder().setFileContainingSymbol("ebb.v1.MapService"));
        for (ByteString bytes : answer.getFileDescriptorResponse().getFileDescriptorProtoList()) {
            FileDescriptorProto file = FileDescriptorProto.parseFrom(bytes);
            files.put(file.getName(), file);
        }
        MethodDescriptor method = link("ebb/v1/map_service.proto", files)
                .findServiceByName("MapService")
                .findMethodByName("GetIdleness");
        DynamicMessage.Builder request = DynamicMessage.newBuilder(method.getInputType());
        JsonFormat.parser().merge("{\"filter\": {\"workload\": \"db\"}, \"idleAfter\": \"60s\"}", request);

        DynamicMessage response =
                ClientCalls.blockingUnaryCall(channel, unary(method), CallOptions.DEFAULT, request.build());

        assertThat(JsonFormat.printer().print(response))
                .contains("StatefulSet", "\"db\"")
                .doesNotContain("\"reports\"");
    }

    private static ServerReflectionResponse reflect(ServerReflectionRequest.Builder request) throws Exception {
        var call = ServerReflectionGrpc.newBlockingV2Stub(channel).serverReflectionInfo();
        call.write(request.build());
        call.halfClose();
        return call.read();
    }

    private static FileDescriptor link(String name, Map<String, FileDescriptorProto> files) throws Exception {
        var imports = new ArrayList<FileDescriptor>();
        for (String imported : files.get(name).getDependencyList()) {
            imports.add(link(imported, files));
        }
        return FileDescriptor.buildFrom(files.get(name), imports.toArray(FileDescriptor[]::new));
    }

    private static io.grpc.MethodDescriptor<DynamicMessage, DynamicMessage> unary(MethodDescriptor method) {
        return io.grpc.MethodDescriptor.newBuilder(
                        ProtoUtils.marshaller(DynamicMessage.getDefaultInstance(method.getInputType())),
                        ProtoUtils.marshaller(DynamicMessage.getDefaultInstance(method.getOutputType())))
                .setType(io.grpc.MethodDescriptor.MethodType.UNARY)
                .setFullMethodName(method.getService().getFullName() + "/" + method.getName())
                .build();
    }
}
