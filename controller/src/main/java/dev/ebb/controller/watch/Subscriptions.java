package dev.ebb.controller.watch;

import dev.ebb.controller.map.EdgeRow;
import dev.ebb.controller.map.EdgeRows;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Gap;
import dev.ebb.v1.Peer;
import dev.ebb.v1.WatchResponse;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;

/** All consumers. An event is made only if one of them wants it, and then only once. */
public final class Subscriptions {
    private final InstantSource clock;
    private final List<Subscription> all = new ArrayList<>();

    public Subscriptions(InstantSource clock) {
        this.clock = clock;
    }

    public int size() {
        return all.size();
    }

    public void add(Subscription subscription) {
        all.add(subscription);
    }

    public void remove(Subscription subscription) {
        all.remove(subscription);
    }

    public void changed(EdgeRows.Change change, EdgeRow row) {
        WatchResponse event = null;
        for (Subscription each : all) {
            if (each.wants(row)) {
                event = event == null ? event(change, row.edge()) : event;
                each.offer(event);
            }
        }
    }

    private WatchResponse event(EdgeRows.Change change, Edge edge) {
        WatchResponse.Builder event = Subscription.at(clock.instant());
        return switch (change) {
            case NEW -> event.setEdgeNew(edge).build();
            case UPDATED -> event.setEdgeUpdated(edge).build();
            case REMOVED -> event.setEdgeRemoved(edge).build();
        };
    }

    public void tell(Gap gap) {
        WatchResponse event = Subscription.at(clock.instant()).setGap(gap).build();
        all.forEach(each -> each.offer(event));
    }

    public void stepped(List<Peer> workloads, Instant now) {
        all.forEach(each -> each.update(workloads, now));
    }

    public void removed(Peer workload) {
        all.forEach(each -> each.removed(workload, clock.instant()));
    }

    public List<Subscription> withNews() {
        return all.stream().filter(Subscription::hasNews).toList();
    }
}
