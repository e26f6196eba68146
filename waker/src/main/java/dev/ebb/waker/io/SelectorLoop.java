package dev.ebb.waker.io;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.TreeSet;

/** Runs what waits for a socket or for a time. Only {@link #wake} may be called from another thread. */
public final class SelectorLoop implements AutoCloseable {
    private final Selector selector = Selector.open();
    private final Selector probe = Selector.open();
    private final TreeSet<Timer> timers = new TreeSet<>();
    private final ByteBuffer scratch = ByteBuffer.allocateDirect(64 << 10);
    private final long origin = System.nanoTime();
    private long timersMade;

    public SelectorLoop() throws IOException {}

    /** Runs its action once, at the time last set. */
    public final class Timer implements Comparable<Timer> {
        private final long number = timersMade++;
        private final Runnable action;
        private long due;

        private Timer(Runnable action) {
            this.action = action;
        }

        public void at(long millis) {
            cancel();
            due = millis;
            timers.add(this);
        }

        public void in(long millis) {
            at(now() + millis);
        }

        public void cancel() {
            timers.remove(this);
        }

        @Override
        public int compareTo(Timer other) {
            return due == other.due ? Long.compare(number, other.number) : Long.compare(due, other.due);
        }
    }

    /** Monotonic milliseconds, from 0. */
    public long now() {
        return (System.nanoTime() - origin) / 1_000_000;
    }

    public Timer timer(Runnable action) {
        return new Timer(action);
    }

    /** Replaces whatever watched this channel before. */
    public SelectionKey watch(SelectableChannel channel, int operations, Runnable action)
            throws ClosedChannelException {
        return channel.register(selector, operations, action);
    }

    /** The one buffer that all reads go through, emptied, with room for at most this much. */
    public ByteBuffer scratch(int bytes) {
        return scratch.clear().limit(Math.min(bytes, scratch.capacity()));
    }

    /**
     * Whether a connection whose output is open has been reset or has timed out, found without reading from it. A
     * connected channel is selected for {@code OP_CONNECT} only if it has an error pending.
     */
    public boolean isBroken(SocketChannel channel) throws IOException {
        SelectionKey key = channel.register(probe, SelectionKey.OP_CONNECT);
        try {
            return probe.selectNow(_ -> {}) > 0;
        } finally {
            key.cancel();
            probe.selectNow();
        }
    }

    /** Waits until something is ready or due, and runs it. */
    public void turn() throws IOException {
        long wait = timers.isEmpty() ? 1000 : timers.first().due - now();
        if (wait > 0) {
            selector.select(SelectorLoop::run, wait);
        } else {
            poll();
        }
        long now = now();
        while (!timers.isEmpty() && timers.first().due <= now) {
            timers.removeFirst().action.run();
        }
    }

    /** Runs what is ready now, and lets go of the sockets that have been closed. It swallows a {@link #wake}. */
    public void poll() throws IOException {
        selector.selectNow(SelectorLoop::run);
    }

    private static void run(SelectionKey key) {
        if (key.isValid()) {
            ((Runnable) key.attachment()).run();
        }
    }

    public void wake() {
        selector.wakeup();
    }

    @Override
    public void close() {
        SocketSetup.close(selector);
        SocketSetup.close(probe);
    }
}
