package dev.ebb.kube.installation;

import dev.ebb.kube.ApiEndpoint;
import dev.ebb.kube.ApiTransport;
import dev.ebb.kube.Installation;
import dev.ebb.wire.Failure;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Supplier;

/** The authorities that the controller has published, as PEM: the latest, or while they can't be read, the last. */
public final class PublishedAuthorities implements Supplier<String> {
    private final ApiTransport api;
    private final ApiTransport hurried;
    private final Installation installation;
    private volatile String last = "";

    public PublishedAuthorities(ApiEndpoint cluster, Installation installation) {
        this.api = new ApiTransport(cluster, Duration.ofSeconds(15));
        this.hurried = new ApiTransport(cluster, Duration.ofSeconds(2));
        this.installation = installation;
    }

    @Override
    public String get() {
        try {
            last = (last.isEmpty() ? api : hurried)
                    .get(installation.authoritiesPath())
                    .text("data", "ca.crt");
        } catch (IOException e) {
            if (last.isEmpty()) {
                throw installation.failure("read Ebb's certificate authority", e);
            }
        }
        String pem = last;
        if (pem.isEmpty()) {
            throw new Failure("no controller has started yet; see: kubectl get pods -n " + installation.namespace());
        }
        return pem;
    }
}
