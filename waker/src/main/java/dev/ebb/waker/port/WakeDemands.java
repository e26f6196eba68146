package dev.ebb.waker.port;

import com.google.common.net.InetAddresses;
import dev.ebb.v1.WakerReport.Demand;
import dev.ebb.waker.plan.ApplicationPhase;
import dev.ebb.waker.plan.PlannedApplication;
import dev.ebb.waker.plan.Route;
import dev.ebb.waker.plan.RoutePlan;
import java.net.InetAddress;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** The first caller of each sleeping application that someone wants. */
public final class WakeDemands {
    private final Map<String, Demand> first = new LinkedHashMap<>();
    private final Runnable changed;

    public WakeDemands(Runnable changed) {
        this.changed = changed;
    }

    public void add(Route route, InetAddress client) {
        add(route, client, Demand.newBuilder());
    }

    /** {@code request} says what the caller asked for. */
    public void add(Route route, InetAddress client, Demand.Builder request) {
        String application = route.application().name();
        if (!first.containsKey(application)) {
            first.put(
                    application,
                    request.setApplication(application)
                            .setClient(InetAddresses.toAddrString(client))
                            .setService(route.service())
                            .build());
            changed.run();
        }
    }

    /** Forgets those that this plan has met. */
    public void replan(RoutePlan plan) {
        Set<String> asleep = new HashSet<>();
        for (PlannedApplication application : plan.applications()) {
            if (application.phase() == ApplicationPhase.ASLEEP) {
                asleep.add(application.name());
            }
        }
        first.keySet().retainAll(asleep);
    }

    public Collection<Demand> all() {
        return first.values();
    }
}
