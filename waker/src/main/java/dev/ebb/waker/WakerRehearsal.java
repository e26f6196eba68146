package dev.ebb.waker;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ebb.v1.WakerPlan;
import dev.ebb.v1.WakerReport;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;
import java.util.Objects;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/**
 * {@code KEYSTORE LAUNCHER}: takes a waker through one sleep and wake on loopback, for {@code dist/assemble} to archive
 * the classes that it loads.
 */
final class WakerRehearsal {
    /** The key's alias and password, and the name in its certificate. */
    private static final String NAME = "rehearsal";

    private static final InetAddress HOST = InetAddress.ofLiteral("127.0.0.1");
    private static final int TIMEOUT_MILLIS = 60_000;

    private WakerRehearsal() {}

    static void main(String[] arguments) throws IOException, GeneralSecurityException, InterruptedException {
        KeyStore keys = KeyStore.getInstance(new File(arguments[0]), NAME.toCharArray());
        KeyManagerFactory managers = KeyManagerFactory.getInstance("PKIX");
        managers.init(keys, NAME.toCharArray());
        SSLContext tls = SSLContext.getInstance("TLSv1.3");
        tls.init(managers.getKeyManagers(), null, null);

        String certificate =
                Base64.getMimeEncoder().encodeToString(keys.getCertificate(NAME).getEncoded());
        ProcessBuilder builder = new ProcessBuilder(arguments[1], "waker");
        builder.environment().put("EBB_LISTEN", "127.0.0.1:0");
        builder.environment().put("EBB_CONTROLLER_NAME", NAME);
        builder.environment()
                .put(
                        "EBB_AUTHORITIES",
                        "-----BEGIN CERTIFICATE-----\n" + certificate + "\n-----END CERTIFICATE-----\n");
        Process waker = builder.start();
        try (Socket link = tls.getSocketFactory().createSocket(call(port(waker), ""), null, true)) {
            sleepAndWake(link);
        } finally {
            waker.toHandle().destroy();
            waker.waitFor();
        }
    }

    private static int port(Process waker) throws IOException {
        BufferedReader err = waker.errorReader(UTF_8);
        for (String line = err.readLine(); line != null; line = err.readLine()) {
            if (line.startsWith("listening on")) {
                return Integer.parseInt(line.substring(line.lastIndexOf(':') + 1));
            }
            System.err.println(line);
        }
        throw new IOException("the waker did not start");
    }

    private static void sleepAndWake(Socket link) throws IOException {
        try (ServerSocket backend = new ServerSocket(0, 1, HOST)) {
            backend.setSoTimeout(TIMEOUT_MILLIS);
            int port;
            try (ServerSocket free = new ServerSocket(0, 1, HOST)) {
                port = free.getLocalPort();
            }
            WakerPlan.Builder plan = WakerPlan.newBuilder();
            WakerPlan.Application.Builder application = plan.addApplicationsBuilder()
                    .setName(NAME)
                    .setHoldMillis(TIMEOUT_MILLIS)
                    .setMaxHeld(1)
                    .addMembers("127.0.0.2")
                    .addHealthAgents(NAME)
                    .addWorkloads(WakerPlan.Workload.newBuilder()
                            .setName(NAME)
                            .setStarted(true)
                            .setWanted(1));
            WakerPlan.Route.Builder route = application
                    .addRoutesBuilder()
                    .setPort(port)
                    .addIgnored("127.0.0.3/32")
                    .setProbe(true);
            enforce(link, plan);
            try (Socket _ = call(port, "POST / HTTP/1.1\r\n\r\n");
                    Socket browser = call(port, "GET / HTTP/1.1\r\nAccept: text/html,*/*;q=0.8\r\n\r\n")) {
                browser.getInputStream().readAllBytes();
                application.setPhase(WakerPlan.Phase.WAKING);
                route.addBackendsBuilder().setAddress(HOST.getHostAddress()).setPort(backend.getLocalPort());
                enforce(link, plan);
                // The call, and the probe.
                for (int count = 0; count < 2; count++) {
                    try (Socket passed = backend.accept()) {
                        passed.getInputStream().readNBytes(1);
                    }
                }
            }
            enforce(link, plan.clearApplications());
        }
    }

    private static void enforce(Socket link, WakerPlan.Builder plan) throws IOException {
        plan.setRevision(plan.getRevision() + 1).build().writeDelimitedTo(link.getOutputStream());
        WakerReport report;
        do {
            report = Objects.requireNonNull(WakerReport.parseDelimitedFrom(link.getInputStream()), "the link ended");
        } while (report.getRevision() < plan.getRevision());
    }

    private static Socket call(int port, String request) throws IOException {
        Socket socket = new Socket(HOST, port);
        socket.setSoTimeout(TIMEOUT_MILLIS);
        socket.getOutputStream().write(request.getBytes(UTF_8));
        return socket;
    }
}
