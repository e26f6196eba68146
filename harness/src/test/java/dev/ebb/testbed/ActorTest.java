package dev.ebb.testbed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.harness.NeedsKernel;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@NeedsKernel
class ActorTest {
    private static Testbed testbed;
    private static Host left;
    private static Host right;
    private static Actor client;
    private static Actor server;

    @BeforeAll
    static void start() {
        testbed = Testbed.create();
        left = testbed.host("left");
        right = testbed.host("right");
        client = left.actor();
        server = right.actor();
    }

    @AfterAll
    static void stop() {
        testbed.close();
    }

    @Test
    void aCaptureHoldsEveryOneOfManyShortConnections(@TempDir Path directory) {
        var exchange = Exchange.serverCloses(10, 20);
        Listener listener = server.listen(80).serve(exchange);
        Tcpdump capture = testbed.tcpdump(directory.resolve("short.pcap"), "tcp port 80");

        client.call(right.ipv4(80), exchange, 2000);
        listener.awaitServed(2000);

        String packets = left.run("tcpdump", "-Z", "root", "-nr", capture.stop().toString());
        assertThat(packets.lines().filter(line -> line.contains("length 20"))).hasSize(2000);
    }

    @Test
    void aCaptureOnLoopbackHoldsTheLastPacket(@TempDir Path directory) {
        Tcpdump capture = left.tcpdump("lo", directory.resolve("lo.pcap"), "udp");

        client.udp().sendTo(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 9999), 7);

        assertThat(left.run("tcpdump", "-Z", "root", "-nr", capture.stop().toString()))
                .containsOnlyOnce("UDP, length 7");
    }

    @Test
    void aDualStackListenerServesBothFamilies() {
        var exchange = Exchange.clientCloses(1, 2);
        Listener listener = server.listenDualStack(81).serve(exchange);

        client.call(right.ipv4(81), exchange, 1);
        client.call(right.ipv6(81), exchange, 1);
        client.call(Dial.to(right.ipv4(81)).dualStack(), exchange, 1);

        listener.awaitServed(3);
        assertThat(right.run("ss", "-Hltn", "sport = 81")).contains("*:81");
    }

    @Test
    void aConnectionOutlivesItsListenerAndCarriesBytesAfterAHalfClose() {
        Listener listener = server.listen(82);
        Connection near = client.connect(right.ipv4(82));
        Connection far = listener.accept();
        listener.close();
        client.connectRefused(right.ipv4(82));

        near.halfClose();
        far.awaitEnd();
        far.sendTo(near, 20_000_000);

        assertThat(left.run("ss", "-Htni", "dport = 82")).contains("bytes_received:20000000 ");
    }

    @Test
    void aResetReachesTheOtherEnd() {
        Listener listener = server.listen(83);
        Connection near = client.connect(right.ipv4(83));

        listener.accept().reset();

        assertThatThrownBy(() -> near.receive(1))
                .hasMessageContaining("receive on left")
                .hasMessageContaining("reset");
    }

    @Test
    void aDialChoosesItsSourceAndKeepAlive() {
        left.run("ip", "address", "add", "10.77.0.200/24", "dev", "eth0");
        server.listen(84);

        client.connect(Dial.to(right.ipv4(84))
                .from(InetAddress.ofLiteral("10.77.0.200"))
                .keptAlive());

        assertThat(left.run("ss", "-Htno", "dport = 84")).contains("10.77.0.200:", "keepalive");
    }

    @Test
    void anAttemptThatShouldBeRefusedFailsIfItIsAccepted() {
        server.listen(85);

        assertThatThrownBy(() -> client.connectRefused(right.ipv4(85))).hasMessageContaining("accepted");
    }

    @Test
    void aDatagramCanBeAnsweredLater() {
        UdpSocket service = server.udpDualStack(53);
        UdpSocket asker = client.udpDualStack(0).connect(right.ipv6(53));

        asker.sendTo(right.ipv6(53), 30);
        Datagram query = service.receive();
        service.sendTo(query.sender(), 90);

        assertThat(query).isEqualTo(new Datagram(asker.localAddress(), 30));
        assertThat(asker.receive()).isEqualTo(new Datagram(right.ipv6(53), 90));
    }

    @Test
    void everyQueryIsSentAndAnswered(@TempDir Path directory) {
        server.udp(5300).serve(60);
        Tcpdump capture = testbed.tcpdump(directory.resolve("udp.pcap"), "udp port 5300");

        client.query(right.ipv4(5300), 20, 50);
        client.queryConnected(right.ipv4(5300), 20, 50);

        String packets = left.run("tcpdump", "-Z", "root", "-nr", capture.stop().toString());
        assertThat(packets.lines().filter(line -> line.endsWith("length 60"))).hasSize(100);
    }

    @Test
    void theKernelSeesTheThreadName() throws IOException {
        client.as("kubelet").connectRefused(right.ipv4(86));

        var names = new ArrayList<String>();
        try (var threads = Files.newDirectoryStream(Path.of("/proc/" + client.pid() + "/task"))) {
            for (Path thread : threads) {
                names.add(Files.readString(thread.resolve("comm")).strip());
            }
        }
        assertThat(names).contains("kubelet");
    }
}
