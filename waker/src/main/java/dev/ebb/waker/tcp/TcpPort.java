package dev.ebb.waker.tcp;

import dev.ebb.common.Throttle;
import dev.ebb.waker.io.SelectorLoop;
import dev.ebb.waker.io.SocketSetup;
import dev.ebb.waker.plan.ApplicationPhase;
import dev.ebb.waker.plan.CallerKind;
import dev.ebb.waker.plan.Escaping;
import dev.ebb.waker.plan.Route;
import dev.ebb.waker.port.Port;
import dev.ebb.waker.port.PortContext;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.time.Instant;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Accepts a route's connections. */
public final class TcpPort implements Port {
    private static final Logger log = LoggerFactory.getLogger(TcpPort.class);
    private static final int BACKLOG = 4096;
    private static final int ACCEPTS_AT_ONCE = 64;
    private static final int PAUSE_MILLIS = 100;

    private final PortContext context;
    private final ServerSocketChannel listener;
    private final SelectionKey key;
    private final SelectorLoop.Timer resume;
    private final Throttle warnings = new Throttle(Duration.ofMinutes(1));
    private Route route;
    private boolean probed;
    private int turn;

    public TcpPort(PortContext context, InetSocketAddress address, Route route) throws IOException {
        this.context = context;
        this.route = route;
        listener = ServerSocketChannel.open();
        try {
            listener.setOption(StandardSocketOptions.SO_RCVBUF, receiveBytes())
                    .bind(address, BACKLOG)
                    .configureBlocking(false);
            key = context.loop().watch(listener, SelectionKey.OP_ACCEPT, () -> accept(ACCEPTS_AT_ONCE));
        } catch (IOException e) {
            SocketSetup.close(listener);
            throw e;
        }
        resume = context.loop().timer(() -> key.interestOps(SelectionKey.OP_ACCEPT));
    }

    @Override
    public void catchUp() {
        accept(BACKLOG);
    }

    private void accept(int most) {
        try {
            for (int count = 0; count < most; count++) {
                // A connection takes its window from the listener, before it is accepted.
                listener.setOption(StandardSocketOptions.SO_RCVBUF, receiveBytes());
                SocketChannel channel = listener.accept();
                if (channel == null) {
                    return;
                }
                greet(channel);
            }
        } catch (IOException e) {
            warn(Escaping.line(e.getMessage()));
            key.interestOps(0);
            resume.in(PAUSE_MILLIS);
        }
    }

    /** A burst in the backlog gets this before it is known to be a crowd. */
    private int receiveBytes() {
        return Math.min(context.budget().socketBufferBytes(), 16 << 10);
    }

    private void greet(SocketChannel channel) {
        try {
            InetAddress client = ((InetSocketAddress) channel.getRemoteAddress()).getAddress();
            if (context.budget().hasRoomForSocket()) {
                new HeldConnection(context, this, channel, client).begin();
                return;
            }
            // There is no room to hear it out, and in doubt a call is use.
            if (route.application().phase() == ApplicationPhase.ASLEEP && route.caller(client) == CallerKind.OUTSIDER) {
                context.demands().add(route, client);
            }
            warn("the waker is at its limit of " + context.budget().limits().sockets() + " open connections");
        } catch (IOException _) {
            // The caller has gone.
        }
        SocketSetup.reset(channel);
    }

    private void warn(String why) {
        if (warnings.allows(Instant.now())) {
            log.warn("can't take a call on {}: {}", route.place(), why);
        }
    }

    @Override
    public void replan(Route next) {
        probed &= next.continues(route) && next.application().isProbingRoutes();
        route = next;
    }

    public Route route() {
        return route;
    }

    boolean serves(Route earlier) {
        return listener.isOpen() && route.continues(earlier);
    }

    int nextTurn() {
        return turn++;
    }

    void probeRoute(Route called) {
        if (!probed && serves(called) && route.application().isProbingRoutes()) {
            probed = true;
            context.changed().run();
        }
    }

    Runnable prober(Route called) {
        return () -> probeRoute(called);
    }

    public boolean wasProbed() {
        return probed;
    }

    /** Tells, whenever it is asked, whether a caller of this route has turned out to be a member or ignored. */
    BooleanSupplier excuses(Route called, InetAddress client) {
        return () -> {
            CallerKind caller = route.caller(client);
            return serves(called) && (caller == CallerKind.MEMBER || caller == CallerKind.IGNORED);
        };
    }

    @Override
    public void close() {
        resume.cancel();
        SocketSetup.close(listener);
    }
}
