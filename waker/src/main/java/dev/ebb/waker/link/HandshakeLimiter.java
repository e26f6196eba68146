package dev.ebb.waker.link;

import dev.ebb.waker.io.SocketSetup;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the handshakes on the link's port, which anyone may call. A newcomer displaces an older one, first of all from
 * its own address, so silent strangers can't keep a controller out. Other addresses can't crowd out the last controller's.
 */
public final class HandshakeLimiter {
    public static final int PLACES = 8;

    private static final int PLACES_PER_ADDRESS = 2;
    private static final int PER_SECOND = 40;
    private static final int PER_SECOND_AND_ADDRESS = 10;
    private static final long STAY_NANOS = 10_000_000_000L;

    private final Map<Socket, Long> waiting = new LinkedHashMap<>();
    private final List<InetAddress> thisSecond = new ArrayList<>();
    private long secondBegan = System.nanoTime();
    private @Nullable InetAddress controller;

    synchronized boolean enter(Socket socket) {
        long now = System.nanoTime();
        if (now - secondBegan >= 1_000_000_000) {
            secondBegan = now;
            thisSecond.clear();
        }
        InetAddress address = socket.getInetAddress();
        if (Collections.frequency(thisSecond, address) >= PER_SECOND_AND_ADDRESS
                || (thisSecond.size() >= PER_SECOND && !address.equals(controller))) {
            return false;
        }
        thisSecond.add(address);
        List<Socket> own = new ArrayList<>();
        List<Socket> strangers = new ArrayList<>();
        for (Socket other : waiting.keySet()) {
            if (other.getInetAddress().equals(address)) {
                own.add(other);
            }
            if (!other.getInetAddress().equals(controller)) {
                strangers.add(other);
            }
        }
        if (own.size() >= PLACES_PER_ADDRESS) {
            expel(own.getFirst());
        } else if (waiting.size() >= PLACES) {
            expel(strangers.getFirst());
        }
        waiting.put(socket, now);
        return true;
    }

    /** For a handshake that has succeeded. Says whether it was in time. */
    synchronized boolean approve(Socket socket) {
        controller = socket.getInetAddress();
        return waiting.remove(socket) != null;
    }

    synchronized void expel(Socket socket) {
        waiting.remove(socket);
        SocketSetup.close(socket);
    }

    synchronized void expelOverdue() {
        long now = System.nanoTime();
        new LinkedHashMap<>(waiting).forEach((socket, since) -> {
            if (now - since >= STAY_NANOS) {
                expel(socket);
            }
        });
    }

    synchronized void expelAll() {
        List.copyOf(waiting.keySet()).forEach(this::expel);
    }
}
