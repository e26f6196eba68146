package dev.ebb.waker;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;

/** One port of one Service, in one plan. waker.proto describes the fields. */
record Route(
        Application application,
        Place place,
        String service,
        List<InetSocketAddress> backends,
        List<Range> ignored,
        List<Range> collectors,
        boolean onlyScraped,
        int patienceMillis,
        boolean probe) {
    /** Where the waker listens. */
    record Place(int port, boolean udp) {
        @Override
        public String toString() {
            return (udp ? "UDP port " : "TCP port ") + Integer.toUnsignedString(port);
        }
    }

    Caller caller(InetAddress address) {
        if (application.hasMember(address)) {
            return Caller.MEMBER;
        }
        return contains(ignored, address)
                ? Caller.IGNORED
                : contains(collectors, address) ? Caller.COLLECTOR : Caller.OUTSIDER;
    }

    private static boolean contains(List<Range> ranges, InetAddress address) {
        for (Range range : ranges) {
            if (range.contains(address)) {
                return true;
            }
        }
        return false;
    }

    /** Whether whoever called the earlier route at this place meant this one. */
    boolean continues(Route earlier) {
        return application.name().equals(earlier.application.name()) && service.equals(earlier.service);
    }
}
