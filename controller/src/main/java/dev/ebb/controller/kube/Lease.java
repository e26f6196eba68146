package dev.ebb.controller.kube;

import dev.ebb.inventory.kube.Api;
import dev.ebb.inventory.kube.Installation;
import dev.ebb.inventory.kube.Refusal;
import dev.ebb.inventory.kube.Tree;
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

    private final Api api;
    private final String path;
    private final String identity;
    private final InstantSource clock;
    private String version = "";
    private Instant changedAt = Instant.MIN;
    private volatile Instant heldUntil = Instant.MIN;

    Lease(Api api, Installation installation, String identity, InstantSource clock) {
        this.api = api;
        this.path = Paths.of("coordination.k8s.io/v1", installation.namespace(), "leases", Installation.CONTROLLER);
        this.identity = identity;
        this.clock = clock;
    }

    boolean isHeld() {
        return clock.instant().isBefore(heldUntil);
    }

    /** Takes or renews it, if it may. */
    void step() throws IOException {
        Instant start = clock.instant();
        Tree lease = api.get(path);
        if (!lease.text("metadata", "resourceVersion").equals(version)) {
            version = lease.text("metadata", "resourceVersion");
            changedAt = clock.instant();
        }
        String holder = lease.text("spec", "holderIdentity");
        if (holder.isEmpty() || holder.equals(identity) || changedAt.plus(TERM).isBefore(start)) {
            heldUntil = write(identity) ? start.plus(ACTS_FOR) : heldUntil;
        } else {
            heldUntil = Instant.MIN;
        }
    }

    /** Lets another replica take over at once. */
    void release() throws IOException {
        boolean held = isHeld();
        heldUntil = Instant.MIN;
        if (held) {
            write("");
        }
    }

    private boolean write(String holder) throws IOException {
        Map<String, Object> spec = Map.of(
                "holderIdentity", holder,
                "leaseDurationSeconds", TERM.toSeconds(),
                "renewTime", MICROS.format(clock.instant()));
        try {
            version = api.patch(path, Map.of("metadata", Map.of("resourceVersion", version), "spec", spec))
                    .text("metadata", "resourceVersion");
            changedAt = clock.instant();
            return true;
        } catch (Refusal e) {
            if (!e.isConflict()) {
                throw e;
            }
            return false;
        }
    }
}
