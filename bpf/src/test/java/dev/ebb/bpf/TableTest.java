package dev.ebb.bpf;

import static dev.ebb.bpf.Watched.name;
import static dev.ebb.bpf.Watched.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.bpf.Watched.Totals;
import dev.ebb.harness.NeedsKernel;
import dev.ebb.testbed.Actor;
import dev.ebb.testbed.Connection;
import dev.ebb.testbed.Dial;
import dev.ebb.testbed.Exchange;
import dev.ebb.testbed.Host;
import java.net.InetAddress;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

@NeedsKernel
class TableTest extends OnTwoHosts {
    private static final Exchange EXCHANGE = Exchange.clientCloses(10, 20);
    private static final InetAddress FOLDED = Watched.address(0, 0);

    /** An unobserved host that can call from any address in 10.78.0.0/24. */
    private Actor crowd() {
        Host crowd = testbed.outsider("crowd");
        crowd.run("ip", "route", "add", "local", "10.78.0.0/24", "dev", "lo");
        serverHost.run("ip", "route", "add", "10.78.0.0/24", "via", crowd.ipv4().getHostAddress());
        return crowd.actor();
    }

    private void callFrom(Actor crowd, int firstAddress, int addresses) {
        for (int i = firstAddress; i < firstAddress + addresses; i++) {
            crowd.call(Dial.to(serverHost.ipv4(80)).from(InetAddress.ofLiteral("10.78.0." + i)), EXCHANGE, 1);
        }
    }

    @Test
    void clientsBeyondAFullTableAreFoldedAndQuietSlotsAreUsedAgain() {
        server.listen(80).serve(EXCHANGE);
        Actor crowd = crowd();
        try (Watched watched = new Watched(testbed, 16)) {
            callFrom(crowd, 1, 100);
            until(() -> assertThat(watched.poll())
                    .hasSize(17)
                    .containsEntry(
                            name("server", "tcp", FOLDED, serverHost.ipv4(), 80), new Totals(84, 0, 0, 840, 1680))
                    .allSatisfy((_, totals) -> assertThat(totals.open()).isZero()));
            assertThat(watched.probe.losses()).isEqualTo(new Probe.Losses(84, 0, 0));

            watched.pollAfter(Duration.ofSeconds(3));
            watched.pollAfter(Duration.ofSeconds(3));
            callFrom(crowd, 101, 16);
            until(() -> assertThat(watched.poll().values())
                    .filteredOn(new Totals(1, 0, 0, 10, 20)::equals)
                    .hasSize(32));
            assertThat(watched.probe.losses()).isEqualTo(new Probe.Losses(84, 0, 0));
        }
    }

    @Test
    void whatCannotEvenBeFoldedIsDeclaredLost() {
        Actor outsider = testbed.outsider("outsider").actor();
        try (Watched watched = new Watched(testbed, 1)) {
            for (int port = 1000; port < 1070; port++) {
                server.udp(port);
                outsider.udp().sendTo(serverHost.ipv4(port), 1);
            }
            // One slot, and 64 spare ones.
            until(() -> assertThat(watched.probe.losses()).isEqualTo(new Probe.Losses(64, 5, 0)));
        }
    }

    @Test
    void anEdgeWithAnOpenConnectionIsNeverRetired() {
        server.listen(80).serve(EXCHANGE);
        try (Watched watched = new Watched(testbed)) {
            Connection connection = client.connect(serverHost.ipv4(80));
            watched.awaitExactly(bothSides("tcp", 80, new Totals(1, 0, 1, 0, 0)));
            watched.pollAfter(Duration.ofDays(1));
            watched.pollAfter(Duration.ofDays(1));
            assertThat(watched.probe.edges()).isEqualTo(2);
            connection.exchange(EXCHANGE);
            watched.awaitExactly(bothSides("tcp", 80, new Totals(1, 0, 1, 10, 20)));
        }
    }

    @Test
    void retiringSlotsUnderTrafficLosesNothing() {
        server.listen(80).serve(EXCHANGE);
        try (Watched watched = new Watched(testbed)) {
            int mostSlots = 0;
            long calls = 0;
            // A slot is retired only at a moment when nothing is open, and a busy machine has few.
            for (; calls < 5_000 || (mostSlots <= 2 && calls < 20_000); calls += 250) {
                var traffic = CompletableFuture.runAsync(() -> client.call(serverHost.ipv4(80), EXCHANGE, 250));
                while (!traffic.isDone()) {
                    watched.retireNow();
                    mostSlots = Math.max(mostSlots, watched.probe.edges());
                }
                traffic.join();
            }

            watched.awaitExactly(bothSides("tcp", 80, new Totals(calls, 0, 0, 10 * calls, 20 * calls)));
            assertThat(mostSlots)
                    .as("slots that were draining beside their successors")
                    .isGreaterThan(2);
        }
    }
}
