package dev.ebb.inventory.kube;

import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Labels;
import dev.ebb.inventory.Node;
import dev.ebb.inventory.Pod;
import dev.ebb.inventory.Route;
import dev.ebb.inventory.Service;
import dev.ebb.inventory.Slice;
import java.time.Instant;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One Kubernetes object, cut down to what Ebb keeps.
 *
 * @param content a {@link Pod}, {@link Service}, {@link Slice}, {@link Node} or {@link Route}; the {@link Labels} of
 *     what makes pods, if it has any; the whole of one of Ebb's own; or else null
 */
record Entry(
        Reference self, @Nullable Reference owner, @Nullable Record content) {

    /** Reads an object that was seen at the given time, and so was not created later. */
    static Entry read(Tree object, Instant observed) {
        Reference self = Reference.to(object);
        Record content = switch (Kind.of(self)) {
            case POD -> new PodReader(object, observed).read();
            case SERVICE -> Manifests.service(object, observed);
            case NODE -> Manifests.node(object, observed);
            case SLICE -> Manifests.slice(object);
            case INGRESS -> Manifests.ingress(object);
            case HTTP_ROUTE, GRPC_ROUTE, TLS_ROUTE, TCP_ROUTE, UDP_ROUTE -> Manifests.gatewayRoute(object);
            case REPLICA_SET, DEPLOYMENT, STATEFUL_SET, DAEMON_SET, JOB, CRON_JOB -> labels(object);
            case RULE, SCALER, SCALER_RULE -> object;
            case null -> null;
        };
        return new Entry(self, Reference.toOwnerOf(object, self.namespace()), content);
    }

    private static @Nullable Labels labels(Tree object) {
        Labels labels = Labels.of(object.labels("metadata", "labels"));
        return labels.equals(Labels.NONE) ? null : labels;
    }

    /** Its key in an inventory. */
    String key() {
        return content instanceof Pod pod ? pod.uid() : self.key();
    }

    /** Whether it is a pod or makes pods, so that its workload is the top of its chain of owners. */
    boolean belongsToWorkload() {
        return Kind.of(self) instanceof Kind kind && (kind.makesPods() || kind == Kind.POD);
    }

    void addTo(Inventory inventory, Function<Reference, @Nullable Reference> ownerOf) {
        Reference top = belongsToWorkload() ? self.top(each -> each.equals(self) ? owner : ownerOf.apply(each)) : self;
        switch (content) {
            case Pod pod -> inventory.put(pod.in(top.peer()).after(inventory.pod(pod.uid())));
            case Service service -> inventory.put(service);
            case Slice slice -> inventory.put(slice);
            case Node node -> inventory.put(node);
            case Route route -> inventory.put(route);
            case null, default -> {
                if (belongsToWorkload()) {
                    inventory.putWorkload(key(), top.peer());
                    inventory.label(key(), top.equals(self) && content instanceof Labels labels ? labels : null);
                }
            }
        }
    }
}
