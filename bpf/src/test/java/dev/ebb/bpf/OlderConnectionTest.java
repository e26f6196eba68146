package dev.ebb.bpf;

import static dev.ebb.bpf.Watched.name;
import static dev.ebb.bpf.Watched.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.bpf.Watched.Totals;
import dev.ebb.harness.NeedsKernel;
import dev.ebb.harness.Run;
import dev.ebb.testbed.Connection;
import dev.ebb.testbed.Dial;
import dev.ebb.testbed.Exchange;
import dev.ebb.testbed.Host;
import dev.ebb.testbed.Listener;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@NeedsKernel
class OlderConnectionTest extends OnTwoHosts {
    @ParameterizedTest
    @CsvSource({
        "900, 2049, false, true, client, server",
        "50000, 60000, false, false, client, server",
        "80, 40000, true, true, client, doubt",
        "50000, 900, false, true, doubt, server"
    })
    void aListenerMarksTheServerAndOfAnEndWithNoneOnlyTheLowerPortIsInDoubt(
            int port, int clientPort, boolean listenerCloses, boolean serverSpeaks, String nearSide, String farSide) {
        Listener listener = server.listenDualStack(port);
        Connection near = client.connect(Dial.to(serverHost.ipv4(port)).from(clientHost.ipv4(clientPort)));
        Connection far = listener.accept();
        near.sendTo(far, 1000);
        if (listenerCloses) {
            listener.close();
        }
        try (Watched watched = new Watched(testbed)) {
            if (serverSpeaks) {
                far.sendTo(near, 7);
            } else {
                near.sendTo(far, 7);
            }
            long toServer = serverSpeaks ? 0 : 7;
            LongFunction<Map<String, Totals>> withOpen = open -> {
                Totals totals = new Totals(0, 0, open, toServer, 7 - toServer);
                String farName = name(farSide, "tcp", clientHost.ipv4(), serverHost.ipv4(), port);
                return nearSide.equals("client")
                        ? Map.of(
                                farName,
                                totals,
                                name("client", "tcp", clientHost.ipv4(), serverHost.ipv4(), port),
                                totals)
                        : Map.of(
                                farName,
                                totals,
                                name("doubt", "tcp", serverHost.ipv4(), clientHost.ipv4(), clientPort),
                                new Totals(0, 0, open, 7 - toServer, toServer));
            };
            watched.awaitExactly(withOpen.apply(1));

            near.close();
            far.close();
            watched.awaitExactly(withOpen.apply(0));
        }
    }

    @Test
    void aRestartBesideAPoolCountsNoConnectionAgain() {
        Exchange exchange = Exchange.clientCloses(3, 5);
        server.listen(serverHost.ipv6(5432)).serve(exchange);
        List<Connection> pool = new ArrayList<>();
        try (Watched first = new Watched(testbed)) {
            for (int i = 0; i < 10; i++) {
                pool.add(client.connect(serverHost.ipv6(5432)));
            }
            first.awaitExactly(
                    Watched.bothSides("tcp", clientHost.ipv6(), serverHost.ipv6(), 5432, new Totals(10, 0, 10, 0, 0)));
        }
        try (Watched second = new Watched(testbed)) {
            pool.forEach(connection -> connection.exchange(exchange));
            pool.getFirst().close();
            second.awaitExactly(
                    Watched.bothSides("tcp", clientHost.ipv6(), serverHost.ipv6(), 5432, new Totals(0, 0, 9, 30, 50)));
        }
    }

    @Test
    void atTheTopOfATreeNoHookIsOfAKindThatCiliumRemovesAndItsEndIsStillSeen(@TempDir Path top) {
        Listener listener = server.listen(80);
        Connection near = client.connect(serverHost.ipv4(80));
        Connection far = listener.accept();
        run("mount", "--bind", testbed.cgroup().toString(), top.toString());
        try (Watched watched = new Watched(top, Probe.DEFAULT_MAX_EDGES)) {
            assertThat(run("bpftool", "cgroup", "show", top.toString())
                            .lines()
                            .skip(1)
                            .map(line -> line.split(" +", -1)[1]))
                    .containsExactlyInAnyOrder(
                            "cgroup_inet_ingress", "cgroup_inet_egress", "cgroup_inet_sock_create", "cgroup_sock_ops");
            near.sendTo(far, 7);
            watched.awaitExactly(bothSides("tcp", 80, new Totals(0, 0, 1, 7, 0)));

            near.close();
            far.close();
            watched.awaitExactly(bothSides("tcp", 80, new Totals(0, 0, 0, 7, 0)));
        } finally {
            run("umount", top.toString());
        }
    }

    private static String run(String... command) {
        return Run.of(new ProcessBuilder(command), "").output();
    }

    @Test
    void oneThatIsOnlyKeptAliveIsOpenAndNeverSeen() {
        server.listen(80);
        client.connect(Dial.to(serverHost.ipv4(80)).keptAlive());
        try (Watched watched = new Watched(testbed)) {
            watched.awaitExactly(bothSides("tcp", 80, new Totals(0, 0, 1, 0, 0)));
            assertThat(watched.lastSeen.values()).containsExactly(0L, 0L);
        }
    }

    @Test
    void onLoopbackItsClientsCgroupIsFound() {
        Host sidecar = serverHost.inCgroup("sidecar");
        Listener listener = server.listen(80);
        Connection near = sidecar.actor().connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), 80));
        Connection far = listener.accept();
        try (Watched watched = new Watched(testbed)) {
            near.sendTo(far, 1);
            watched.poll();
            assertThat(watched.lastSeen.keySet())
                    .filteredOn(EdgeKey::serverSide)
                    .extracting(EdgeKey::originCgroup)
                    .containsExactly(cgroupOf(sidecar));
        }
    }

    @Test
    void connectionsThatOpenAndCloseWhileItAttachesLeaveOneEdgeWithNothingOpen() {
        Exchange exchange = Exchange.serverCloses(1, 1);
        server.listen(80).serve(exchange);
        for (int round = 0; round < 10; round++) {
            AtomicBoolean attached = new AtomicBoolean();
            CompletableFuture<Void> traffic = CompletableFuture.runAsync(() -> {
                for (int batch = 0; batch < 1000 && !attached.get(); batch++) {
                    client.call(serverHost.ipv4(80), exchange, 50);
                }
                client.call(serverHost.ipv4(80), exchange, 1);
            });
            try (Watched watched = new Watched(testbed)) {
                attached.set(true);
                traffic.join();
                until(() -> assertThat(watched.poll())
                        .containsOnlyKeys(
                                name("client", "tcp", clientHost.ipv4(), serverHost.ipv4(), 80),
                                name("server", "tcp", clientHost.ipv4(), serverHost.ipv4(), 80))
                        .allSatisfy((_, totals) -> assertThat(List.of(totals.open(), totals.failed()))
                                .containsOnly(0L)));
            }
        }
    }
}
