package dev.ebb.controller.grpc;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.ebb.common.Durations;
import dev.ebb.controller.store.IncomingStore;
import dev.ebb.kube.KubeClients;
import dev.ebb.kube.Outage;
import dev.ebb.v1.CopyStoreRequest;
import dev.ebb.v1.ReplicaServiceGrpc;
import dev.ebb.wire.Dialer;
import io.grpc.Deadline;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives a controller that is starting the store of one that runs: the map, the timers, the names and all history. */
public record ReplicaClient(ReadyReplicas replicas, Dialer dialer, IncomingStore store) {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicaClient.class);

    /** Within what the chart's liveness probe allows for a start. */
    private static final Duration TIMEOUT = Duration.ofSeconds(75);

    /** The replica is from a release that gives no copy, or has none worth taking. */
    private static final Set<Status.Code> FINAL = Set.of(Status.Code.UNIMPLEMENTED, Status.Code.FAILED_PRECONDITION);

    /** Lists the others that are ready, the oldest first. */
    public interface ReadyReplicas {
        List<InetSocketAddress> list() throws IOException;
    }

    /** It keeps trying while some replica is ready but fails. Says whether it got a copy. */
    public boolean copy() {
        Deadline deadline = Deadline.after(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
        Outage outage = new Outage(LOG, "copy another replica's store", Duration.ofSeconds(3));
        CopyStoreRequest request;
        try {
            request = store.request();
        } catch (IOException _) {
            return false; // Opening it says why.
        }
        while (!deadline.isExpired()) {
            try {
                return copyFromAny(request, deadline);
            } catch (IOException e) {
                Uninterruptibles.sleepUninterruptibly(outage.failed(KubeClients.cause(e)));
            }
        }
        LOG.error("No replica gave its store within {}, so this one lacks their history", Durations.text(TIMEOUT));
        return false;
    }

    private boolean copyFromAny(CopyStoreRequest request, Deadline deadline) throws IOException {
        IOException failure = null;
        for (InetSocketAddress address : replicas.list()) {
            ManagedChannel channel = dialer.dial(address);
            try {
                store.receive(ReplicaServiceGrpc.newBlockingStub(channel)
                        .withDeadline(deadline)
                        .copyStore(request));
                LOG.info("Copied the store of the replica at {}", address.getHostString());
                return true;
            } catch (StatusRuntimeException e) {
                if (FINAL.contains(e.getStatus().getCode())) {
                    LOG.info(
                            "Took no store from the replica at {}: {}",
                            address.getHostString(),
                            e.getStatus().getDescription());
                } else {
                    failure = new IOException(e);
                }
            } finally {
                channel.shutdownNow();
            }
        }
        if (failure != null) {
            throw failure;
        }
        return false;
    }
}
