package dev.ebb.kube.lease;

import dev.ebb.kube.ApiException;
import dev.ebb.kube.ApiPaths;
import dev.ebb.kube.ApiTransport;
import dev.ebb.kube.Installation;
import dev.ebb.kube.json.Tree;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Map;

/**
 * Chooses the one replica that acts. A holder is taken to be gone when this replica has itself seen the Lease go
 * unchanged for its whole term, so no two clocks are ever compared.
 */
final class Lease {
    static final Duration TERM = Duration.ofSeconds(10);

    /** The holder stops this long after it began its last renewal, which leaves its last write time to land. */
    private static final Duration ACTS_FOR = Duration.ofSeconds(7);

    private static final DateTimeFormatter MICROS = DateTimeFormatter.ofPattern(
                    "yyyy-MM-dd'T'HH:mm:ss.SSSSSSX", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    private static final String API_VERSION = "coordination.k8s.io/v1";

    /** Stands for whoever may have held a Lease that is gone. No replica has this name. */
    private static final String SOMEONE = "?";

    private final ApiTransport api;
    private final String path;
    private final String identity;
    private final InstantSource clock;
    private String version = "";
    private String holder = "";
    private Instant changedAt = Instant.MIN;
    private volatile Instant heldUntil = Instant.MIN;
    private volatile Instant overloadedUntil = Instant.MIN;

    Lease(ApiTransport api, Installation installation, String identity, InstantSource clock) {
        this.api = api;
        this.path = installation.leasePath();
        this.identity = identity;
        this.clock = clock;
    }

    boolean isHeld() {
        return clock.instant().isBefore(heldUntil);
    }

    /** Whether it is held, or was last seen to be this replica's and the server has just shed its renewal. */
    boolean isHeldOrShed() {
        return isHeld() || clock.instant().isBefore(overloadedUntil);
    }

    /** Takes or renews it, if it may. */
    void step() throws IOException {
        boolean shed = false;
        try {
            claim();
        } catch (ApiException e) {
            shed = e.isOverloaded() && holder.equals(identity);
            throw e;
        } finally {
            overloadedUntil = shed ? clock.instant().plus(ACTS_FOR) : Instant.MIN;
        }
    }

    private void claim() throws IOException {
        Instant start = clock.instant();
        Tree found = api.find(path);
        Tree lease = found.exists() ? found : create();
        if (!lease.text("metadata", "resourceVersion").equals(version)) {
            version = lease.text("metadata", "resourceVersion");
            changedAt = clock.instant();
        }
        // A blank Lease was not released: the holder of the one before it may still be acting.
        if (!lease.children("spec").isEmpty()) {
            holder = lease.text("spec", "holderIdentity");
        }
        if (holder.isEmpty() || holder.equals(identity) || changedAt.plus(TERM).isBefore(start)) {
            heldUntil = write(identity) ? start.plus(ACTS_FOR) : heldUntil;
        } else {
            heldUntil = Instant.MIN;
        }
    }

    /** By server-side apply, which RBAC can limit to a name. It is blank, so it undoes no other replica's claim. */
    private Tree create() throws IOException {
        holder = holder.isEmpty() ? SOMEONE : holder;
        Map<String, String> labels =
                Map.of("app.kubernetes.io/name", "ebb", "app.kubernetes.io/component", "controller");
        Map<String, Object> metadata = Map.of("name", Installation.CONTROLLER, "labels", labels);
        return api.apply(
                path, ApiPaths.MANAGER, Map.of("apiVersion", API_VERSION, "kind", "Lease", "metadata", metadata));
    }

    /** Lets another replica take over at once. */
    void release() throws IOException {
        boolean held = isHeld();
        overloadedUntil = Instant.MIN;
        heldUntil = Instant.MIN;
        if (held) {
            write("");
        }
    }

    private boolean write(String next) throws IOException {
        Map<String, Object> spec = Map.of(
                "holderIdentity", next,
                "leaseDurationSeconds", TERM.toSeconds(),
                "renewTime", MICROS.format(clock.instant()));
        try {
            version = api.patch(path, Map.of("metadata", Map.of("resourceVersion", version), "spec", spec))
                    .text("metadata", "resourceVersion");
            changedAt = clock.instant();
            holder = next;
            return true;
        } catch (ApiException e) {
            if (!e.isConflict()) {
                throw e;
            }
            return false;
        }
    }
}
