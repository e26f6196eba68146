package dev.ebb.waker.tcp;

import dev.ebb.waker.io.SelectorLoop;
import dev.ebb.waker.io.SocketSetup;
import dev.ebb.waker.port.ActivityMeter;
import dev.ebb.waker.port.CallerConnection;
import dev.ebb.waker.port.PortContext;
import dev.ebb.waker.tcp.Pipe.State;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.function.BooleanSupplier;

/** A connection that is carried. An end or a reset on one side becomes the same on the other. No plan ends it. */
public final class ProxiedConnection implements CallerConnection {
    private static final int CHECK_MILLIS = 1000;

    private final PortContext context;
    private final SocketChannel caller;
    private final SocketChannel backend;
    private final ActivityMeter meter;
    private final BooleanSupplier excused;
    private final Pipe up;
    private final Pipe down;
    private final SelectorLoop.Timer check;
    private final Runnable step = this::step;
    private Runnable probeRoute;

    /**
     * It takes over a place that {@code ConnectionBudget#admit} gave.
     *
     * @param excused whether the plan in force has the caller's traffic as no use
     * @param probeRoute runs if the caller ends without a byte
     */
    ProxiedConnection(
            PortContext context,
            SocketChannel caller,
            SocketChannel backend,
            ByteBuffer head,
            ActivityMeter meter,
            BooleanSupplier excused,
            Runnable probeRoute) {
        this.excused = excused;
        this.meter = meter;
        this.context = context;
        this.caller = caller;
        this.backend = backend;
        this.probeRoute = probeRoute;
        up = new Pipe(context, caller, backend);
        down = new Pipe(context, backend, caller);
        check = context.loop().timer(this::check);
        up.begin(head);
    }

    void begin() {
        context.budget().add(this);
        step();
    }

    /** A new pod may connect before its kubelet has published its address, and keep that connection for good. */
    public void replan() {
        if (excused.getAsBoolean()) {
            meter.close();
        }
    }

    private void step() {
        up.move();
        down.move();
        meter.count(up.bytesRead(), down.bytesRead());
        if (up.sourceEndedWithoutAByte()) {
            probeRoute.run();
            probeRoute = () -> {};
        }
        if (isLost(up, down) || isLost(down, up)) {
            abandon();
        } else if (up.state() == State.ENDED && down.state() == State.ENDED) {
            leave();
            SocketSetup.close(caller);
            SocketSetup.close(backend);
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
        context.loop().watch(side, operations, step);
    }

    /** A side that has ended is no longer read, so nothing else would show that it has since gone. */
    private void check() {
        try {
            if (context.loop().isBroken(up.state() == State.ENDED ? caller : backend)) {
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
        SocketSetup.reset(caller);
        SocketSetup.reset(backend);
    }

    private void leave() {
        check.cancel();
        meter.close();
        up.discard();
        down.discard();
        context.budget().remove(this);
        context.budget().dismiss();
    }
}
