package dev.ebb.inventory.read;

import com.google.common.collect.Maps;
import dev.ebb.common.Shared;
import dev.ebb.inventory.AppLabels;
import dev.ebb.inventory.EndpointSlice;
import dev.ebb.inventory.IngressRoute;
import dev.ebb.inventory.Inventory;
import dev.ebb.inventory.Node;
import dev.ebb.inventory.Pod;
import dev.ebb.inventory.Service;
import dev.ebb.kube.Kind;
import dev.ebb.kube.ObjectReference;
import dev.ebb.kube.json.Tree;
import dev.ebb.v1.Peer;
import java.time.Instant;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One Kubernetes object, cut down to what Ebb keeps.
 *
 * @param content a {@link Pod}, {@link Service}, {@link EndpointSlice}, {@link Node} or {@link IngressRoute}; the {@link AppLabels} of
 *     what makes pods, if it has any; or else null
 */
public record InventoryEntry(
        ObjectReference self,
        @Nullable ObjectReference owner,
        @Nullable Record content,
        Map<String, String> labels) {

    /** Reads an object that was seen at the given time, and so was not created later. */
    public static InventoryEntry read(Tree object, Instant observed) {
        return read(object, observed, observed);
    }

    /** The same, where the API server's clock then showed {@code serverTime} at the latest. */
    static InventoryEntry read(Tree object, Instant observed, Instant serverTime) {
        ObjectReference self = ObjectReference.to(object);
        Record content = switch (Kind.of(self)) {
            case POD -> new PodReader(object, observed, serverTime).read();
            case SERVICE -> ObjectReaders.service(object, observed);
            case NODE -> ObjectReaders.node(object, observed);
            case SLICE -> ObjectReaders.slice(object);
            case INGRESS -> ObjectReaders.ingress(object);
            case HTTP_ROUTE, GRPC_ROUTE, TLS_ROUTE, TCP_ROUTE, UDP_ROUTE -> ObjectReaders.gatewayRoute(object);
            case REPLICA_SET, DEPLOYMENT, STATEFUL_SET, DAEMON_SET, JOB, CRON_JOB -> labels(object);
            case null, default -> null;
        };
        return new InventoryEntry(
                self,
                ObjectReference.toOwnerOf(object, self.namespace()),
                content,
                Kind.of(self) instanceof Kind kind && kind.makesPods()
                        ? object.labels("metadata", "labels")
                        : Map.of());
    }

    private static @Nullable AppLabels labels(Tree object) {
        AppLabels labels = AppLabels.of(
                object.labels("metadata", "labels"),
                Maps.transformValues(object.children("metadata", "annotations"), Tree::text));
        return labels.equals(AppLabels.NONE) ? null : labels;
    }

    /** Its key in an inventory. */
    public String key() {
        return content instanceof Pod pod ? pod.uid() : self.key();
    }

    /** Whether it is a pod or makes pods, so that its workload is the top of its chain of owners. */
    boolean belongsToWorkload() {
        return Kind.of(self) instanceof Kind kind && (kind.makesPods() || kind == Kind.POD);
    }

    void addTo(Inventory inventory, Function<ObjectReference, @Nullable ObjectReference> ownerOf) {
        ObjectReference top =
                belongsToWorkload() ? self.top(each -> each.equals(self) ? owner : ownerOf.apply(each)) : self;
        switch (content) {
            case Pod pod -> inventory.put(pod.in(Shared.of(top.peer())).after(inventory.pod(pod.uid())));
            case Service service -> inventory.put(service);
            case EndpointSlice slice -> inventory.put(slice);
            case Node node -> inventory.put(node);
            case IngressRoute route -> inventory.put(route);
            case null, default -> {
                if (belongsToWorkload()) {
                    Peer workload = Shared.of(top.peer());
                    inventory.putWorkload(key(), workload);
                    inventory.label(key(), top.equals(self) && content instanceof AppLabels own ? own : null);
                    if (top.equals(self)) {
                        inventory.putLabels(key(), workload, labels);
                    }
                }
            }
        }
    }
}
