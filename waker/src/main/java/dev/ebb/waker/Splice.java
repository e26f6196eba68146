package dev.ebb.waker;

import dev.ebb.waker.Pipe.State;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;

/** A connection that is carried. An end or a reset on one side becomes the same on the other. No plan touches it. */
final class Splice implements Connection {
    private static final int CHECK_MILLIS = 1000;

    private final Desk desk;
    private final SocketChannel caller;
    private final SocketChannel backend;
    private final Meter meter;
    private final Pipe up;
    private final Pipe down;
    private final Loop.Timer check;
    private final Runnable step = this::step;
    private Runnable knock;

    /** It takes over a place that {@link Load#admit} gave. {@code knock} runs if the caller ends without a byte. */
    Splice(Desk desk, SocketChannel caller, SocketChannel backend, ByteBuffer head, Meter meter, Runnable knock) {
        this.meter = meter;
        this.desk = desk;
        this.caller = caller;
        this.backend = backend;
        this.knock = knock;
        up = new Pipe(desk, caller, backend);
        down = new Pipe(desk, backend, caller);
        check = desk.loop().timer(this::check);
        up.begin(head);
    }

    void begin() {
        desk.load().add(this);
        step();
    }

    private void step() {
        up.move();
        down.move();
        meter.count(up.bytesRead(), down.bytesRead());
        if (up.sourceEndedWithoutAByte()) {
            knock.run();
            knock = () -> {};
        }
        if (isLost(up, down) || isLost(down, up)) {
            abandon();
        } else if (up.state() == State.ENDED && down.state() == State.ENDED) {
            leave();
            Sockets.close(caller);
            Sockets.close(backend);
        } else {
            try {
                watch(caller, up, down);
                watch(backend, down, up);
            } catch (IOException _) {
                abandon();
            }
        }
    }

    /** What a side said before it failed, such as why it refuses an upload, is passed on first. */
    private static boolean isLost(Pipe from, Pipe to) {
        return from.state() == State.SOURCE_FAILED || (to.state() == State.SINK_FAILED && from.state() != State.OPEN);
    }

    private void watch(SocketChannel side, Pipe from, Pipe to) throws IOException {
        if (to.state() == State.ENDED) {
            side.shutdownOutput();
            check.in(CHECK_MILLIS);
        }
        int operations =
                (from.wantsToRead() ? SelectionKey.OP_READ : 0) | (to.wantsToWrite() ? SelectionKey.OP_WRITE : 0);
        desk.loop().watch(side, operations, step);
    }

    /** A side that has ended is no longer read, so nothing else would show that it has since gone. */
    private void check() {
        try {
            if (desk.loop().isBroken(up.state() == State.ENDED ? caller : backend)) {
                abandon();
            } else {
                check.in(CHECK_MILLIS);
            }
        } catch (IOException _) {
            abandon();
        }
    }

    @Override
    public void abandon() {
        leave();
        Sockets.reset(caller);
        Sockets.reset(backend);
    }

    private void leave() {
        check.cancel();
        meter.close();
        up.discard();
        down.discard();
        desk.load().remove(this);
        desk.load().dismiss();
    }
}
