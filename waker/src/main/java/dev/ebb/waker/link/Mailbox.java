package dev.ebb.waker.link;

import dev.ebb.v1.WakerReport;
import dev.ebb.waker.plan.RoutePlan;
import org.jspecify.annotations.Nullable;

/** Passes the latest plan from the live link to the event loop, and the latest report back. */
public final class Mailbox {
    public record Delivery(ControllerLink link, RoutePlan plan) {}

    /** A report, with a number that grows with each. */
    record Issue(long number, WakerReport report) {}

    private final Runnable arrived;
    private @Nullable ControllerLink live;
    private @Nullable Delivery inbox;
    private Issue latest = new Issue(0, WakerReport.getDefaultInstance());

    public Mailbox(Runnable arrived) {
        this.arrived = arrived;
    }

    /** Makes this the live link, and ends the one before. */
    synchronized void replace(ControllerLink link) {
        close();
        live = link;
        publish(null, latest.report);
    }

    synchronized void close() {
        if (live != null) {
            live.close();
            live = null;
        }
    }

    synchronized void deliver(ControllerLink link, RoutePlan plan) {
        if (link.equals(live)) {
            inbox = new Delivery(link, plan);
            arrived.run();
        }
    }

    /** Whether a controller says that no other waker has taken over from one that is ending. */
    public synchronized boolean awaitsSuccessor() {
        return live != null && live.awaitsSuccessor();
    }

    public synchronized @Nullable Delivery take() {
        Delivery delivery = inbox;
        inbox = null;
        return delivery;
    }

    /** {@code source} brought the plan in force, whose revision means nothing to any other link. */
    public synchronized void publish(@Nullable ControllerLink source, WakerReport report) {
        boolean own = source != null && source.equals(live);
        latest = new Issue(
                latest.number + 1,
                own ? report : report.toBuilder().clearRevision().build());
        notifyAll();
    }

    /** The latest report, once it is later than this one or the time is up. Null if the link has been replaced. */
    synchronized @Nullable Issue await(ControllerLink link, long after, long millis) throws InterruptedException {
        long deadline = System.nanoTime() + millis * 1_000_000;
        for (long left = millis;
                latest.number <= after && left > 0;
                left = (deadline - System.nanoTime()) / 1_000_000) {
            wait(left);
        }
        return link.equals(live) ? latest : null;
    }
}
