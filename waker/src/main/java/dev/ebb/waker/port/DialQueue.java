package dev.ebb.waker.port;

import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;

/**
 * Lets one handshake at a time through to each backend.
 *
 * <p>A crowd is released all at once, at a server whose backlog may be as short as 5. Linux drops a SYN that finds the
 * backlog full, which is harmless. But handshakes that overlap can all seem to succeed and still find no room, and are
 * then reset after their request was written, when they can't be tried again.
 */
public final class DialQueue {
    private static final int LEAST_RESEND_MILLIS = 20;

    /** One try at connecting. */
    public interface Dial {
        /** Its turn has come. Unless {@code resendAfter} is 0, it sends a new SYN after that long, sooner than the kernel would. */
        void go(int resendAfter);

        void fail();
    }

    private static final class Line {
        final Queue<Dial> dials = new ArrayDeque<>();

        /** 0 until the backend has answered. From then on, its silence means only that its backlog is full. */
        int resendMillis;
    }

    private final Map<InetSocketAddress, Line> lines = new HashMap<>();

    public void join(InetSocketAddress backend, Dial dial) {
        Line line = lines.computeIfAbsent(backend, _ -> new Line());
        line.dials.add(dial);
        if (line.dials.size() == 1) {
            dial.go(0);
        }
    }

    public void passed(InetSocketAddress backend, Dial dial, long tookMillis) {
        if (lines.get(backend) instanceof Line line) {
            line.resendMillis = (int) Math.max(LEAST_RESEND_MILLIS, 4 * tookMillis);
        }
        leave(backend, dial);
    }

    /** Those behind it would fare no better. */
    public void failed(InetSocketAddress backend) {
        if (lines.remove(backend) instanceof Line line) {
            line.dials.forEach(Dial::fail);
        }
    }

    public void leave(InetSocketAddress backend, Dial dial) {
        if (lines.get(backend) instanceof Line line) {
            boolean first = dial.equals(line.dials.peek());
            line.dials.remove(dial);
            if (!(line.dials.peek() instanceof Dial next)) {
                lines.remove(backend);
            } else if (first) {
                next.go(line.resendMillis);
            }
        }
    }
}
