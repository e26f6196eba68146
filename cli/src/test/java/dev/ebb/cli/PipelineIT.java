package dev.ebb.cli;

import static dev.ebb.cli.Run.until;
import static dev.ebb.v1.Idleness.State.ACTIVE;
import static dev.ebb.v1.Idleness.State.IDLE;
import static dev.ebb.v1.Idleness.State.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.testbed.Actor;
import dev.ebb.testbed.Connection;
import dev.ebb.testbed.Dial;
import dev.ebb.testbed.Exchange;
import dev.ebb.testbed.Host;
import dev.ebb.v1.Gap;
import dev.ebb.v1.GetMapResponse;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** From real sockets to the map and the timers. */
class PipelineIT extends OnOneNode {
    @Test
    void aConnectionThatIsOnlyKeptAliveGoesIdleAndOneThatCarriesAByteNowAndThenDoesNot() throws IOException {
        Host db = pods.add("db");
        Exchange oneByte = Exchange.clientCloses(1, 1);
        api.actor().listen(80).serve(oneByte);
        db.actor().listen(5432).serve(oneByte);
        controller();
        agent();
        Run watch = start("watch", "--controller", "127.0.0.1:" + port, "--after", "4s", "--workload", "db");
        until(() -> assertThat(watch.out()).contains("watching"));

        Actor client = web.actor();
        Connection quiet = client.connect(Dial.to(db.ipv4(5432)).keptAlive());
        Connection trickling = client.connect(Dial.to(api.ipv4(80)).keptAlive());
        Traffic trickle = new Traffic(() -> trickling.exchange(oneByte));
        awaitState("db", ACTIVE);
        until(() -> {
            if (idleness("api").getState() == IDLE) {
                throw new IllegalStateException("api is in use, and was called idle");
            }
            assertThat(idleness("db").getState()).isEqualTo(IDLE);
        });
        assertThat(Run.edges(map())).contains("web>db:5432/TCP USE 1/0/1 0/0");
        assertThat(Run.output("idle", "--controller", "127.0.0.1:" + port, "--after", "4s"))
                .containsPattern("shop/api +Deployment +ACTIVE +shop/web +used")
                .containsPattern("shop/db +Deployment +IDLE +- +no use for");

        quiet.exchange(oneByte);
        until(() -> assertThat(watch.out())
                .containsSubsequence(
                        "new       shop/web -> shop/db", "idle      shop/db", "updated", "active    shop/db"));
        assertThat(watch.out()).doesNotContain("shop/api");
        trickle.stop();
    }

    @Test
    void totalsAreExactThoughTheControllerIsKilledUnderTraffic() throws IOException {
        api.actor().listen(80).serve(EXCHANGE);
        Run controller = controller();
        agent();
        Actor client = web.actor();
        Traffic traffic = new Traffic(() -> client.call(api.ipv4(80), EXCHANGE, 7));
        for (int kills = 0; kills < 3; kills++) {
            long floor = 7L * traffic.rounds.size() + 100;
            until(() -> assertThat(map().getEdgesList()).anyMatch(edge -> edge.getConnections() > floor));
            controller.kill();
            traffic.awaitMore(5);
            controller = controller();
        }
        long calls = 7 * traffic.stop();

        List<String> exact = List.of("web>api:80/TCP USE %d/0/0 %d/%d".formatted(calls, 10 * calls, 20 * calls));
        until(() -> assertThat(Run.edges(map())).isEqualTo(exact));
        awaitState("api", IDLE);
        GetMapResponse printed = Run.map(Run.output("map", "--controller", "127.0.0.1:" + port, "-o", "json"));
        assertThat(Run.edges(printed)).isEqualTo(exact);
        assertThat(printed.getGapsList()).isEmpty();
    }

    @Test
    void aKilledAgentLeavesNothingAttachedAndItsWorkloadsUnknown() throws IOException {
        api.actor().listen(80).serve(EXCHANGE);
        controller();
        Run agent = agent();
        Connection pooled = web.actor().connect(api.ipv4(80));
        Traffic traffic = new Traffic(() -> pooled.exchange(EXCHANGE));
        awaitState("api", ACTIVE);
        awaitState("web", IDLE);
        assertThat(attached()).hasSize(5);

        agent.kill();
        until(() -> assertThat(attached()).isEmpty());
        awaitState("web", UNKNOWN);
        Instant longAfter = Instant.now().plus(WINDOW.multipliedBy(2));
        until(() -> {
            if (idleness("api").getState() != UNKNOWN || idleness("web").getState() != UNKNOWN) {
                throw new IllegalStateException("a workload with no agent is not UNKNOWN");
            }
            assertThat(Instant.now()).isAfter(longAfter);
        });

        agent();
        awaitState("api", ACTIVE);
        traffic.stop();
        assertThat(Run.edges(map())).singleElement().asString().startsWith("web>api:80/TCP USE 1/0/1 ");
        assertThat(map().getGapsList()).extracting(Gap::getKind).containsExactly(Gap.Kind.UNOBSERVED);
    }

    private List<String> attached() {
        return web.run("bpftool", "cgroup", "show", testbed.cgroup().toString())
                .lines()
                .filter(line -> line.contains("ebb_"))
                .toList();
    }

    @Test
    @Tag("slow")
    void aPausedAgentIsUnknownAndThenCatchesUpExactly() throws Exception {
        api.actor().listen(80).serve(EXCHANGE);
        controller();
        Run agent = agent();
        awaitState("api", IDLE);
        agent.signal("STOP");
        web.actor().call(api.ipv4(80), EXCHANGE, 50);
        awaitState("api", UNKNOWN);
        agent.signal("CONT");
        until(() -> assertThat(Run.edges(map())).containsExactly("web>api:80/TCP USE 50/0/0 500/1000"));
        awaitState("web", IDLE);
        assertThat(map().getGapsList()).isEmpty();
    }

    @Test
    void withMoreClientsThanTheTableHoldsTheServerStaysActiveAndTheFoldingIsReported() throws IOException {
        api.actor().listen(80).serve(EXCHANGE);
        Host crowd = testbed.outsider("crowd");
        crowd.run("ip", "route", "add", "local", "10.78.0.0/24", "dev", "lo");
        api.run("ip", "route", "add", "10.78.0.0/24", "via", crowd.ipv4().getHostAddress());
        Actor callers = crowd.actor();
        Function<Integer, Connection> from =
                i -> callers.connect(Dial.to(api.ipv4(80)).from(InetAddress.ofLiteral("10.78.0." + i)));
        controller();
        agent("--max-edges", 4);
        List<Connection> held = Stream.of(1, 2, 3, 4).map(from).toList();
        awaitState("api", IDLE);

        Stream.of(5, 6, 7).map(from).forEach(connection -> connection.exchange(EXCHANGE));
        awaitState("api", ACTIVE);
        until(() ->
                assertThat(Run.edges(map())).hasSize(held.size() + 1).contains("others>api:80/TCP USE 3/0/3 30/60"));
        until(() -> assertThat(map().getGapsList())
                .singleElement()
                .matches(gap -> gap.getKind() == Gap.Kind.FOLDED && gap.getCount() == 3));
    }

    @Test
    void anAgentThatIsToldToStopDeliversItsLastCounts() throws IOException {
        var listener = api.actor().listen(80).serve(EXCHANGE);
        controller();
        Run agent = agent();
        web.actor().call(api.ipv4(80), EXCHANGE, 9);
        listener.awaitServed(9);
        assertThat(agent.stop()).isZero();
        assertThat(Run.edges(map())).containsExactly("web>api:80/TCP USE 9/0/0 90/180");
    }
}
