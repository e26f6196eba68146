package dev.ebb.waker;

import static java.time.temporal.ChronoUnit.DAYS;

import dev.ebb.wire.TrustAnchors;
import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import java.util.UUID;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** A certificate and its key. */
record Identity(X509Certificate certificate, KeyPair keys) {
    static final String NAME = "ebb-controller.ebb-system.svc";
    static final Identity AUTHORITY = authority("EC");
    static final Identity CONTROLLER = AUTHORITY.issue(NAME, "EC", 1);

    static Identity authority(String algorithm) {
        return make(null, null, algorithm, 1);
    }

    Identity issue(String name, String algorithm, int daysLeft) {
        return make(this, name, algorithm, daysLeft);
    }

    private static Identity make(Identity signer, String name, String algorithm, int daysLeft) {
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance(algorithm);
            generator.initialize(algorithm.equals("EC") ? 256 : 2048);
            KeyPair keys = generator.generateKeyPair();
            var subject = new X500Principal("CN=" + UUID.randomUUID());
            var builder = new JcaX509v3CertificateBuilder(
                    signer == null ? subject : signer.certificate.getSubjectX500Principal(),
                    BigInteger.ONE,
                    Date.from(Instant.now().minus(9, DAYS)),
                    Date.from(Instant.now().plus(daysLeft, DAYS)),
                    subject,
                    keys.getPublic());
            if (signer == null) {
                builder.addExtension(Extension.basicConstraints, true, new BasicConstraints(0));
            } else {
                builder.addExtension(
                        Extension.subjectAlternativeName,
                        false,
                        new GeneralNames(new GeneralName(GeneralName.dNSName, name)));
            }
            var key = (signer == null ? keys : signer.keys).getPrivate();
            var signing =
                    new JcaContentSignerBuilder(key.getAlgorithm().equals("EC") ? "SHA256withECDSA" : "SHA256withRSA");
            return new Identity(
                    new JcaX509CertificateConverter().getCertificate(builder.build(signing.build(key))), keys);
        } catch (GeneralSecurityException | IOException | OperatorCreationException e) {
            throw new AssertionError(e);
        }
    }

    String pem() {
        try {
            return "-----BEGIN CERTIFICATE-----\n" + Base64.getMimeEncoder().encodeToString(certificate.getEncoded())
                    + "\n-----END CERTIFICATE-----\n";
        } catch (GeneralSecurityException e) {
            throw new AssertionError(e);
        }
    }

    /** It presents this identity, and trusts {@link #AUTHORITY}. */
    SSLContext tls() {
        try {
            KeyStore store = KeyStore.getInstance("JKS");
            store.load(null, null);
            store.setKeyEntry("own", keys.getPrivate(), new char[0], new Certificate[] {certificate});
            KeyManagerFactory factory = KeyManagerFactory.getInstance("SunX509");
            factory.init(store, new char[0]);
            KeyManager[] managers = factory.getKeyManagers();
            SSLContext context = SSLContext.getInstance("TLSv1.3");
            context.init(managers, new TrustManager[] {TrustAnchors.in(AUTHORITY.pem())}, null);
            return context;
        } catch (GeneralSecurityException | IOException e) {
            throw new AssertionError(e);
        }
    }
}
