package dev.ebb.waker.udp;

import dev.ebb.waker.io.SelectorLoop;
import dev.ebb.waker.io.SocketSetup;
import dev.ebb.waker.plan.CallerAction;
import dev.ebb.waker.port.PortContext;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.UnsupportedAddressTypeException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One client of a UDP route: its first few datagrams while there is no backend, and then a relay in both directions. */
public final class UdpSession {
    public static final int MAX_HELD = 8;

    private static final int QUIET_MILLIS = 30_000;

    private final PortContext context;
    private final UdpPort port;
    private final InetSocketAddress client;

    /** Its port may be another application's by the time that it is closed. */
    private final String application;

    private final SelectorLoop.Timer expiry;
    private final List<ByteBuffer> held = new ArrayList<>();
    private @Nullable DatagramChannel relay;
    private @Nullable InetSocketAddress backend;

    UdpSession(PortContext context, UdpPort port, InetSocketAddress client) {
        this.context = context;
        this.port = port;
        this.client = client;
        application = port.route().application().name();
        expiry = context.loop().timer(this::close);
        expiry.in(QUIET_MILLIS);
    }

    void hold(ByteBuffer datagram) {
        if (held.size() < MAX_HELD && !context.budget().isShortOfMemory()) {
            if (held.isEmpty()) {
                expiry.in(port.route().application().holdMillis());
                context.budget().holdUdpClient(application);
            }
            context.budget().buffer(datagram.remaining());
            held.add(ByteBuffer.allocate(datagram.remaining()).put(datagram).flip());
        }
    }

    void pass(ByteBuffer datagram) {
        expiry.in(QUIET_MILLIS);
        try {
            DatagramChannel channel = relay;
            if (channel == null) {
                channel = DatagramChannel.open();
                relay = channel;
                backend = port.nextBackend();
                channel.configureBlocking(false);
                context.loop().watch(channel, SelectionKey.OP_READ, this::relayReplies);
            }
            // Not connected, as the JDK then leaves out empty datagrams.
            channel.send(datagram, backend);
        } catch (IOException | UnsupportedAddressTypeException _) {
            disconnect();
        }
    }

    private void relayReplies() {
        try {
            for (int count = 0; count < UdpPort.DATAGRAMS_AT_ONCE && relay != null; count++) {
                ByteBuffer datagram = context.loop().scratch(Integer.MAX_VALUE);
                if (!(relay.receive(datagram) instanceof InetSocketAddress sender)) {
                    return;
                }
                if (sender.equals(backend)) {
                    port.reply(datagram.flip(), client);
                    if (held.isEmpty()) {
                        expiry.in(QUIET_MILLIS);
                    }
                }
            }
        } catch (IOException _) {
            disconnect();
        }
    }

    void replan() {
        if (!port.route().backends().contains(backend)) {
            disconnect();
        }
        if (isHolding()) {
            CallerAction verdict = port.judge(client);
            if (verdict == CallerAction.PASS) {
                held.forEach(this::pass);
            }
            if (verdict != CallerAction.HOLD) {
                discard();
            }
        }
    }

    boolean isHolding() {
        return !held.isEmpty();
    }

    private void discard() {
        if (isHolding()) {
            context.budget().releaseUdpClient(application);
        }
        held.forEach(datagram -> context.budget().buffer(-datagram.capacity()));
        held.clear();
    }

    private void disconnect() {
        if (relay != null) {
            SocketSetup.close(relay);
            relay = null;
        }
    }

    void close() {
        expiry.cancel();
        discard();
        disconnect();
        port.forget(client);
    }
}
