package dev.ebb.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.function.Supplier;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;

/** Checks a server as the JDK does, against authorities that are fetched at each handshake and so are never stale. */
public final class TrustAnchors extends X509ExtendedTrustManager {
    private final Supplier<String> pem;

    TrustAnchors(Supplier<String> pem) {
        this.pem = pem;
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, SSLEngine engine) throws CertificateException {
        X509ExtendedTrustManager current = current();
        try {
            current.checkServerTrusted(chain, type, engine);
        } catch (CertificateException e) {
            boolean unknown = String.valueOf(e.getMessage()).startsWith("PKIX path building failed");
            throw unknown
                    ? new CertificateException("the controller's certificate is not from a trusted authority")
                    : e;
        }
    }

    private X509ExtendedTrustManager current() throws CertificateException {
        try {
            return in(pem.get());
        } catch (Failure e) {
            throw new CertificateException(e.getMessage());
        }
    }

    /** Trusts the authorities in this PEM text, and no others. */
    public static X509ExtendedTrustManager in(String pem) throws CertificateException {
        try {
            KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
            store.load(null, null);
            for (Certificate authority : CertificateFactory.getInstance("X.509")
                    .generateCertificates(new ByteArrayInputStream(pem.getBytes(UTF_8)))) {
                store.setCertificateEntry("authority" + store.size(), authority);
            }
            TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
            factory.init(store);
            return (X509ExtendedTrustManager) factory.getTrustManagers()[0];
        } catch (GeneralSecurityException | IOException e) {
            throw new CertificateException("the trusted authorities are not PEM certificates: " + e.getMessage());
        }
    }

    // gRPC checks only servers, and only with an engine, which also carries the name to check.

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket) throws CertificateException {
        throw unexpected();
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type) throws CertificateException {
        throw unexpected();
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, SSLEngine engine) throws CertificateException {
        throw unexpected();
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, Socket socket) throws CertificateException {
        throw unexpected();
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type) throws CertificateException {
        throw unexpected();
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return new X509Certificate[0];
    }

    private static CertificateException unexpected() {
        return new CertificateException("only a gRPC server can be checked");
    }
}
