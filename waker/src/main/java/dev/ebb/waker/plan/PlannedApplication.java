package dev.ebb.waker.plan;

import dev.ebb.v1.WakerPlan;
import java.net.InetAddress;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One application of one plan. */
public final class PlannedApplication {
    private final WakerPlan.Application planned;
    private final Set<InetAddress> members;
    private byte @Nullable [] page;

    public PlannedApplication(WakerPlan.Application planned, Set<InetAddress> members) {
        this.planned = planned.toBuilder().clearMembers().clearRoutes().build();
        this.members = members;
    }

    public String name() {
        return planned.getName();
    }

    public ApplicationPhase phase() {
        ApplicationPhase phase = ApplicationPhase.of(planned.getPhase());
        return phase == ApplicationPhase.ASLEEP && downForSeconds() > 0 ? ApplicationPhase.FORCED : phase;
    }

    /** By this node's clock, so that callers are held again at that time even with no controller. */
    public long downForSeconds() {
        return Math.ceilDiv(planned.getDownUntilMillis() - System.currentTimeMillis(), 1000);
    }

    public String downUntil() {
        return planned.getDownUntil();
    }

    public boolean isInPath() {
        return planned.getInPath();
    }

    boolean hasMember(InetAddress address) {
        return members.contains(address);
    }

    public boolean isProbingRoutes() {
        return planned.getProbingRoutes();
    }

    public boolean refusesWebSockets() {
        return planned.getRefuseWebSockets();
    }

    public boolean showsPage() {
        return !planned.getHidePage();
    }

    public long holdMillis() {
        return Integer.toUnsignedLong(planned.getHoldMillis());
    }

    public long maxHeld() {
        return Integer.toUnsignedLong(planned.getMaxHeld());
    }

    public boolean isHealthCheck(String path, String agent) {
        String lowered = agent.toLowerCase(Locale.ROOT);
        for (String part : planned.getHealthAgentsList()) {
            if (!part.isEmpty() && lowered.contains(part.toLowerCase(Locale.ROOT))) {
                return true;
            }
        }
        return planned.getHealthPathsList().contains(path);
    }

    /** The whole response with its progress page, which is made once and which all its readers share. */
    public byte[] page(Function<WakerPlan.Application, byte[]> render) {
        if (page == null) {
            page = render.apply(planned);
        }
        return page;
    }
}
