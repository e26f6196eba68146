package dev.ebb.bpf;

import static dev.ebb.bpf.Watched.name;
import static dev.ebb.bpf.Watched.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.bpf.Watched.Totals;
import dev.ebb.harness.NeedsKernel;
import dev.ebb.testbed.Connection;
import dev.ebb.testbed.Dial;
import dev.ebb.testbed.Exchange;
import dev.ebb.testbed.Listener;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@NeedsKernel
class TcpTest extends OnTwoHosts {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void tenThousandShortConnectionsAreOneEdgeWhicheverEndCloses(boolean serverCloses) {
        Exchange exchange = new Exchange(37, 211, serverCloses);
        server.listen(80).serve(exchange);
        try (Watched watched = new Watched(testbed)) {
            client.call(serverHost.ipv4(80), exchange, 10_000);
            watched.awaitExactly(bothSides("tcp", 80, new Totals(10_000, 0, 0, 370_000, 2_110_000)));
            assertThat(watched.probe.edges()).isEqualTo(2);
        }
    }

    /** The probe's array has 8,192 entries, so the short connections come upon those of the open ones. */
    @Test
    void socketsThatShareAnEntryAreCountedApartAndKeepTheirCgroups() {
        Exchange exchange = Exchange.clientCloses(1, 2);
        server.listen(81).serve(exchange);
        try (Watched watched = new Watched(testbed)) {
            Listener listener = server.listen(80);
            List<Map.Entry<Connection, Connection>> open = Stream.generate(
                            () -> Map.entry(client.connect(serverHost.ipv4(80)), listener.accept()))
                    .limit(300)
                    .toList();

            client.call(serverHost.ipv4(81), exchange, 10_000);
            open.forEach(ends -> ends.getKey().sendTo(ends.getValue(), 7));

            Map<String, Totals> expected = new HashMap<>(bothSides("tcp", 80, new Totals(300, 0, 300, 2100, 0)));
            expected.putAll(bothSides("tcp", 81, new Totals(10_000, 0, 0, 10_000, 20_000)));
            watched.awaitExactly(expected);
            assertThat(watched.lastSeen.keySet())
                    .extracting(EdgeKey::cgroup)
                    .containsOnly(cgroupOf(clientHost), cgroupOf(serverHost));
        }
    }

    @Test
    void clientsOnSeveralCpusShareOneEdgeExactly() {
        Exchange exchange = Exchange.clientCloses(5, 3000);
        server.listen(80).serve(exchange);
        var clients = Stream.generate(clientHost::actor).limit(4).toList();
        try (Watched watched = new Watched(testbed)) {
            clients.stream()
                    .map(each -> CompletableFuture.runAsync(
                            () -> each.call(serverHost.ipv4(80), exchange, 1000), Thread::startVirtualThread))
                    .toList()
                    .forEach(CompletableFuture::join);
            watched.awaitExactly(bothSides("tcp", 80, new Totals(4000, 0, 0, 20_000, 12_000_000)));
        }
    }

    @Test
    void ipv6IsCountedAndAMappedAddressIsItsIpv4Self() {
        Exchange exchange = Exchange.clientCloses(10, 20);
        server.listenDualStack(80).serve(exchange);
        try (Watched watched = new Watched(testbed)) {
            client.call(serverHost.ipv6(80), exchange, 3);
            client.call(serverHost.ipv4(80), exchange, 2);
            client.call(Dial.to(serverHost.ipv4(80)).dualStack(), exchange, 5);

            Map<String, Totals> expected = new HashMap<>(bothSides("tcp", 80, new Totals(7, 0, 0, 70, 140)));
            expected.putAll(
                    Watched.bothSides("tcp", clientHost.ipv6(), serverHost.ipv6(), 80, new Totals(3, 0, 0, 30, 60)));
            watched.awaitExactly(expected);
            assertThat(watched.probe.edges()).isEqualTo(4);
        }
    }

    @Test
    void aRefusedAttemptIsFailedAndSeen() {
        try (Watched watched = new Watched(testbed)) {
            long before = System.nanoTime();
            client.connectRefused(serverHost.ipv4(81));
            client.connectRefused(serverHost.ipv4(81));
            watched.awaitExactly(
                    Map.of(name("client", "tcp", clientHost.ipv4(), serverHost.ipv4(), 81), new Totals(0, 2, 0, 0, 0)));
            assertThat(watched.lastSeen.values()).singleElement().matches(nanos -> nanos > before - 20_000_000);
        }
    }

