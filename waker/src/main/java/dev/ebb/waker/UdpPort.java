package dev.ebb.waker;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SelectionKey;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;

/** Receives a route's datagrams, and keeps a session for each client. */
final class UdpPort implements Port {
    static final int DATAGRAMS_AT_ONCE = 64;

    private final Desk desk;
    private final DatagramChannel channel;

    /** The one that has been quiet for longest comes first. */
    private final SequencedMap<InetSocketAddress, UdpSession> sessions = new LinkedHashMap<>(16, 0.75f, true);

    private Route route;
    private int turn;

    UdpPort(Desk desk, InetSocketAddress address, Route route) throws IOException {
        this.desk = desk;
        this.route = route;
        channel = DatagramChannel.open();
        try {
            channel.bind(address).configureBlocking(false);
            desk.loop().watch(channel, SelectionKey.OP_READ, this::receive);
        } catch (IOException e) {
            Sockets.close(channel);
            throw e;
        }
    }

    @Override
    public void catchUp() {
        receive();
    }

    private void receive() {
        try {
            for (int count = 0; count < DATAGRAMS_AT_ONCE; count++) {
                ByteBuffer datagram = desk.loop().scratch(Integer.MAX_VALUE);
                if (!(channel.receive(datagram) instanceof InetSocketAddress client)) {
                    return;
                }
                take(client, datagram.flip());
            }
        } catch (IOException _) {
            // The error is an earlier datagram's, and is reported only once.
        }
    }

    private void take(InetSocketAddress client, ByteBuffer datagram) {
        Verdict verdict = judge(client);
        Caller caller = route.caller(client.getAddress());
        if ((caller == Caller.OUTSIDER || caller == Caller.COLLECTOR)
                && desk.activities().of(route.application()) instanceof Activities.Activity activity) {
            activity.used(client.getAddress());
        }
        if (verdict == Verdict.CLOSE || verdict == Verdict.TURN_AWAY) {
            return;
        }
        UdpSession session = sessions.get(client);
        if (session == null) {
            if (!makeRoom()) {
                return;
            }
            session = new UdpSession(desk, this, client);
            sessions.put(client, session);
        }
        if (verdict == Verdict.PASS) {
            session.pass(datagram);
        } else {
            session.hold(datagram);
        }
    }

    /** Also notes the demand, if it is one. */
    Verdict judge(InetSocketAddress client) {
        Phase phase = route.application().phase();
        Verdict verdict = Verdict.of(
                phase, route.caller(client.getAddress()), !route.backends().isEmpty(), Intent.OTHER);
        if (verdict.isDemandIn(phase)) {
            desk.demands().add(route, client.getAddress());
        }
        return verdict;
    }

    /** The quietest session of this port gives way, unless it holds datagrams. */
    private boolean makeRoom() {
        if (desk.load().admitUdpClient()) {
            return true;
        }
        if (sessions.isEmpty() || sessions.firstEntry().getValue().isHolding()) {
            return false;
        }
        sessions.firstEntry().getValue().close();
        return desk.load().admitUdpClient();
    }

    @Override
    public void replan(Route next) {
        boolean same = next.continues(route);
        route = next;
        List.copyOf(sessions.values()).forEach(same ? UdpSession::replan : UdpSession::close);
    }

    Route route() {
        return route;
    }

    InetSocketAddress nextBackend() {
        return route.backends().get(Math.floorMod(turn++, route.backends().size()));
    }

    void reply(ByteBuffer datagram, InetSocketAddress client) throws IOException {
        channel.send(datagram, client);
    }

    void forget(InetSocketAddress client) {
        sessions.remove(client);
        desk.load().dismissUdpClient();
    }

    int holding() {
        int holding = 0;
        for (UdpSession session : sessions.values()) {
            holding += session.isHolding() ? 1 : 0;
        }
        return holding;
    }

    @Override
    public void close() {
        List.copyOf(sessions.values()).forEach(UdpSession::close);
        Sockets.close(channel);
    }
}
