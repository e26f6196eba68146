package dev.ebb.bench;

import dev.ebb.v1.WakerPlan;
import dev.ebb.v1.WakerReport;
import java.io.File;
import java.net.InetAddress;
import java.net.Socket;
import java.security.KeyStore;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** {@code KEYSTORE LINK_PORT PORT BACKEND_PORT}: plays controller to a waker that is in the path of one application. */
final class ProxyLink {
    private static final char[] PASSWORD = "controller".toCharArray();

    private ProxyLink() {}

    static void main(String[] arguments) throws Exception {
        KeyManagerFactory managers = KeyManagerFactory.getInstance("PKIX");
        managers.init(KeyStore.getInstance(new File(arguments[0]), PASSWORD), PASSWORD);
        SSLContext tls = SSLContext.getInstance("TLSv1.3");
        tls.init(managers.getKeyManagers(), null, null);
        WakerPlan.Builder plan = WakerPlan.newBuilder().setRevision(1);
        plan.addApplicationsBuilder()
                .setName("shop")
                .setPhase(WakerPlan.Phase.AWAKE)
                .setInPath(true)
                .setHoldMillis(10_000)
                .setMaxHeld(1_000)
                .addRoutesBuilder()
                .setPort(Integer.parseInt(arguments[2]))
                .addBackendsBuilder()
                .setAddress("127.0.0.1")
                .setPort(Integer.parseInt(arguments[3]));
        Socket plain = new Socket(InetAddress.getLoopbackAddress(), Integer.parseInt(arguments[1]));
        try (Socket link = tls.getSocketFactory().createSocket(plain, null, true)) {
            do {
                plan.build().writeDelimitedTo(link.getOutputStream());
            } while (WakerReport.parseDelimitedFrom(link.getInputStream()) != null);
        }
    }
}
