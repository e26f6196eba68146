package dev.ebb.controller.tls;

import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.security.spec.ECGenParameterSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509ExtensionUtils;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.jspecify.annotations.Nullable;

/**
 * Makes and renews Ebb's own certificates. An authority's successor is published a year before it expires, and signs
 * only once the old one would not outlast the certificate, so a client's copy of {@code ca.crt} may be months old.
 */
final class CertificateIssuer {
    private static final String AUTHORITY_KEYS = "ca.key";
    private static final Duration AUTHORITY_LIFE = Duration.ofDays(3650);
    private static final Duration AUTHORITY_OVERLAP = Duration.ofDays(365);
    private static final Duration LIFE = Duration.ofDays(90);
    private static final Duration RENEW_BEFORE = Duration.ofDays(30);

    /** For clients whose clocks are behind. */
    private static final Duration BACKDATE = Duration.ofDays(7);

    private static final SecureRandom random = new SecureRandom();

    private record Pair(X509Certificate certificate, PrivateKey key) {
        boolean lastsUntil(Instant time) {
            return ServerCredential.isValid(certificate, time);
        }
    }

    private CertificateIssuer() {}

    /** The files of the Secret as they should be now: the same, unless one is missing, damaged or due. */
    static Map<String, String> renew(Map<String, String> stored, String name, Instant now) throws IOException {
        try {
            List<Pair> authorities = authorities(stored, now);
            if (authorities.stream().noneMatch(each -> each.lastsUntil(now.plus(AUTHORITY_OVERLAP)))) {
                authorities.add(issue("Ebb authority of " + now.getEpochSecond(), null, now));
            }
            Map<String, String> files = new HashMap<>(stored);
            files.put(
                    ServerCredential.AUTHORITIES,
                    Pem.text(authorities.stream().map(Pair::certificate).toList()));
            files.put(
                    AUTHORITY_KEYS, Pem.text(authorities.stream().map(Pair::key).toList()));
            if (isDue(files, name, now)) {
                Pair signer = authorities.stream()
                        .filter(each -> each.lastsUntil(now.plus(LIFE)))
                        .findFirst()
                        .orElseThrow();
                Pair own = issue(name, signer, now);
                files.put(ServerCredential.CHAIN, Pem.text(List.of(own.certificate)));
                files.put(ServerCredential.KEY, Pem.text(List.of(own.key)));
            }
            return files;
        } catch (GeneralSecurityException | OperatorCreationException e) {
            throw new IOException(e);
        }
    }

    private static List<Pair> authorities(Map<String, String> stored, Instant now) {
        List<Pair> pairs = new ArrayList<>();
        try {
            Pem pem = Pem.parse(stored.getOrDefault(ServerCredential.AUTHORITIES, "") + "\n"
                    + stored.getOrDefault(AUTHORITY_KEYS, ""));
            for (X509Certificate certificate : pem.certificates()) {
                pem.keys().stream()
                        .filter(key ->
                                ServerCredential.isValid(certificate, now) && ServerCredential.isPair(key, certificate))
                        .findFirst()
                        .ifPresent(key -> pairs.add(new Pair(certificate, key)));
            }
        } catch (IOException _) {
            // A damaged authority is replaced like a missing one.
        }
        return pairs;
    }

    private static boolean isDue(Map<String, String> files, String name, Instant now) {
        try {
            return ServerCredential.of(files, name, now).expiry().isBefore(now.plus(RENEW_BEFORE));
        } catch (IOException _) {
            return true;
        }
    }

    /** A server's certificate or, with no signer, an authority's. */
    private static Pair issue(String name, @Nullable Pair signer, Instant now)
            throws GeneralSecurityException, IOException, OperatorCreationException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
        generator.initialize(new ECGenParameterSpec("secp256r1"));
        KeyPair keys = generator.generateKeyPair();
        // A common name holds 64 characters, which a long namespace would exceed.
        X500Principal subject = new X500Principal("CN=" + (signer == null ? name : "Ebb controller"));
        X509v3CertificateBuilder builder = new JcaX509v3CertificateBuilder(
                signer == null ? subject : signer.certificate.getSubjectX500Principal(),
                new BigInteger(127, random).setBit(127),
                Date.from(now.minus(BACKDATE)),
                Date.from(now.plus(signer == null ? AUTHORITY_LIFE : LIFE)),
                subject,
                keys.getPublic());
        JcaX509ExtensionUtils identifiers = new JcaX509ExtensionUtils();
        builder.addExtension(
                Extension.subjectKeyIdentifier, false, identifiers.createSubjectKeyIdentifier(keys.getPublic()));
        if (signer == null) {
            builder.addExtension(Extension.basicConstraints, true, new BasicConstraints(0))
                    .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.keyCertSign));
        } else {
            builder.addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.digitalSignature))
                    .addExtension(
                            Extension.extendedKeyUsage, false, new ExtendedKeyUsage(KeyPurposeId.id_kp_serverAuth))
                    .addExtension(
                            Extension.authorityKeyIdentifier,
                            false,
                            identifiers.createAuthorityKeyIdentifier(signer.certificate.getPublicKey()))
                    .addExtension(Extension.subjectAlternativeName, false, new GeneralNames(new GeneralName[] {
                        new GeneralName(GeneralName.dNSName, name),
                        new GeneralName(GeneralName.dNSName, name + ".cluster.local")
                    }));
        }
        PrivateKey signing = signer == null ? keys.getPrivate() : signer.key;
        return new Pair(
                new JcaX509CertificateConverter()
                        .getCertificate(builder.build(new JcaContentSignerBuilder("SHA256withECDSA").build(signing))),
                keys.getPrivate());
    }
}
