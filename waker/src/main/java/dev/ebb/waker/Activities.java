package dev.ebb.waker;

import com.google.common.net.InetAddresses;
import dev.ebb.v1.WakerReport;
import java.net.InetAddress;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** When each application of the plan was last used. */
final class Activities {
    /** One application's. */
    final class Activity {
        private final long since = loop.now();
        private long usedAt;
        private @Nullable InetAddress client;
        private int open;

        void used(InetAddress by) {
            usedAt = loop.now();
            client = by;
        }

        void opened(int more) {
            open += more;
        }
    }

    private final Loop loop;
    private final Map<String, Activity> byName = new LinkedHashMap<>();

    Activities(Loop loop) {
        this.loop = loop;
    }

    void replan(Plan plan) {
        Set<String> names = new HashSet<>();
        for (Application application : plan.applications()) {
            names.add(application.name());
            byName.computeIfAbsent(application.name(), _ -> new Activity());
        }
        byName.keySet().retainAll(names);
    }

    /** Null if the plan no longer has it. */
    @Nullable
    Activity of(Application application) {
        return byName.get(application.name());
    }

    void addTo(WakerReport.Builder report) {
        long now = loop.now();
        byName.forEach((name, activity) -> {
            WakerReport.Activity.Builder each = WakerReport.Activity.newBuilder()
                    .setApplication(name)
                    .setKnownMillis(now - activity.since)
                    .setOpen(activity.open);
            if (activity.client instanceof InetAddress client) {
                each.setUsedMillisAgo(now - activity.usedAt).setClient(InetAddresses.toAddrString(client));
            }
            report.addActivities(each);
        });
    }
}
