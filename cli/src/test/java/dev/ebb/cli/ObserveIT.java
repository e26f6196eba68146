package dev.ebb.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.ebb.harness.NeedsKernel;
import dev.ebb.testbed.Actor;
import dev.ebb.testbed.Connection;
import dev.ebb.testbed.Dial;
import dev.ebb.testbed.Exchange;
import dev.ebb.testbed.Host;
import dev.ebb.testbed.Listener;
import dev.ebb.testbed.Tcpdump;
import dev.ebb.testbed.Testbed;
import dev.ebb.v1.GetMapResponse;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@NeedsKernel
class ObserveIT {
    private static final Exchange EXCHANGE = Exchange.clientCloses(37, 211);

    @AutoClose
    private final Testbed testbed = Testbed.create();

    private final Pods pods = new Pods(testbed);
    private final Host web = pods.add("web");
    private final Host api = pods.add("api");

    @TempDir
    Path directory;

    private Run observeWithNames() throws IOException {
        return Run.ebb("observe", "--cgroup", testbed.cgroup(), "--cluster", pods.file(directory), "-o", "json")
                .observing();
    }

    private static GetMapResponse result(Run observe) {
        assertThat(observe.stop()).as(observe::err).isZero();
        return Run.map(observe.out());
    }

    @Test
    void tenThousandShortConnectionsAreExactlyOneEdgeInTheShapeOfTheContract() {
        Listener listener = api.actor().listen(80).serve(EXCHANGE);
        try (Run observe =
                Run.ebb("observe", "--cgroup", testbed.cgroup(), "-o", "json").observing()) {
            web.actor().call(api.ipv4(80), EXCHANGE, 10_000);
            listener.awaitServed(10_000);

            GetMapResponse map = result(observe);
            assertThat(Run.edges(map)).containsExactly("10.77.0.2>10.77.0.3:80/TCP USE 10000/0/0 370000/2110000");
            assertThat(observe.err()).isEqualTo("observing\n");
            JsonObject json = JsonParser.parseString(observe.out()).getAsJsonObject();
            assertThat(json.getAsJsonArray("gaps")).isEmpty();
            JsonObject edge = json.getAsJsonArray("edges").get(0).getAsJsonObject();
            assertThat(List.of(json.get("asOf"), edge.remove("firstSeen"), edge.remove("lastSeen")))
                    .allMatch(time -> time.getAsString().matches("\\d{4}-.*Z"));
            assertThat(edge).isEqualTo(JsonParser.parseString("""
                    {"client": {"group": "", "kind": "Address", "namespace": "", "name": "10.77.0.2"},
                     "server": {"group": "", "kind": "Address", "namespace": "", "name": "10.77.0.3"},
                     "port": 80, "protocol": "TCP", "via": [], "class": "USE",
                     "connections": "10000", "failed": "0", "open": "0",
                     "bytesToServer": "370000", "bytesToClient": "2110000"}"""));
        }
    }

    @Test
    void theProbeAndAReplayOfTcpdumpsCaptureAgree() throws IOException {
        Actor client = web.actor();
        Actor server = api.actor();
        Actor stranger = testbed.outsider("stranger").actor();
        Exchange brief = Exchange.serverCloses(5, 9);
        Listener shop = server.listenDualStack(80).serve(EXCHANGE);
        Listener hasty = server.listen(81).serve(brief);
        Listener bulk = server.listen(82);
        server.udpDualStack(53).serve(3000);
        try (Run observe = observeWithNames();
                Tcpdump tcpdump = testbed.tcpdump(directory.resolve("all.pcap"))) {
            client.call(api.ipv4(80), EXCHANGE, 200);
            client.call(api.ipv6(80), EXCHANGE, 100);
            stranger.call(api.ipv4(80), EXCHANGE, 10);
            client.call(api.ipv4(81), brief, 50);
            client.connectRefused(api.ipv4(83));
            client.query(api.ipv4(53), 40, 5);
            client.queryConnected(api.ipv6(53), 40, 5);
            Connection kept = client.connect(Dial.to(api.ipv4(82)).keptAlive());
            bulk.accept().sendTo(kept, 3_000_000);
            Connection broken = client.connect(api.ipv4(82));
            broken.sendTo(bulk.accept(), 1_000);
            broken.reset();
            shop.awaitServed(310);
            hasty.awaitServed(50);

            Path capture = tcpdump.stop();
            List<String> probed = Run.edges(result(observe));
            assertThat(probed)
                    .containsExactly(
                            "10.77.0.4>api:80/TCP USE 10/0/0 370/2110",
                            "web>api:53/UDP USE 0/0/0 400/30000",
                            "web>api:80/TCP USE 300/0/0 11100/63300",
                            "web>api:81/TCP USE 50/0/0 250/450",
                            "web>api:82/TCP USE 2/0/1 1000/3000000",
                            "web>api:83/TCP USE 0/1/0 0/0");
            assertThat(Run.edges(
                            Run.map(Run.output("replay", capture, "--cluster", pods.file(directory), "-o", "json"))))
                    .isEqualTo(probed);
        }
    }

