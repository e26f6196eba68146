package dev.ebb.bpf;

import static dev.ebb.bpf.Watched.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.ebb.harness.NeedsKernel;
import dev.ebb.testbed.Actor;
import dev.ebb.testbed.Exchange;
import java.net.InetSocketAddress;
import org.assertj.core.groups.Tuple;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@NeedsKernel
class OriginTest extends OnTwoHosts {
    private static final Exchange EXCHANGE = Exchange.clientCloses(1, 1);

    @Test
    void theKubeletIsToldFromAUserAtTheSameAddressAndPort() {
        server.listenDualStack(8080).serve(EXCHANGE);
        Actor user = clientHost.unobserved().actor();
        try (Watched watched = new Watched(testbed)) {
            client.as("kubelet").call(serverHost.ipv4(8080), EXCHANGE, 2);
            client.as("kubelet-x").call(serverHost.ipv4(8080), EXCHANGE, 1);
            user.as("kubelet").call(serverHost.ipv4(8080), EXCHANGE, 1);
            awaitOrigins(
                    watched, tuple(cgroupOf(clientHost), true), tuple(cgroupOf(clientHost), false), tuple(0L, false));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"k3s-agent", "exe"})
    void anOriginSurvivesNat(String name) {
        clientHost.run(
                "nft",
                "add table ip t; add chain ip t out { type nat hook output priority -100; }; add rule ip t out ip daddr 10.77.0.250 tcp dport 80 dnat to "
                        + serverHost.ipv4().getHostAddress() + ":8080");
        server.listen(8080).serve(EXCHANGE);
        try (Watched watched = new Watched(testbed)) {
            client.as(name).call(new InetSocketAddress("10.77.0.250", 80), EXCHANGE, 1);
            awaitOrigins(watched, tuple(cgroupOf(clientHost), true));
        }
    }

    private static void awaitOrigins(Watched watched, Tuple... origins) {
        until(() -> {
            watched.poll();
            assertThat(watched.lastSeen.keySet())
                    .filteredOn(EdgeKey::serverSide)
                    .extracting(EdgeKey::originCgroup, EdgeKey::kubelet)
                    .containsExactlyInAnyOrder(origins);
        });
    }
}
