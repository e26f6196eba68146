package dev.ebb.waker;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** All that the waker has in hand, and the limits that keep it within its memory. */
final class Load {
    /**
     * Over all applications.
     *
     * @param connections those that are held or carried
     * @param patienceMillis past this, a silent caller is taken to wait for the server to speak, unless its route says otherwise
     */
    record Limits(int connections, int bufferedBytes, int udpClients, int patienceMillis) {
        static final Limits DEFAULT = new Limits(2000, 2 << 20, 256, 150);

        /** The rest are for those that are yet to speak, or are being answered. */
        int sockets() {
            return connections + connections / 3;
        }
    }

    private static final int CROWD = 256;

    private final Limits limits;
    private final Set<Connection> open = new LinkedHashSet<>();
    private final Map<String, Integer> held = new HashMap<>();
    private int admitted;
    private int udpClients;
    private int bufferedBytes;

    Load(Limits limits) {
        this.limits = limits;
    }

    Limits limits() {
        return limits;
    }

    boolean hasRoomForSocket() {
        return open.size() < limits.sockets();
    }

    /**
     * The size to ask for a new socket's buffers, which Linux doubles. They count against the pod's memory, and left
     * alone would grow to megabytes each.
     */
    int socketBufferBytes() {
        return open.size() < CROWD ? 32 << 10 : 4 << 10;
    }

    void add(Connection connection) {
        open.add(connection);
    }

    void remove(Connection connection) {
        open.remove(connection);
    }

    /** A copy. */
    List<Connection> open() {
        return List.copyOf(open);
    }

    /** The oldest come first. */
    List<Call> calls() {
        return open.stream()
                .filter(Call.class::isInstance)
                .map(Call.class::cast)
                .toList();
    }

    boolean isEmpty() {
        return open.isEmpty();
    }

    /** Takes one of the places for held and carried connections, if there is one. */
    boolean admit() {
        boolean room = admitted < limits.connections;
        admitted += room ? 1 : 0;
        return room;
    }

    void dismiss() {
        admitted--;
    }

    int admitted() {
        return admitted;
    }

    /** Takes one of an application's places for held connections, if there is one. */
    boolean hold(Application application) {
        boolean room = held.getOrDefault(application.name(), 0) < application.maxHeld();
        if (room) {
            held.merge(application.name(), 1, Integer::sum);
        }
        return room;
    }

    void release(Application application) {
        held.computeIfPresent(application.name(), (_, count) -> count == 1 ? null : count - 1);
    }

    boolean admitUdpClient() {
        boolean room = udpClients < limits.udpClients;
        udpClients += room ? 1 : 0;
        return room;
    }

    void dismissUdpClient() {
        udpClients--;
    }

    /** Notes bytes that are kept on the heap or, if negative, that no longer are. */
    void buffer(int bytes) {
        bufferedBytes += bytes;
    }

    /** While it is, each connection may keep only a little. */
    boolean isShortOfMemory() {
        return bufferedBytes >= limits.bufferedBytes;
    }
}
