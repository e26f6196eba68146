package dev.ebb.waker.link;

import dev.ebb.waker.plan.Escaping;
import dev.ebb.wire.Failure;
import dev.ebb.wire.TrustAnchors;
import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;

/** Tells the controller from anyone else, as the TLS client of whoever has connected. */
public final class ControllerTrust {
    private final SSLContext context;
    private final String name;

    public ControllerTrust(String authorities, String controllerName) {
        try {
            name = new SNIHostName(controllerName).getAsciiName();
        } catch (IllegalArgumentException e) {
            throw new Failure(
                    "the controller's name must be a DNS name, not '" + Escaping.line(controllerName) + "'", e);
        }
        try {
            X509TrustManager anchors = TrustAnchors.in(authorities);
            if (anchors.getAcceptedIssuers().length == 0) {
                throw new Failure("the trusted authorities hold no PEM certificate");
            }
            context = SSLContext.getInstance("TLSv1.3");
            context.init(new KeyManager[0], new TrustManager[] {anchors}, null);
            context.getClientSessionContext().setSessionCacheSize(1);
        } catch (GeneralSecurityException e) {
            throw new Failure(Escaping.line(e.getMessage()), e);
        }
    }

    SSLSocket verify(Socket socket) throws IOException {
        SSLSocket secure = (SSLSocket) context.getSocketFactory().createSocket(socket, name, socket.getPort(), true);
        SSLParameters parameters = secure.getSSLParameters();
        parameters.setProtocols(new String[] {"TLSv1.3"});
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        secure.setSSLParameters(parameters);
        secure.startHandshake();
        return secure;
    }
}
