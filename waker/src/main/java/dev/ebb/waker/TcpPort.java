package dev.ebb.waker;

import dev.ebb.wire.Throttle;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.time.Instant;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Accepts a route's connections. */
final class TcpPort implements Port {
    private static final Logger log = LoggerFactory.getLogger(TcpPort.class);
    private static final int BACKLOG = 4096;
    private static final int ACCEPTS_AT_ONCE = 64;
    private static final int PAUSE_MILLIS = 100;

    private final Desk desk;
    private final ServerSocketChannel listener;
    private final SelectionKey key;
    private final Loop.Timer resume;
    private final Throttle warnings = new Throttle(Duration.ofMinutes(1));
    private Route route;
    private boolean knocked;
    private int turn;

    TcpPort(Desk desk, InetSocketAddress address, Route route) throws IOException {
        this.desk = desk;
        this.route = route;
        listener = ServerSocketChannel.open();
        try {
            listener.setOption(StandardSocketOptions.SO_RCVBUF, receiveBytes())
                    .bind(address, BACKLOG)
                    .configureBlocking(false);
            key = desk.loop().watch(listener, SelectionKey.OP_ACCEPT, () -> accept(ACCEPTS_AT_ONCE));
        } catch (IOException e) {
            Sockets.close(listener);
            throw e;
        }
        resume = desk.loop().timer(() -> key.interestOps(SelectionKey.OP_ACCEPT));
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
            warn(Text.line(e.getMessage()));
            key.interestOps(0);
            resume.in(PAUSE_MILLIS);
        }
    }

    /** A burst in the backlog gets this before it is known to be a crowd. */
    private int receiveBytes() {
        return Math.min(desk.load().socketBufferBytes(), 16 << 10);
    }

    private void greet(SocketChannel channel) {
        try {
            InetAddress client = ((InetSocketAddress) channel.getRemoteAddress()).getAddress();
            if (desk.load().hasRoomForSocket()) {
                new Call(desk, this, channel, client).begin();
                return;
            }
            // There is no room to hear it out, and in doubt a call is use.
            if (route.application().phase() == Phase.ASLEEP && route.caller(client) == Caller.OUTSIDER) {
                desk.demands().add(route, client);
            }
            warn("the waker is at its limit of " + desk.load().limits().sockets() + " open connections");
        } catch (IOException _) {
            // The caller has gone.
        }
        Sockets.reset(channel);
    }

    private void warn(String why) {
        if (warnings.allows(Instant.now())) {
            log.warn("can't take a call on {}: {}", route.place(), why);
        }
    }

    @Override
    public void replan(Route next) {
        knocked &= next.continues(route) && next.application().isKnocking();
        route = next;
    }

    Route route() {
        return route;
    }

    boolean serves(Route earlier) {
        return listener.isOpen() && route.continues(earlier);
    }

    int nextTurn() {
        return turn++;
    }

    void knock(Route called) {
        if (!knocked && serves(called) && route.application().isKnocking()) {
            knocked = true;
            desk.changed().run();
        }
    }

    Runnable knocker(Route called) {
        return () -> knock(called);
    }

    boolean wasKnocked() {
        return knocked;
    }

    @Override
    public void close() {
        resume.cancel();
        Sockets.close(listener);
    }
}
