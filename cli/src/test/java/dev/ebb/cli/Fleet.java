package dev.ebb.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ebb.agent.Agent;
import dev.ebb.agent.flow.Flow;
import dev.ebb.agent.flow.Sighting;
import dev.ebb.agent.uplink.Uplinks;
import dev.ebb.common.Address;
import dev.ebb.common.Counts;
import dev.ebb.inventory.Inventory;
import dev.ebb.v1.GetMapResponse;
import dev.ebb.v1.Protocol;
import dev.ebb.wire.Dialer;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Agents in this process, with their real uplinks and no kernel. They all report, and dial again, in the same instant. */
final class Fleet implements AutoCloseable {
    private static final int PORT = 81;

    private final Instant started = Instant.now();
    private final List<Agent> agents;
    private final List<Uplinks> uplinks;
    private final Traffic reports;
    private final int edgesEach;
    private int rounds;

    Fleet(int size, int edgesEach, InetSocketAddress controller) {
        this.edgesEach = edgesEach;
        agents = IntStream.range(0, size)
                .mapToObj(i -> new Agent("fleet" + i, Inventory.fixed(), InstantSource.system(), 2 * edgesEach))
                .toList();
        uplinks = agents.stream()
                .map(agent -> new Uplinks(agent, List.of(controller), Dialer.PLAINTEXT))
                .toList();
        reports = new Traffic(() -> {
            agents.forEach(agent -> agent.observed(started, Instant.now()));
            uplinks.forEach(Uplinks::step);
            LockSupport.parkNanos(900_000_000);
        });
    }

    /** Counts one connection on every edge. */
    void call() {
        rounds++;
        for (int node = 0; node < agents.size(); node++) {
            for (int edge = 0; edge < edgesEach; edge++) {
                Address client = Address.v4(0x0a01_0000 + edge);
                Address server = Address.v4(0x0a02_0000 + node);
                Flow flow = Flow.between(client, server, PORT, Protocol.TCP, false, null);
                agents.get(node).accept(new Sighting(flow, new Counts(1, 0, 0, 1, 1), Instant.now(), Instant.now()));
            }
        }
    }

    /** Asks seldom, as a large map keeps the controller from the reports. */
    void awaitExact(Supplier<GetMapResponse> map) {
        await().pollInSameThread()
                .pollInterval(Duration.ofSeconds(5))
                .atMost(Duration.ofMinutes(2))
                .untilAsserted(() -> assertExact(map.get()));
    }

    private void assertExact(GetMapResponse map) {
        assertThat(map.getEdgesList().stream()
                        .filter(edge -> edge.getPort() == PORT && edge.getConnections() == rounds)
                        .count())
                .isEqualTo((long) agents.size() * edgesEach);
    }

    @Override
    public void close() {
        reports.stop();
        uplinks.forEach(Uplinks::close);
    }
}
