package dev.ebb.inventory.kube;

import dev.ebb.wire.Failure;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Supplier;

/** The authorities that the controller has published, as PEM: the latest, or while they can't be read, the last. */
public final class Authorities implements Supplier<String> {
    private final Api api;
    private final Api hurried;
    private final Installation installation;
    private volatile String last = "";

    public Authorities(Endpoint cluster, Installation installation) {
        this.api = new Api(cluster, Duration.ofSeconds(15));
        this.hurried = new Api(cluster, Duration.ofSeconds(2));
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
