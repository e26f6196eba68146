package dev.ebb.controller.tls;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.CertPathBuilder;
import java.security.cert.CertPathBuilderException;
import java.security.cert.CertStore;
import java.security.cert.CollectionCertStoreParameters;
import java.security.cert.PKIXBuilderParameters;
import java.security.cert.TrustAnchor;
import java.security.cert.X509CertSelector;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** What a controller serves, and the authorities by which clients know it. */
record ServerCredential(List<X509Certificate> chain, PrivateKey key, List<X509Certificate> authorities) {
    static final String CHAIN = "tls.crt";
    static final String KEY = "tls.key";
    static final String AUTHORITIES = "ca.crt";

    /** Reads the files of a TLS Secret. Throws, with the cause, unless a client that calls {@code name} would trust it. */
    static ServerCredential of(Map<String, String> files, String name, Instant now) throws IOException {
        List<X509Certificate> chain = read(files, CHAIN).certificates();
        List<PrivateKey> keys = read(files, KEY).keys();
        List<X509Certificate> authorities = read(files, AUTHORITIES).certificates();
        if (chain.isEmpty()) {
            throw new IOException(CHAIN + " holds no PEM certificate");
        }
        if (keys.isEmpty()) {
            throw new IOException(KEY + " holds no unencrypted PEM key");
        }
        ServerCredential credential = new ServerCredential(
                chain, keys.getFirst(), authorities.isEmpty() ? List.of(chain.getLast()) : authorities);
        try {
            credential.check(name, now);
        } catch (GeneralSecurityException e) {
            throw new IOException(e);
        }
        return credential;
    }

    private static Pem read(Map<String, String> files, String name) throws IOException {
        try {
            return Pem.parse(files.getOrDefault(name, ""));
        } catch (IOException _) {
            throw new IOException(name + " is damaged");
        }
    }

    Instant expiry() {
        return chain.getFirst().getNotAfter().toInstant();
    }

    private void check(String name, Instant now) throws IOException, GeneralSecurityException {
        X509Certificate own = chain.getFirst();
        if (!isPair(key, own)) {
            throw new IOException(KEY + " is not the RSA or EC key of the first certificate in " + CHAIN);
        }
        if (!isValid(own, now)) {
            throw new IOException(
                    CHAIN + " is valid only from " + own.getNotBefore().toInstant() + " to " + expiry());
        }
        String wildcard = "*" + name.substring(name.indexOf('.'));
        if (Objects.requireNonNullElse(own.getSubjectAlternativeNames(), List.<List<?>>of()).stream()
                .map(each -> String.valueOf(each.get(1)))
                .noneMatch(each -> each.equalsIgnoreCase(name) || each.equalsIgnoreCase(wildcard))) {
            throw new IOException(CHAIN + " lacks the DNS name " + name);
        }
        X509CertSelector target = new X509CertSelector();
        target.setCertificate(own);
        PKIXBuilderParameters path = new PKIXBuilderParameters(
                authorities.stream().map(each -> new TrustAnchor(each, null)).collect(Collectors.toSet()), target);
        path.addCertStore(CertStore.getInstance("Collection", new CollectionCertStoreParameters(chain)));
        path.setRevocationEnabled(false);
        path.setDate(Date.from(now));
        try {
            CertPathBuilder.getInstance("PKIX").build(path);
        } catch (CertPathBuilderException _) {
            throw new IOException(CHAIN + " does not lead to an authority in " + AUTHORITIES);
        }
    }

    static boolean isValid(X509Certificate certificate, Instant now) {
        return !now.isBefore(certificate.getNotBefore().toInstant())
                && now.isBefore(certificate.getNotAfter().toInstant());
    }

    static boolean isPair(PrivateKey key, X509Certificate certificate) {
        try {
            Signature signature =
                    Signature.getInstance(key.getAlgorithm().equals("RSA") ? "SHA256withRSA" : "SHA256withECDSA");
            signature.initSign(key);
            byte[] signed = signature.sign();
            signature.initVerify(certificate.getPublicKey());
            return signature.verify(signed);
        } catch (GeneralSecurityException _) {
            return false;
        }
    }
}
