package dev.ebb.waker.plan;

import dev.ebb.common.Address;
import dev.ebb.common.Cidr;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;

/** One port of one Service, in one plan. waker.proto describes the fields. */
public record Route(
        PlannedApplication application,
        Place place,
        String service,
        List<InetSocketAddress> backends,
        List<Cidr> ignored,
        List<Cidr> collectors,
        boolean onlyScraped,
        int timeoutMillis,
        boolean probe) {
    /** Where the waker listens. */
    public record Place(int port, boolean udp) {
        @Override
        public String toString() {
            return (udp ? "UDP port " : "TCP port ") + Integer.toUnsignedString(port);
        }
    }

    public CallerKind caller(InetAddress address) {
        if (application.hasMember(address)) {
            return CallerKind.MEMBER;
        }
        return contains(ignored, address)
                ? CallerKind.IGNORED
                : contains(collectors, address) ? CallerKind.COLLECTOR : CallerKind.OUTSIDER;
    }

    private static boolean contains(List<Cidr> ranges, InetAddress address) {
        Address caller = Address.of(address);
        for (Cidr range : ranges) {
            if (range.contains(caller)) {
                return true;
            }
        }
        return false;
    }

    /** Whether whoever called the earlier route at this place meant this one. */
    public boolean continues(Route earlier) {
        return application.name().equals(earlier.application.name()) && service.equals(earlier.service);
    }
}
