package dev.ebb.waker.tcp;

import dev.ebb.waker.io.SelectorLoop;
import dev.ebb.waker.io.SocketSetup;
import dev.ebb.waker.port.CallerConnection;
import dev.ebb.waker.port.PortContext;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;

/**
 * A connection that the waker answers itself. It reads on until the caller closes: to close with bytes unread would
 * send a reset, which can destroy the answer before the caller has seen it.
 */
public final class AnsweredConnection implements CallerConnection {
    private static final int QUIET_MILLIS = 2000;
    private static final int MAX_MILLIS = 30_000;

    private final PortContext context;
    private final SocketChannel channel;
    private final ByteBuffer reply;
    private final SelectorLoop.Timer timer;
    private final long deadline;
    private boolean ended;

    AnsweredConnection(PortContext context, SocketChannel channel, byte[] reply) {
        this.context = context;
        this.channel = channel;
        this.reply = ByteBuffer.wrap(reply);
        timer = context.loop().timer(this::abandon);
        deadline = context.loop().now() + MAX_MILLIS;
    }

    void begin() {
        context.budget().add(this);
        step();
    }

    private void step() {
        try {
            if (reply.hasRemaining()) {
                channel.write(reply);
                if (!reply.hasRemaining()) {
                    channel.shutdownOutput();
                }
            }
            ended = ended || channel.read(context.loop().scratch(Integer.MAX_VALUE)) < 0;
            int operations = (ended ? 0 : SelectionKey.OP_READ) | (reply.hasRemaining() ? SelectionKey.OP_WRITE : 0);
            if (operations == 0) {
                abandon();
            } else {
                context.loop().watch(channel, operations, this::step);
                timer.at(Math.min(deadline, context.loop().now() + QUIET_MILLIS));
            }
        } catch (IOException _) {
            abandon();
        }
    }

    @Override
    public void abandon() {
        timer.cancel();
        context.budget().remove(this);
        SocketSetup.close(channel);
    }
}
