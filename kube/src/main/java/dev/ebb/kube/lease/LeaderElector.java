package dev.ebb.kube.lease;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.ebb.kube.ApiTransport;
import dev.ebb.kube.Installation;
import dev.ebb.kube.KubeClients;
import dev.ebb.kube.Outage;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps trying for the {@link Lease}, on a thread of its own. Closing it lets another replica take over at once. */
public final class LeaderElector implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LeaderElector.class);
    private static final Duration ROUND = Duration.ofSeconds(1);
    private static final Duration TIMEOUT = Duration.ofSeconds(3);

    private final Lease lease;
    private final BooleanSupplier willing;
    private final Outage outage = new Outage(LOG, "renew the Lease", ROUND);
    private final Thread thread;

    /** It tries only while {@code willing}: a replica that can't act must not keep another from it. */
    public LeaderElector(
            KubernetesClient client, Installation installation, InstantSource clock, BooleanSupplier willing) {
        // A StatefulSet's pod keeps its name, and so takes its Lease back at once after a crash.
        String identity = KubeClients.inPod() && System.getenv("HOSTNAME") instanceof String pod
                ? pod
                : UUID.randomUUID().toString();
        lease = new Lease(new ApiTransport(client, TIMEOUT), installation, identity, clock);
        this.willing = willing;
        thread = Thread.ofPlatform().daemon().name("lease").start(this::run);
    }

    /** Whether this replica may act. Ask before each write. */
    public boolean isLeading() {
        return lease.isHeld();
    }

    /**
     * Whether this replica may wake what sleeps: while it leads, and while it is the last holder that it saw and the API
     * server answers its renewals with 429. Another replica may have taken over meanwhile, so this allows only what is
     * safe to do twice.
     */
    public boolean mayWake() {
        return lease.isHeldOrShed();
    }

    private void run() {
        try {
            while (true) {
                if (willing.getAsBoolean()) {
                    renew();
                }
                Thread.sleep(ROUND);
            }
        } catch (InterruptedException _) {
            // It was closed.
        }
    }

    private void renew() {
        try {
            lease.step();
            outage.over();
        } catch (IOException e) {
            if (!Thread.currentThread().isInterrupted()) {
                outage.failed(KubeClients.cause(e));
            }
        }
    }

    @Override
    public void close() {
        thread.interrupt();
        Uninterruptibles.joinUninterruptibly(thread, TIMEOUT);
        try {
            lease.release();
        } catch (IOException e) {
            LOG.warn(
                    "The Lease could not be released, so another replica takes over only when it expires: {}",
                    KubeClients.cause(e));
        }
    }
}
