package dev.ebb.waker;

import dev.ebb.v1.WakerReport;
import dev.ebb.waker.io.SelectorLoop;
import dev.ebb.waker.link.ControllerLink;
import dev.ebb.waker.link.Mailbox;
import dev.ebb.waker.plan.RoutePlan;
import dev.ebb.waker.port.CallerConnection;
import dev.ebb.waker.port.ConnectionBudget;
import dev.ebb.waker.port.DialQueue;
import dev.ebb.waker.port.LastUse;
import dev.ebb.waker.port.PortContext;
import dev.ebb.waker.port.WakeDemands;
import dev.ebb.waker.tcp.AnsweredConnection;
import dev.ebb.waker.tcp.BackendProbes;
import dev.ebb.waker.tcp.HeldConnection;
import dev.ebb.waker.tcp.ProxiedConnection;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Puts plans into force, serves callers, and writes the reports, all on the thread that calls {@link #run}. */
final class EventLoop {
    /** How late a mere change in the number of connections may be reported. */
    private static final int COUNT_MILLIS = 50;

    /** How long the last refusals are given to reach their callers. */
    private static final int FAREWELL_MILLIS = 500;

    /** A link repeats a report after a second, when its ages would be wrong. */
    private static final int AGES_MILLIS = 900;

    private static final int CALLS_AT_ONCE = 16;

    private final SelectorLoop loop;
    private final Mailbox mailbox;
    private final ConnectionBudget budget;
    private final WakeDemands demands;
    private final LastUse activities;
    private final Ports ports;
    private final BackendProbes probes;
    private final SelectorLoop.Timer ageing;
    private final SelectorLoop.Timer recount;

    private RoutePlan plan = RoutePlan.NONE;
    private @Nullable ControllerLink source;
    private boolean changed;
    private int connections;
    private long countedAt;

    private volatile boolean needed;
    private volatile boolean holding;
    private volatile boolean stopped;

    EventLoop(SelectorLoop loop, Mailbox mailbox, InetAddress host, ConnectionBudget.Limits limits) {
        this.loop = loop;
        this.mailbox = mailbox;
        budget = new ConnectionBudget(limits);
        Runnable report = () -> changed = true;
        demands = new WakeDemands(report);
        activities = new LastUse(loop);
        ageing = loop.timer(report);
        PortContext context = new PortContext(loop, budget, demands, activities, new DialQueue(), report);
        ports = new Ports(context, host);
        probes = new BackendProbes(context);
        recount = loop.timer(() -> {});
    }

    void run() throws IOException {
        try (loop) {
            while (!stopped) {
                if (mailbox.take() instanceof Mailbox.Delivery delivery) {
                    source = delivery.link();
                    enforce(delivery.plan());
                } else {
                    loop.turn();
                }
                needed = !plan.applications().isEmpty() || !budget.isEmpty();
                holding = budget.holdsAny();
                report();
            }
            leave();
        }
    }

    private void enforce(RoutePlan next) throws IOException {
        ports.catchUp();
        plan = next;
        demands.replan(next);
        activities.replan(next);
        ports.replan(next);
        probes.replan(next);
        budget.open(ProxiedConnection.class).forEach(ProxiedConnection::replan);
        List<HeldConnection> calls = budget.open(HeldConnection.class);
        calls.forEach(HeldConnection::replan);
        for (int i = 0; i < calls.size(); i++) {
            calls.get(i).step();
            // Those who came first are passed through without waiting for a crowd to be dialled.
            if (i % CALLS_AT_ONCE == 0) {
                loop.poll();
            }
        }
        loop.poll();
        changed = true;
    }

    private void report() {
        if (!changed && loop.now() < countedAt + COUNT_MILLIS) {
            recount.at(countedAt + COUNT_MILLIS);
            return;
        }
        countedAt = loop.now();
        int count = budget.callers();
        if (changed || count != connections) {
            changed = false;
            connections = count;
            WakerReport.Builder report = WakerReport.newBuilder()
                    .setRevision(plan.revision())
                    .addAllDemands(demands.all())
                    .addAllProbed(ports.probed())
                    .addAllHolding(budget.holding())
                    .setFailure(ports.failure())
                    .setConnections(count);
            activities.addTo(report);
            probes.addTo(report);
            mailbox.publish(source, report.build());
            ageing.in(AGES_MILLIS);
        }
    }

    private void leave() throws IOException {
        ports.catchUp();
        ports.replan(RoutePlan.NONE);
        for (CallerConnection connection : budget.open()) {
            if (!(connection instanceof AnsweredConnection)) {
                connection.abandon();
            }
        }
        loop.timer(() -> budget.open().forEach(CallerConnection::abandon)).in(FAREWELL_MILLIS);
        while (!budget.isEmpty()) {
            loop.turn();
        }
    }

    /** Whether the plan has an application, or any caller is connected. For any thread. */
    boolean isNeeded() {
        return needed;
    }

    /** Whether a call would be lost if it ended now. For any thread. */
    boolean isIndispensable() {
        return holding || mailbox.awaitsSuccessor();
    }

    /** For any thread. */
    void stop() {
        stopped = true;
        loop.wake();
    }
}
