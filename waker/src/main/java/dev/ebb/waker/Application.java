package dev.ebb.waker;

import dev.ebb.v1.WakerPlan;
import java.net.InetAddress;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One application of one plan. */
final class Application {
    private final WakerPlan.Application planned;
    private final Set<InetAddress> members;
    private byte @Nullable [] page;

    Application(WakerPlan.Application planned, Set<InetAddress> members) {
        this.planned = planned.toBuilder().clearMembers().clearRoutes().build();
        this.members = members;
    }

    String name() {
        return planned.getName();
    }

    Phase phase() {
        Phase phase = Phase.of(planned.getPhase());
        return phase == Phase.ASLEEP && downForSeconds() > 0 ? Phase.FORCED : phase;
    }

    /** By this node's clock, so that callers are held again at that time even with no controller. */
    long downForSeconds() {
        return Math.ceilDiv(planned.getDownUntilMillis() - System.currentTimeMillis(), 1000);
    }

    String downUntil() {
        return planned.getDownUntil();
    }

    boolean isInPath() {
        return planned.getInPath();
    }

    boolean hasMember(InetAddress address) {
        return members.contains(address);
    }

    boolean isKnocking() {
        return planned.getKnocking();
    }

    boolean showsPage() {
        return !planned.getHidePage();
    }

    long holdMillis() {
        return Integer.toUnsignedLong(planned.getHoldMillis());
    }

    long maxHeld() {
        return Integer.toUnsignedLong(planned.getMaxHeld());
    }

    boolean isHealthCheck(String path, String agent) {
        for (String start : planned.getHealthAgentsList()) {
            if (!start.isEmpty() && agent.regionMatches(true, 0, start, 0, start.length())) {
                return true;
            }
        }
        return planned.getHealthPathsList().contains(path);
    }

    /** The whole response, which all its readers share. */
    byte[] page() {
        if (phase() == Phase.FORCED) {
            return Page.forcedDown(this);
        }
        if (page == null) {
            page = Page.of(planned);
        }
        return page;
    }
}
