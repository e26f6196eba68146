package dev.ebb.waker;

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
final class Turnstile {
    private static final int LEAST_PATIENCE_MILLIS = 20;

    private static final class Line {
        final Queue<Dial> dials = new ArrayDeque<>();

        /** 0 until the backend has answered. From then on, its silence means only that its backlog is full. */
        int patienceMillis;
    }

    private final Map<InetSocketAddress, Line> lines = new HashMap<>();

    void join(InetSocketAddress backend, Dial dial) {
        Line line = lines.computeIfAbsent(backend, _ -> new Line());
        line.dials.add(dial);
        if (line.dials.size() == 1) {
            dial.go(0);
        }
    }

    void passed(InetSocketAddress backend, Dial dial, long tookMillis) {
        if (lines.get(backend) instanceof Line line) {
            line.patienceMillis = (int) Math.max(LEAST_PATIENCE_MILLIS, 4 * tookMillis);
        }
        leave(backend, dial);
    }

    /** Those behind it would fare no better. */
    void failed(InetSocketAddress backend) {
        if (lines.remove(backend) instanceof Line line) {
            line.dials.forEach(Dial::fail);
        }
    }

    void leave(InetSocketAddress backend, Dial dial) {
        if (lines.get(backend) instanceof Line line) {
            boolean first = dial.equals(line.dials.peek());
            line.dials.remove(dial);
            if (!(line.dials.peek() instanceof Dial next)) {
                lines.remove(backend);
            } else if (first) {
                next.go(line.patienceMillis);
            }
        }
    }
}
