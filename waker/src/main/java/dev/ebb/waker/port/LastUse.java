package dev.ebb.waker.port;

import com.google.common.net.InetAddresses;
import dev.ebb.v1.WakerReport;
import dev.ebb.waker.io.SelectorLoop;
import dev.ebb.waker.plan.PlannedApplication;
import dev.ebb.waker.plan.RoutePlan;
import java.net.InetAddress;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** When each application was last used. One that has left the plan is kept, as its connections go on. */
public final class LastUse {
    /** Past this many, the retired ones with no connection are forgotten. */
    private static final int MAX = 1000;

    /** One application's. */
    public final class Activity {
        private final long since = loop.now();
        private long usedAt;
        private @Nullable InetAddress client;
        private int open;
        private boolean retired;
        private final Set<String> services = new HashSet<>();

        public void used(InetAddress by, String service) {
            services.add(service);
            usedAt = loop.now();
            client = by;
        }

        void opened(int more) {
            open += more;
        }
    }

    private final SelectorLoop loop;
    private final Map<String, Activity> byName = new LinkedHashMap<>();

    public LastUse(SelectorLoop loop) {
        this.loop = loop;
    }

    public void replan(RoutePlan plan) {
        Set<String> names = new HashSet<>();
        for (PlannedApplication application : plan.applications()) {
            names.add(application.name());
            byName.computeIfAbsent(application.name(), _ -> new Activity());
        }
        byName.forEach((name, activity) -> activity.retired = !names.contains(name));
        if (byName.size() > MAX) {
            byName.values().removeIf(activity -> activity.retired && activity.open == 0);
        }
    }

    /** Null if it has been forgotten. */
    public @Nullable Activity of(PlannedApplication application) {
        return byName.get(application.name());
    }

    public void addTo(WakerReport.Builder report) {
        long now = loop.now();
        byName.forEach((name, activity) -> {
            WakerReport.Activity.Builder each = WakerReport.Activity.newBuilder()
                    .setApplication(name)
                    .setKnownMillis(now - activity.since)
                    .setOpen(activity.open)
                    .setRetired(activity.retired)
                    .addAllServices(activity.services);
            if (activity.client instanceof InetAddress client) {
                each.setUsedMillisAgo(now - activity.usedAt).setClient(InetAddresses.toAddrString(client));
            }
            report.addActivities(each);
        });
    }
}