    @Test
    void theKubeletAPodsOwnLoopbackAndAPortForwardGetTheirClasses() throws IOException {
        Listener listener = api.actor().listenDualStack(8080).serve(EXCHANGE);
        Actor node = testbed.host("node").actor();
        InetSocketAddress loopback = new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 8080);
        try (Run observe = observeWithNames()) {
            node.as("kubelet").call(api.ipv4(8080), EXCHANGE, 1);
            node.call(api.ipv4(8080), EXCHANGE, 2);
            web.actor().as("kubelet").call(api.ipv4(8080), EXCHANGE, 3);
            pods.sidecar(api).actor().call(loopback, EXCHANGE, 4);
            api.inCgroup("containerd").actor().call(loopback, EXCHANGE, 5);
            listener.awaitServed(15);
            assertThat(Run.edges(result(observe)))
                    .contains(
                            "10.77.0.4>api:8080/TCP PROBE 1/0/0 37/211",
                            "10.77.0.4>api:8080/TCP USE 2/0/0 74/422",
                            "web>api:8080/TCP USE 3/0/0 111/633",
                            "api>api:8080/TCP LOCAL 4/0/0 148/844",
                            "127.0.0.1>api:8080/TCP USE 5/0/0 185/1055")
                    .hasSize(5);
        }
    }

    @Test
    void aMeshSidecarThatTakesInboundTrafficMakesOneUse() throws IOException {
        api.run(
                "nft",
                "add table ip mesh; add chain ip mesh in { type nat hook prerouting priority -100; }; add rule ip mesh in tcp dport 80 redirect to 15006");
        Actor envoy = pods.sidecar(api).actor();
        Listener inbound = envoy.listen(15006).serve(EXCHANGE);
        Listener app = api.actor().listen(80).serve(EXCHANGE);
        try (Run observe = observeWithNames()) {
            web.actor().call(api.ipv4(80), EXCHANGE, 3);
            envoy.call(
                    Dial.to(api.ipv4(80)).from(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.6"), 0)),
                    EXCHANGE,
                    3);
            inbound.awaitServed(3);
            app.awaitServed(3);
            assertThat(Run.edges(result(observe)))
                    .containsExactly("api>api:80/TCP LOCAL 3/0/0 111/633", "web>api:15006/TCP USE 3/0/0 111/633");
        }
    }

    @Test
    void withNoControllerTheAgentPrintsJsonLinesAndTakesItsSettingsFromVariables() throws IOException {
        api.actor().listen(80).serve(EXCHANGE);
        Map<String, String> settings =
                Map.of("EBB_CLUSTER", pods.file(directory).toString());
        try (Run agent = new Run(List.of(), settings, "agent", "--cgroup", testbed.cgroup()).observing()) {
            web.actor().call(api.ipv4(80), EXCHANGE, 2);
            Run.until(() ->
                    assertThat(agent.out()).contains("\"name\":\"api\"", "\"connections\":\"2\"", "\"coveredToAge\""));
            assertThat(agent.stop()).isZero();
            assertThat(agent.out().lines())
                    .allMatch(line -> JsonParser.parseString(line).isJsonObject());
        }
    }

    @Test
    void withForItEndsByItselfAndPrintsATable() {
        assertThat(Run.output("observe", "--cgroup", testbed.cgroup(), "--for", "1s"))
                .isEqualTo("No traffic seen.\n");
    }
}
