package dev.ebb.waker.port;

import java.net.InetAddress;
import org.jspecify.annotations.Nullable;

/**
 * Counts one carried connection's bytes as use. A health check is not, but an ingress controller may send a user's
 * request after it on the same connection, so it is excused only until the caller says more.
 */
public final class ActivityMeter {
    private final InetAddress client;
    private final String service;
    private final long excusedBytes;
    private LastUse.@Nullable Activity activity;
    private long counted;

    /** With no activity, nothing is counted. {@code excusedBytes} is the length of a health check, or 0. */
    public ActivityMeter(LastUse.@Nullable Activity activity, InetAddress client, String service, long excusedBytes) {
        this.service = service;
        this.activity = activity;
        this.client = client;
        this.excusedBytes = excusedBytes;
    }

    /** Takes the running totals. */
    public void count(long fromCaller, long toCaller) {
        boolean excused = excusedBytes > 0 && fromCaller <= excusedBytes;
        if (activity != null && !excused && fromCaller + toCaller > counted) {
            activity.opened(counted == 0 ? 1 : 0);
            activity.used(client, service);
            counted = fromCaller + toCaller;
        }
    }

    /** Nothing counts from here on. */
    public void close() {
        if (activity != null && counted > 0) {
            activity.opened(-1);
        }
        activity = null;
    }
}
