package dev.ebb.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.v1.WakerPlan;
import dev.ebb.v1.WakerReport;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code ebb waker} as a process: its settings, and SIGTERM. */
class WakerIT {
    private static final String NAME = "controller";
    private static final InetAddress HOST = InetAddress.ofLiteral("127.0.0.1");

    private static String authority;
    private static SSLContext tls;

    @BeforeAll
    static void makeCertificate(@TempDir Path directory) throws Exception {
        Path file = directory.resolve("keys");
        String options =
                "-genkeypair -storepass %s -alias %<s -keyalg EC -dname CN=%<s -ext san=dns:%<s".formatted(NAME);
        String keytool = System.getProperty("java.home") + "/bin/keytool";
        dev.ebb.harness.Run.of("sh", "-c", "\"$0\" -keystore \"$1\" " + options, keytool, file.toString())
                .output();
        KeyStore keys = KeyStore.getInstance(file.toFile(), NAME.toCharArray());
        KeyManagerFactory managers = KeyManagerFactory.getInstance("PKIX");
        managers.init(keys, NAME.toCharArray());
        tls = SSLContext.getInstance("TLSv1.3");
        tls.init(managers.getKeyManagers(), null, null);
        authority = "-----BEGIN CERTIFICATE-----\n"
                + Base64.getMimeEncoder()
                        .encodeToString(keys.getCertificate(NAME).getEncoded())
                + "\n-----END CERTIFICATE-----\n";
    }

    private static Run waker(String authorities) {
        return new Run(
                List.of(),
                Map.of("EBB_AUTHORITIES", authorities, "EBB_CONTROLLER_NAME", NAME),
                "waker",
                "--listen=127.0.0.1:0");
    }

    @Test
    void afterSigtermItServesAndReportsUntilItIsNotNeeded() throws Exception {
        try (Run waker = waker(authority);
                Socket link = tls.getSocketFactory().createSocket(connect(waker.port()), null, true);
                ServerSocket backend = new ServerSocket(0, 1, HOST)) {
            int port;
            try (ServerSocket free = new ServerSocket(0, 1, HOST)) {
                port = free.getLocalPort();
            }
            WakerPlan.Builder plan = WakerPlan.newBuilder();
            var shop = plan.addApplicationsBuilder()
                    .setName("shop")
                    .setHoldMillis(60_000)
                    .setMaxHeld(1);
            var route = shop.addRoutesBuilder().setPort(port);
            enforce(link, plan);
            waker.signal("TERM");

            try (Socket client = connect(port)) {
                await(link, report -> report.getDemandsCount() == 1);
                shop.setPhase(WakerPlan.Phase.WAKING);
                route.addBackendsBuilder().setAddress("127.0.0.1").setPort(backend.getLocalPort());
                enforce(link, plan);
                try (Socket server = backend.accept()) {
                    enforce(link, plan.clearApplications());
                    // A report that only time brings.
                    assertThat(await(link, _ -> true).getConnections()).isOne();
                    server.getOutputStream().write("late".getBytes(UTF_8));
                }
                assertThat(client.getInputStream().readAllBytes())
                        .asString(UTF_8)
                        .isEqualTo("late");
            }
            assertThat(waker.status()).as(waker::err).isZero();
        }
    }

    @Test
    void withNoPlanSigtermEndsIt() {
        try (Run waker = waker(authority)) {
            waker.port();

            assertThat(waker.stop()).isZero();
        }
    }

    @Test
    void authoritiesThatAreNotPemAreRefusedInOneLine() {
        try (Run waker = waker("ca.crt")) {
            assertThat(waker.status()).isOne();
            assertThat(waker.err()).startsWith("ebb: the trusted authorities").hasLineCount(1);
        }
    }

    private static Socket connect(int port) throws IOException {
        Socket socket = new Socket(HOST, port);
        socket.setSoTimeout(30_000);
        return socket;
    }

    private static void enforce(Socket link, WakerPlan.Builder plan) throws IOException {
        plan.setRevision(plan.getRevision() + 1).build().writeDelimitedTo(link.getOutputStream());
        await(link, report -> report.getRevision() == plan.getRevision());
    }

    private static WakerReport await(Socket link, Predicate<WakerReport> condition) throws IOException {
        while (true) {
            WakerReport report = WakerReport.parseDelimitedFrom(link.getInputStream());
            assertThat(report).as("a report before the link's end").isNotNull();
            if (condition.test(report)) {
                return report;
            }
        }
    }
}