    @Test
    void aConnectionIsOpenBeforeItsFirstByteAndUntilBothEndsHaveClosed() {
        Listener listener = server.listen(80);
        try (Watched watched = new Watched(testbed)) {
            Connection near = client.connect(serverHost.ipv4(80));
            watched.awaitExactly(bothSides("tcp", 80, new Totals(1, 0, 1, 0, 0)));
            assertThat(watched.lastSeen.keySet())
                    .extracting(EdgeKey::cgroup)
                    .containsExactlyInAnyOrder(cgroupOf(clientHost), cgroupOf(serverHost));

            Connection far = listener.accept();
            near.send(4);
            near.halfClose();
            far.receive(4);
            far.awaitEnd();
            far.sendTo(near, 9);
            watched.awaitExactly(bothSides("tcp", 80, new Totals(1, 0, 1, 4, 9)));

            far.close();
            near.awaitEnd();
            watched.awaitExactly(bothSides("tcp", 80, new Totals(1, 0, 0, 4, 9)));
        }
    }

    @Test
    void aResetClosesAConnectionAndIsNoFailure() {
        Listener listener = server.listen(80);
        try (Watched watched = new Watched(testbed)) {
            Connection near = client.connect(serverHost.ipv4(80));
            near.sendTo(listener.accept(), 100);
            near.reset();
            watched.awaitExactly(bothSides("tcp", 80, new Totals(1, 0, 0, 100, 0)));
        }
    }

    @Test
    void retransmissionsAddNoBytes() {
        // Before the socket's hook at one end, and after it at the other.
        serverHost.run(
                "nft",
                "add table inet t; add chain inet t c { type filter hook input priority 0; }; add rule inet t c tcp dport 80 numgen inc mod 23 == 22 drop");
        clientHost.run(
                "nft",
                "add table inet t; add chain inet t c { type filter hook input priority 0; }; add rule inet t c tcp sport 80 numgen inc mod 29 == 28 drop");
        Listener listener = server.listen(80);
        try (Watched watched = new Watched(testbed)) {
            Connection near = client.connect(serverHost.ipv4(80));
            Connection far = listener.accept();
            near.sendTo(far, 5_000_000);
            far.sendTo(near, 3_000_000);
            near.close();
            far.close();
            watched.awaitExactly(bothSides("tcp", 80, new Totals(1, 0, 0, 5_000_000, 3_000_000)));
            assertThat(List.of(clientHost, serverHost)).allMatch(host -> counter(host, "TcpRetransSegs") > 0);
        }
    }

    @Test
    void bytesAreExactPastTheWrapOfSequenceNumbers() {
        long bytes = (1L << 32) + 12_345;
        Listener listener = server.listen(80);
        try (Watched watched = new Watched(testbed)) {
            client.connect(serverHost.ipv4(80)).sendTo(listener.accept(), bytes);
            watched.awaitExactly(bothSides("tcp", 80, new Totals(1, 0, 1, bytes, 0)));
        }
    }

    @Test
    void keepAlivesAndClosesAreNoActivityButAByteIs() {
        Listener listener = server.listen(80);
        try (Watched watched = new Watched(testbed)) {
            Connection near = client.connect(Dial.to(serverHost.ipv4(80)).keptAlive());
            Connection far = listener.accept();
            watched.awaitExactly(bothSides("tcp", 80, new Totals(1, 0, 1, 0, 0)));
            Map<EdgeKey, Long> opened = Map.copyOf(watched.lastSeen);

            until(() -> assertThat(counter(clientHost, "TcpExtTCPKeepAlive")).isGreaterThanOrEqualTo(2));
            watched.poll();
            assertThat(watched.lastSeen).isEqualTo(opened);

            near.sendTo(far, 1);
            watched.awaitExactly(bothSides("tcp", 80, new Totals(1, 0, 1, 1, 0)));
            Map<EdgeKey, Long> used = Map.copyOf(watched.lastSeen);
            assertThat(used)
                    .hasSize(2)
                    .allSatisfy((key, nanos) -> assertThat(nanos).isGreaterThan(opened.get(key)));

            until(() -> assertThat(counter(clientHost, "TcpExtTCPKeepAlive")).isGreaterThanOrEqualTo(3));
            near.close();
            far.close();
            watched.awaitExactly(bothSides("tcp", 80, new Totals(1, 0, 0, 1, 0)));
            assertThat(watched.lastSeen).isEqualTo(used);
        }
    }
}
