package dev.ebb.waker;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;

/**
 * A connection that the waker answers itself. It reads on until the caller closes: to close with bytes unread would
 * send a reset, which can destroy the answer before the caller has seen it.
 */
final class Answer implements Connection {
    private static final int QUIET_MILLIS = 2000;
    private static final int MAX_MILLIS = 30_000;

    private final Desk desk;
    private final SocketChannel channel;
    private final ByteBuffer reply;
    private final Loop.Timer timer;
    private final long deadline;
    private boolean ended;

    Answer(Desk desk, SocketChannel channel, byte[] reply) {
        this.desk = desk;
        this.channel = channel;
        this.reply = ByteBuffer.wrap(reply);
        timer = desk.loop().timer(this::abandon);
        deadline = desk.loop().now() + MAX_MILLIS;
    }

    void begin() {
        desk.load().add(this);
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
            ended = ended || channel.read(desk.loop().scratch(Integer.MAX_VALUE)) < 0;
            int operations = (ended ? 0 : SelectionKey.OP_READ) | (reply.hasRemaining() ? SelectionKey.OP_WRITE : 0);
            if (operations == 0) {
                abandon();
            } else {
                desk.loop().watch(channel, operations, this::step);
                timer.at(Math.min(deadline, desk.loop().now() + QUIET_MILLIS));
            }
        } catch (IOException _) {
            abandon();
        }
    }

    @Override
    public void abandon() {
        timer.cancel();
        desk.load().remove(this);
        Sockets.close(channel);
    }
}
