package dev.ebb.bpf;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.bpf.Watched.Totals;
import dev.ebb.harness.NeedsKernel;
import dev.ebb.testbed.Actor;
import dev.ebb.testbed.Datagram;
import dev.ebb.testbed.Exchange;
import dev.ebb.testbed.UdpSocket;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@NeedsKernel
class UdpTest extends OnTwoHosts {
    @Test
    void queriesAndRepliesAreOneEdgeInEachFamilyEvenInFragments() {
        server.udpDualStack(53).serve(4000);
        try (Watched watched = new Watched(testbed)) {
            client.query(serverHost.ipv4(53), 30, 2);
            client.queryConnected(serverHost.ipv4(53), 30, 3);
            client.query(serverHost.ipv6(53), 3000, 2);
            Map<String, Totals> expected = new HashMap<>(bothSides("udp", 53, new Totals(0, 0, 0, 150, 20_000)));
            expected.putAll(Watched.bothSides(
                    "udp", clientHost.ipv6(), serverHost.ipv6(), 53, new Totals(0, 0, 0, 6000, 8000)));
            watched.awaitExactly(expected);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {53, 8125, 51820})
    void aReplyThatComesAfterItsEdgeWasRetiredIsStillAReply(int port) {
        try (Watched watched = new Watched(testbed)) {
            UdpSocket service = server.udp(port);
            UdpSocket asker = client.udp();
            asker.sendTo(serverHost.ipv4(port), 10);
            Datagram query = service.receive();
            watched.poll();
            watched.pollAfter(Duration.ofHours(1));
            watched.pollAfter(Duration.ofHours(1));
            assertThat(watched.probe.edges()).isZero();

            service.sendTo(query.sender(), 20);
            asker.receive();
            watched.awaitExactly(bothSides("udp", port, new Totals(0, 0, 0, 10, 20)));
        }
    }

    @Test
    void whatMayAnswerAQueryOlderThanTheProbeIsInDoubtAtBothEnds() {
        UdpSocket service = server.udp(53);
        UdpSocket asker = client.udp();
        asker.sendTo(serverHost.ipv4(53), 10);
        Datagram query = service.receive();
        try (Watched watched = new Watched(testbed)) {
            service.sendTo(query.sender(), 20);
            asker.receive();
            watched.awaitExactly(Map.of(
                    Watched.name("doubt", "udp", clientHost.ipv4(), serverHost.ipv4(), 53), new Totals(0, 0, 0, 0, 20),
                    Watched.name(
                                    "doubt",
                                    "udp",
                                    serverHost.ipv4(),
                                    clientHost.ipv4(),
                                    query.sender().getPort()),
                            new Totals(0, 0, 0, 20, 0)));
        }
    }

    @Test
    void answersFromNewSocketsCountOnThePortThatWasAsked() {
        try (Watched watched = new Watched(testbed)) {
            UdpSocket service = server.udp(69);
            UdpSocket asker = client.udp();
            for (int transfer = 0; transfer < 3; transfer++) {
                asker.sendTo(serverHost.ipv4(69), 3);
                InetSocketAddress sender = service.receive().sender();
                UdpSocket data = server.udp().connect(sender);
                for (int block = 0; block < 2; block++) {
                    data.sendTo(sender, 500);
                    asker.sendTo(asker.receive().sender(), 4);
                    data.receive();
                }
            }

            watched.awaitExactly(bothSides("udp", 69, new Totals(0, 0, 0, 33, 3000)));
        }
    }

    @Test
    void aServerThatHasAnsweredCallsItsClientAsAClient() {
        try (Watched watched = new Watched(testbed)) {
            UdpSocket one = client.udp(7946);
            UdpSocket other = server.udp(7947);
            one.sendTo(serverHost.ipv4(7947), 1);
            other.sendTo(other.receive().sender(), 2);
            one.receive();
            one.serve(20);
            server.query(clientHost.ipv4(7946), 10, 2);

            Map<String, Totals> expected = new HashMap<>(bothSides("udp", 7947, new Totals(0, 0, 0, 1, 2)));
            expected.putAll(
                    Watched.bothSides("udp", serverHost.ipv4(), clientHost.ipv4(), 7946, new Totals(0, 0, 0, 20, 40)));
            watched.awaitExactly(expected);
        }
    }

    @Test
    void aSocketThatAsksFirstCanStillServe() {
        var third = testbed.host("third");
        third.actor().udp(3478).serve(8);
        UdpSocket both = server.udp(7777);
        try (Watched watched = new Watched(testbed)) {
            both.sendTo(third.ipv4(3478), 4);
            both.receive();
            both.serve(50);
            client.query(serverHost.ipv4(7777), 5, 3);
            Map<String, Totals> expected = new HashMap<>(bothSides("udp", 7777, new Totals(0, 0, 0, 15, 150)));
            expected.putAll(Watched.bothSides("udp", serverHost.ipv4(), third.ipv4(), 3478, new Totals(0, 0, 0, 4, 8)));
            watched.awaitExactly(expected);
        }
    }

    @Test
    void aStormOfNewSocketsLeavesTcpExact() {
        Exchange exchange = Exchange.clientCloses(64, 64);
        server.listen(80).serve(exchange);
        server.udp(53).serve(100);
        Actor resolver = clientHost.actor();
        try (Watched watched = new Watched(testbed, 8)) {
            var storm = CompletableFuture.runAsync(() -> resolver.queryConnected(serverHost.ipv4(53), 40, 15_000));
            client.call(serverHost.ipv4(80), exchange, 5_000);
            storm.join();
            Map<String, Totals> expected =
                    new HashMap<>(bothSides("tcp", 80, new Totals(5_000, 0, 0, 320_000, 320_000)));
            expected.putAll(bothSides("udp", 53, new Totals(0, 0, 0, 600_000, 1_500_000)));
            watched.awaitExactly(expected);
            assertThat(watched.probe.losses()).isEqualTo(new Probe.Losses(0, 0, 0));
        }
    }
}
