package dev.ebb.waker.udp;

import dev.ebb.waker.io.SocketSetup;
import dev.ebb.waker.plan.ApplicationPhase;
import dev.ebb.waker.plan.CallerAction;
import dev.ebb.waker.plan.CallerKind;
import dev.ebb.waker.plan.RequestKind;
import dev.ebb.waker.plan.Route;
import dev.ebb.waker.port.LastUse;
import dev.ebb.waker.port.Port;
import dev.ebb.waker.port.PortContext;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SelectionKey;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;

/** Receives a route's datagrams, and keeps a session for each client. */
public final class UdpPort implements Port {
    static final int DATAGRAMS_AT_ONCE = 64;

    private final PortContext context;
    private final DatagramChannel channel;

    /** The one that has been quiet for longest comes first. */
    private final SequencedMap<InetSocketAddress, UdpSession> sessions = new LinkedHashMap<>(16, 0.75f, true);

    private Route route;
    private int turn;

    public UdpPort(PortContext context, InetSocketAddress address, Route route) throws IOException {
        this.context = context;
        this.route = route;
        channel = DatagramChannel.open();
        try {
            channel.bind(address).configureBlocking(false);
            context.loop().watch(channel, SelectionKey.OP_READ, this::receive);
        } catch (IOException e) {
            SocketSetup.close(channel);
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
                ByteBuffer datagram = context.loop().scratch(Integer.MAX_VALUE);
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
        CallerAction verdict = judge(client);
        CallerKind caller = route.caller(client.getAddress());
        if ((caller == CallerKind.OUTSIDER || caller == CallerKind.COLLECTOR)
                && context.activities().of(route.application()) instanceof LastUse.Activity activity) {
            activity.used(client.getAddress(), route.service());
        }
        if (verdict == CallerAction.CLOSE || verdict == CallerAction.TURN_AWAY) {
            return;
        }
        UdpSession session = sessions.get(client);
        if (session == null) {
            if (!makeRoom()) {
                return;
            }
            session = new UdpSession(context, this, client);
            sessions.put(client, session);
        }
        if (verdict == CallerAction.PASS) {
            session.pass(datagram);
        } else {
            session.hold(datagram);
        }
    }

    /** Also notes the demand, if it is one. */
    CallerAction judge(InetSocketAddress client) {
        ApplicationPhase phase = route.application().phase();
        CallerAction verdict = CallerAction.of(
                phase, route.caller(client.getAddress()), !route.backends().isEmpty(), RequestKind.OTHER);
        if (verdict.isDemandIn(phase)) {
            context.demands().add(route, client.getAddress());
        }
        return verdict;
    }

    /** The quietest session of this port gives way, unless it holds datagrams. */
    private boolean makeRoom() {
        if (context.budget().admitUdpClient()) {
            return true;
        }
        if (sessions.isEmpty() || sessions.firstEntry().getValue().isHolding()) {
            return false;
        }
        sessions.firstEntry().getValue().close();
        return context.budget().admitUdpClient();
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
        context.budget().dismissUdpClient();
    }

    @Override
    public void close() {
        List.copyOf(sessions.values()).forEach(UdpSession::close);
        SocketSetup.close(channel);
    }
}
