package dev.ebb.waker;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;

/** One port of one Service, in one plan. */
record Route(
        Application application, Place place, String service, List<InetSocketAddress> backends, List<Range> ignored) {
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
        for (Range range : ignored) {
            if (range.contains(address)) {
                return Caller.IGNORED;
            }
        }
        return Caller.OUTSIDER;
    }

    /** Whether whoever called the earlier route at this place meant this one. */
    boolean continues(Route earlier) {
        return application.name().equals(earlier.application.name()) && service.equals(earlier.service);
    }
}
