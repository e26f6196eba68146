package dev.ebb.waker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.ebb.v1.WakerPlan;
import dev.ebb.waker.link.HandshakeLimiter;
import dev.ebb.waker.port.ConnectionBudget;
import dev.ebb.wire.Failure;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LinkTest extends Rig {
    @Test
    void onlyATrustedAndCurrentCertificateWithTheRightNameIsLetIn() throws IOException {
        for (Identity wrong : List.of(
                Identity.authority("EC").issue(Identity.NAME, "EC", 1),
                Identity.AUTHORITY.issue("other.ebb-system.svc", "EC", 1),
                Identity.AUTHORITY.issue(Identity.NAME, "EC", -1))) {
            assertThatThrownBy(() -> new Controller(waker.port(), wrong)).isInstanceOf(IOException.class);
        }

        assertThat(controller.ask().getRevision()).isEqualTo(2);
    }

    @Test
    void anyOfSeveralAuthoritiesWillDoAndSoWillRsa() throws IOException {
        Identity rsa = Identity.authority("RSA");
        start(Identity.AUTHORITY.pem() + rsa.pem(), ConnectionBudget.Limits.DEFAULT);

        Controller next = own(new Controller(waker.port(), rsa.issue(Identity.NAME, "RSA", 1)));
        assertThat(next.enforce(shop).getRevision()).isOne();
    }

    @Test
    void aNewLinkReplacesTheOldAndHearsOfItsDemands() throws IOException {
        call(POST);
        awaitDemand();
        Controller old = controller;
        controller = own(new Controller(waker.port(), Identity.CONTROLLER));

        assertThat(enforce().getDemandsCount()).isOne();
        old.awaitEnd();
        wake();
        expect(accept(), POST);
    }

    @ParameterizedTest
    @ValueSource(strings = {"81808002", "ffffffff0f", "ffffffffffffffffffffff", "03ffffff"})
    void aMessageThatIsTooLongOrNoPlanEndsTheLinkButNotThePlan(String hex) throws IOException {
        controller.out().write(HexFormat.of().parseHex(hex));
        controller.awaitEnd();

        assertThat(rest(call(NAVIGATION))).contains("Waking shop");
        controller = own(new Controller(waker.port(), Identity.CONTROLLER));
        assertThat(enforce().getDemandsCount()).isOne();
    }

    @Test
    void aPlanForAnotherNamespaceChangesNothingAndLearnsNothing() throws IOException {
        call(POST);
        awaitDemand();
        Controller relayed =
                own(new Controller(waker.port(), Identity.CONTROLLER)).in("other");
        assertThatThrownBy(() -> relayed.enforce(shop.clone().setPhase(WakerPlan.Phase.AWAKE)))
                .isInstanceOf(IOException.class);
        assertThat(relayed.hasHeard()).isFalse();
        assertThat(controller.ask().getDemandsCount()).isOne();
    }

    @Test
    void aSilentLinkGetsReportsUntilItIsEnded() {
        List<Long> revisions = new ArrayList<>();

        assertThatThrownBy(() -> {
                    while (revisions.size() < 30) {
                        revisions.add(controller.next().getRevision());
                    }
                })
                .isInstanceOf(IOException.class);
        assertThat(revisions).hasSizeGreaterThan(4).containsOnly(1L);
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void strangersDisturbNeitherTheLiveLinkNorTheNext() throws IOException {
        List<Socket> strangers = new ArrayList<>();
        for (int i = 0; i < 100; i++) {
            Socket stranger = own(new Socket(HOST, waker.port(), InetAddress.ofLiteral("127.0.0." + (2 + i % 20)), 0));
            stranger.setSoTimeout(1);
            strangers.add(stranger);
            if (i % 3 == 0) {
                stranger.getOutputStream().write(noise(i, 100));
            }
        }

        assertThat(controller.ask().getRevision()).isEqualTo(2);
        assertThat(own(new Controller(waker.port(), Identity.CONTROLLER))
                        .enforce(shop)
                        .getRevision())
                .isOne();
        await().until(() -> strangers.stream().filter(LinkTest::isOpen).count() <= HandshakeLimiter.PLACES);
    }

    private static boolean isOpen(Socket socket) {
        try {
            socket.getInputStream().readAllBytes();
            return false;
        } catch (IOException e) {
            return !(e instanceof SocketException);
        }
    }

    @Test
    void wrongSettingsAreNamed() {
        var any = new InetSocketAddress(HOST, 0);
        String pem = Identity.AUTHORITY.pem();

        assertThatThrownBy(() -> new Waker(any, "", Identity.NAME, ""))
                .isInstanceOf(Failure.class)
                .hasMessageContaining("no PEM");
        assertThatThrownBy(() -> new Waker(any, "/etc/ca.crt", Identity.NAME, ""))
                .isInstanceOf(Failure.class)
                .hasMessageContaining("PEM");
        assertThatThrownBy(() -> new Waker(any, pem, "a b", ""))
                .isInstanceOf(Failure.class)
                .hasMessageContaining("DNS name");
        assertThatThrownBy(() -> new Waker(new InetSocketAddress(HOST, waker.port()), pem, Identity.NAME, ""))
                .isInstanceOf(Failure.class)
                .hasMessageContaining("can't listen on port " + waker.port());
    }
}
