package dev.ebb.controller.tls;

import dev.ebb.kube.ApiTransport;
import dev.ebb.kube.Installation;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import javax.net.ssl.SSLContext;

/**
 * The webhook's own certificate, which the replicas share. The API server needs a Service with a cluster IP, whose name
 * a user's certificate for the controller would lack.
 */
public final class WebhookCertificate {
    private static final Duration REFRESH_EVERY = Duration.ofSeconds(15);

    private final Certificates certificates;
    private final InstantSource clock;
    private Instant refreshAt = Instant.MIN;

    public WebhookCertificate(ApiTransport api, Installation installation, InstantSource clock) {
        this.clock = clock;
        certificates = new Certificates(api, installation, Certificates.Use.WEBHOOK, null, clock);
    }

    /** Makes, fetches or renews it, if that is due. For one thread. */
    public void step() {
        if (!clock.instant().isBefore(refreshAt)) {
            certificates.refresh();
            refreshAt = clock.instant().plus(isReady() ? REFRESH_EVERY : Duration.ofSeconds(2));
        }
    }

    public boolean isReady() {
        return !authorities().isEmpty();
    }

    /** It fails every handshake until the certificate is ready. */
    public SSLContext tls() {
        return certificates.tls();
    }

    /** As PEM. */
    public String authorities() {
        return certificates.authorities();
    }

    /** The same on every replica, and known only to whoever has the key. */
    public String secret() {
        return certificates.secret();
    }
}
