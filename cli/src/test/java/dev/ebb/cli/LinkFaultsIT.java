package dev.ebb.cli;

import static dev.ebb.cli.Run.until;
import static dev.ebb.v1.Idleness.State.IDLE;
import static dev.ebb.v1.Idleness.State.UNKNOWN;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.common.Times;
import dev.ebb.harness.NamespaceRelay;
import dev.ebb.testbed.Host;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Gap;
import dev.ebb.v1.Hello;
import dev.ebb.v1.ReportRequest;
import io.grpc.Status;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** What goes wrong between real agents and a real controller. */
@Execution(ExecutionMode.CONCURRENT)
class LinkFaultsIT extends UnderTraffic {
    private NamespaceRelay relay;

    @Override
    InetSocketAddress address() {
        return relay == null
                ? super.address()
                : new InetSocketAddress(super.address().getAddress(), relay.port());
    }

    @AfterEach
    void closeRelay() throws IOException {
        if (relay != null) {
            relay.close();
        }
    }

    @Test
    @Tag("slow")
    void whileALinkDropsEverythingWorkloadsAreUnknownAndAfterwardsTotalsAreExact() throws IOException {
        // Both run on a host of their own, whose filter spares only the test's questions. It knows those by their
        // group.
        Host host = testbed.outsider("ebb");
        host.run("nft", """
            table inet link {
                chain out { type filter hook output priority 0; meta skgid 4242 ct mark set 1; }
                chain in { type filter hook input priority 0; }
            }""");
        before = host.command().command();
        controller();
        String pipe = "exec 3<>/dev/tcp/127.0.0.1/" + port + "; cat <&3 & cat >&3; kill $!";
        relay = new NamespaceRelay(host.command("setpriv", "--regid=4242", "--clear-groups", "bash", "-c", pipe)
                .command());
        Run agent = agent();
        startCalling();

        host.run("nft", "add rule inet link in ct mark != 1 drop");
        agent.awaitErr(".*can't report to the controller .*no answer for 15s.*");
        assertThat(map().getGapsList()).extracting(Gap::getKind).containsExactly(Gap.Kind.UNOBSERVED);
        assertThat(idleness("web").getState()).isEqualTo(UNKNOWN);

        host.run("nft", "flush chain inet link in");
        awaitState("web", IDLE);
        assertThat(awaitExact().getGapsList()).isEmpty();
    }

    @Test
    @Tag(SLOW)
    void whenBothAreKilledAtOnceAGapHoldsEveryCallThatIsMissing() throws IOException {
        Run controller = controller();
        Run agent = agent();
        startCalling();
        awaitState("web", IDLE);
        agent.kill();
        controller.kill();
        calls.awaitMore(10);
        controller();
        agent();
        awaitCounted();
        long made = calls.stop();
        awaitState("api", IDLE);

        assertThat(map().getGapsList()).singleElement().satisfies(gap -> {
            assertThat(gap.getKind()).isEqualTo(Gap.Kind.UNOBSERVED);
            Instant end = Times.instant(gap.getTo()).plus(NOTING);
            long inGap = calls.rounds.subSet(Times.instant(gap.getFrom()), end).size();
            assertThat(webToApi().getConnections()).isBetween(made - inGap, made - 10);
        });
    }

    @Test
    @Tag(SLOW)
    void anAgentThatIsPausedUntilItsConnectionsAreWrittenOffRestatesThem() throws Exception {
        api.actor().listen(81).serve(EXCHANGE);
        controller();
        Run agent = agent();
        startCalling();
        web.actor().connect(api.ipv4(81));
        until(() -> assertThat(Run.edges(map())).contains("web>api:81/TCP USE 1/0/1 0/0"));
        agent.signal("STOP");
        until(() -> assertThat(Run.edges(map())).contains("web>api:81/TCP USE 1/0/0 0/0"));
        agent.signal("CONT");

        until(() -> assertThat(Run.edges(map())).contains("web>api:81/TCP USE 1/0/1 0/0"));
        awaitState("web", IDLE);
        assertThat(awaitExact().getGapsList()).isEmpty();
    }

    @Test
    @Tag(SLOW)
    void aControllerThatIsPausedUntilItsAgentGivesUpCatchesUpExactly() throws Exception {
        Run controller = controller();
        Run agent = agent();
        startCalling();
        controller.signal("STOP");
        agent.awaitErr(".*no answer for 15s.*");
        controller.signal("CONT");

        awaitState("web", IDLE);
        assertThat(awaitExact().getGapsList()).isEmpty();
    }

    @Test
    void malformedAndOversizedMessagesEndTheirOwnStreamsAndNothingElse() throws IOException {
        Run controller = controller();
        agent();
        startCalling();
        byte[] noise = new byte[10_000];
        new Random(1).nextBytes(noise);
        byte[] hello = hello("other");

        for (String start : new String[] {"", "GET / HTTP/1.1\r\n\r\n", "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"}) {
            try (Socket socket = new Socket(address().getAddress(), port)) {
                socket.getOutputStream().write(start.getBytes(US_ASCII));
                socket.getOutputStream().write(noise);
            }
        }
        try (RawStreams streams = new RawStreams(address())) {
            byte[] large = hello("x".repeat(5 << 20));
            assertThat(List.of(
                            streams.report(noise),
                            streams.report(hello, Arrays.copyOf(hello, hello.length - 1)),
                            streams.report(new byte[0]),
                            streams.report(hello, hello),
                            streams.reportCompressed(large)))
                    .extracting(Status::getCode)
                    .containsOnly(Status.Code.INVALID_ARGUMENT);
            assertThat(streams.report(large).getCode()).isIn(Status.Code.RESOURCE_EXHAUSTED, Status.Code.CANCELLED);
            assertThat(streams.report(hello("localhost")).getCode()).isEqualTo(Status.Code.ALREADY_EXISTS);
        }

        awaitCounted();
        assertThat(awaitExact()).satisfies(map -> {
            assertThat(map.getEdgesList()).extracting(Edge::getPort).containsExactly(80);
            assertThat(map.getGapsList()).isEmpty();
        });
        assertThat(controller.err()).doesNotContain(" ERROR ");
    }

    private static byte[] hello(String node) {
        return ReportRequest.newBuilder()
                .setHello(Hello.newBuilder().setNode(node).setRun("run"))
                .build()
                .toByteArray();
    }

    @Test
    @Tag(SLOW)
    void anAgentThatIsAnsweredWithNonsenseKeepsItsTotalsForARealController() throws IOException {
        Run agent;
        try (RawStreams.Impostor impostor = new RawStreams.Impostor()) {
            port = impostor.port();
            agent = agent();
            web.actor().call(api.ipv4(80), EXCHANGE, 9);
            until(() -> assertThat(impostor.hasSaidItAll()).isTrue());
        }
        controller();
        until(() -> assertThat(Run.edges(map())).containsExactly("web>api:80/TCP USE 9/0/0 90/180"));
        awaitState("api", IDLE);
        assertThat(agent.err()).contains("can't report to the controller");
    }
}
