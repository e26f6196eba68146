package dev.ebb.waker;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.v1.WakerPlan;
import dev.ebb.v1.WakerReport;
import dev.ebb.waker.port.ConnectionBudget;
import dev.ebb.waker.udp.UdpSession;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.concurrent.Future;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class UdpTest extends Rig {
    private final SocketAddress door = new InetSocketAddress(HOST, port);
    private DatagramSocket server;

    @BeforeEach
    void useUdp() throws IOException {
        route.setUdp(true);
        enforce();
        server = socket();
    }

    private DatagramSocket socket() throws IOException {
        DatagramSocket socket = own(new DatagramSocket(0, HOST));
        socket.setSoTimeout((int) TIMEOUT.toMillis());
        return socket;
    }

    private static void post(DatagramSocket from, SocketAddress to, String text) throws IOException {
        from.send(new DatagramPacket(text.getBytes(ISO_8859_1), text.length(), to));
    }

    /** Returns the sender. */
    private static SocketAddress receive(DatagramSocket socket, String text) throws IOException {
        DatagramPacket packet = new DatagramPacket(new byte[10_000], 10_000);
        socket.receive(packet);
        assertThat(new String(packet.getData(), 0, packet.getLength(), ISO_8859_1))
                .isEqualTo(text);
        return packet.getSocketAddress();
    }

    @Test
    void aClientsFirstFewDatagramsAreHeldAndEachClientGetsItsOwnReplies() throws IOException {
        DatagramSocket first = socket();
        DatagramSocket second = socket();
        for (int i = 0; i < 20; i++) {
            post(first, door, "held " + i);
        }
        post(second, door, "");
        assertThat(awaitConnections(2).getDemandsCount()).isOne();
        wake(server.getLocalPort());

        SocketAddress relay = null;
        for (int i = 0; i < UdpSession.MAX_HELD; i++) {
            relay = receive(server, "held " + i);
        }
        post(server, receive(server, ""), "for the second");
        post(second, relay, "from a stranger");
        post(server, relay, "x".repeat(9000));
        assertThat(receive(second, "for the second")).isEqualTo(door);
        receive(first, "x".repeat(9000));
        post(first, door, "more");
        assertThat(receive(server, "more")).isEqualTo(relay);
    }

    @Test
    void itReportsWhoseDatagramsItHoldsAlsoOnceTheApplicationIsAwake() throws IOException {
        shop.setPhase(WakerPlan.Phase.AWAKE);
        enforce();
        DatagramSocket client = socket();
        post(client, door, "first");
        post(client, door, "second");
        assertThat(awaitConnections(1).getHoldingList()).containsExactly("shop");
        wake(server.getLocalPort());

        receive(server, "first");
        assertThat(awaitConnections(0).getHoldingList()).isEmpty();
    }

    @Test
    void aHeldDatagramOutlastsTheGraceOfADrain() throws Exception {
        post(socket(), door, "held");
        awaitConnections(1);
        Future<?> drained = drainPastItsGrace();

        wake(server.getLocalPort());
        receive(server, "held");
        drained.get();
    }

    @Test
    void ignoredCallersAndMembersWakeNothing() throws IOException {
        DatagramSocket client = socket();
        route.addIgnored("127.0.0.1").addBackends(at(server.getLocalPort()));
        shop.setPhase(WakerPlan.Phase.STOPPING);
        enforce();
        post(client, door, "ignored");
        assertNoDemand();
        shop.addMembers("127.0.0.1");
        enforce();
        post(client, door, "member");

        receive(server, "member");
        assertNoDemand();
    }

    @Test
    void datagramsAreDroppedPastTheirTimeOrWhenTheirPortMoves() throws IOException {
        DatagramSocket client = socket();
        post(client, door, "for the shop");
        awaitConnections(1);
        shop.setName("blog").setHoldMillis(100);
        WakerReport moved = enforce();
        assertThat(moved.getConnections()).isZero();
        assertThat(moved.getHoldingList()).isEmpty();
        post(client, door, "too early");
        awaitDemand();
        awaitConnections(0);
        wake(server.getLocalPort());
        post(client, door, "in time");

        receive(server, "in time");
    }

    @Test
    void theQuietestClientGivesWayAndAClientFollowsTheBackends() throws IOException {
        start(Identity.AUTHORITY.pem(), new ConnectionBudget.Limits(10, 1 << 20, 2, SPEAK_MILLIS));
        wake(server.getLocalPort());
        DatagramSocket busy = socket();
        post(busy, door, "first");
        SocketAddress relay = receive(server, "first");
        for (int i = 0; i < 5; i++) {
            post(socket(), door, "passer-by");
            receive(server, "passer-by");
            post(busy, door, "again");
            assertThat(receive(server, "again")).isEqualTo(relay);
        }
        DatagramSocket successor = socket();
        wake(successor.getLocalPort());
        post(busy, door, "moved");

        receive(successor, "moved");
    }
}
