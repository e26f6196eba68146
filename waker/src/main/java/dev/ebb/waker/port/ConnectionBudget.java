package dev.ebb.waker.port;

import dev.ebb.waker.plan.PlannedApplication;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** All that the waker has in hand, and the limits that keep it within its memory. */
public final class ConnectionBudget {
    /**
     * Over all applications.
     *
     * @param connections those that are held or carried
     * @param timeoutMillis past this, a silent caller is taken to wait for the server to speak, unless its route says otherwise
     */
    public record Limits(int connections, int bufferedBytes, int udpClients, int timeoutMillis) {
        public static final Limits DEFAULT = new Limits(2000, 2 << 20, 256, 150);

        /** The rest are for those that are yet to speak, or are being answered. */
        public int sockets() {
            return connections + connections / 3;
        }
    }

    private static final int CROWD = 256;

    private final Limits limits;
    private final Set<CallerConnection> open = new LinkedHashSet<>();
    private final Map<String, Integer> held = new HashMap<>();
    private final Map<String, Integer> heldUdpClients = new HashMap<>();
    private int admitted;
    private int udpClients;
    private int bufferedBytes;

    public ConnectionBudget(Limits limits) {
        this.limits = limits;
    }

    public Limits limits() {
        return limits;
    }

    public boolean hasRoomForSocket() {
        return open.size() < limits.sockets();
    }

    /**
     * The size to ask for a new socket's buffers, which Linux doubles. They count against the pod's memory, and left
     * alone would grow to megabytes each.
     */
    public int socketBufferBytes() {
        return open.size() < CROWD ? 32 << 10 : 4 << 10;
    }

    public void add(CallerConnection connection) {
        open.add(connection);
    }

    public void remove(CallerConnection connection) {
        open.remove(connection);
    }

    /** A copy. */
    public List<CallerConnection> open() {
        return List.copyOf(open);
    }

    /** The oldest come first. */
    public <T extends CallerConnection> List<T> open(Class<T> stage) {
        return open.stream().filter(stage::isInstance).map(stage::cast).toList();
    }

    public boolean isEmpty() {
        return open.isEmpty();
    }

    /** Takes one of the places for held and carried connections, if there is one. */
    public boolean admit() {
        boolean room = admitted < limits.connections;
        admitted += room ? 1 : 0;
        return room;
    }

    public void dismiss() {
        admitted--;
    }

    /** How many connections are held or carried, and how many UDP clients have datagrams held. */
    public int callers() {
        int callers = admitted;
        for (int clients : heldUdpClients.values()) {
            callers += clients;
        }
        return callers;
    }

    /** Takes one of an application's places for held connections, if there is one. */
    public boolean hold(PlannedApplication application) {
        boolean room = held.getOrDefault(application.name(), 0) < application.maxHeld();
        if (room) {
            held.merge(application.name(), 1, Integer::sum);
        }
        return room;
    }

    public void release(PlannedApplication application) {
        decrement(held, application.name());
    }

    public void holdUdpClient(String application) {
        heldUdpClients.merge(application, 1, Integer::sum);
    }

    public void releaseUdpClient(String application) {
        decrement(heldUdpClients, application);
    }

    private static void decrement(Map<String, Integer> counts, String application) {
        counts.computeIfPresent(application, (_, count) -> count == 1 ? null : count - 1);
    }

    public boolean holdsAny() {
        return !held.isEmpty() || !heldUdpClients.isEmpty();
    }

    /** The names of the applications for which a connection or a datagram is held. */
    public Set<String> holding() {
        Set<String> names = new HashSet<>(held.keySet());
        names.addAll(heldUdpClients.keySet());
        return names;
    }

    public boolean admitUdpClient() {
        boolean room = udpClients < limits.udpClients;
        udpClients += room ? 1 : 0;
        return room;
    }

    public void dismissUdpClient() {
        udpClients--;
    }

    /** Notes bytes that are kept on the heap or, if negative, that no longer are. */
    public void buffer(int bytes) {
        bufferedBytes += bytes;
    }

    /** While it is, each connection may keep only a little. */
    public boolean isShortOfMemory() {
        return bufferedBytes >= limits.bufferedBytes;
    }
}
