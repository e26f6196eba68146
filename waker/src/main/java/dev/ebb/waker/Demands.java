package dev.ebb.waker;

import com.google.common.net.InetAddresses;
import dev.ebb.v1.WakerReport.Demand;
import java.net.InetAddress;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** The first caller of each sleeping application that someone wants. */
final class Demands {
    private final Map<String, Demand> first = new LinkedHashMap<>();
    private final Runnable changed;

    Demands(Runnable changed) {
        this.changed = changed;
    }

    void add(Route route, InetAddress client) {
        String application = route.application().name();
        if (!first.containsKey(application)) {
            first.put(
                    application,
                    Demand.newBuilder()
                            .setApplication(application)
                            .setClient(InetAddresses.toAddrString(client))
                            .setService(route.service())
                            .build());
            changed.run();
        }
    }

    /** Forgets those that this plan has met. */
    void replan(Plan plan) {
        Set<String> asleep = new HashSet<>();
        for (Application application : plan.applications()) {
            if (application.phase() == Phase.ASLEEP) {
                asleep.add(application.name());
            }
        }
        first.keySet().retainAll(asleep);
    }

    Collection<Demand> all() {
        return first.values();
    }
}
