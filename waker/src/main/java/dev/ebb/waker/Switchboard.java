package dev.ebb.waker;

import dev.ebb.v1.WakerReport;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Puts plans into force, serves callers, and writes the reports, all on the thread that calls {@link #run}. */
final class Switchboard {
    /** How late a mere change in the number of connections may be reported. */
    private static final int COUNT_MILLIS = 50;

    /** How long the last refusals are given to reach their callers. */
    private static final int FAREWELL_MILLIS = 500;

    /** A link repeats a report after a second, when its ages would be wrong. */
    private static final int AGES_MILLIS = 900;

    private static final int CALLS_AT_ONCE = 16;

    private final Loop loop;
    private final Mailbox mailbox;
    private final Load load;
    private final Demands demands;
    private final Activities activities;
    private final Ports ports;
    private final Probes probes;
    private final Loop.Timer ageing;
    private final Loop.Timer recount;

    private Plan plan = Plan.NONE;
    private @Nullable Link source;
    private boolean changed;
    private int connections;
    private long countedAt;

    private volatile boolean needed;
    private volatile boolean stopped;

    Switchboard(Loop loop, Mailbox mailbox, InetAddress host, Load.Limits limits) {
        this.loop = loop;
        this.mailbox = mailbox;
        load = new Load(limits);
        Runnable report = () -> changed = true;
        demands = new Demands(report);
        activities = new Activities(loop);
        ageing = loop.timer(report);
        Desk desk = new Desk(loop, load, demands, activities, new Turnstile(), report);
        ports = new Ports(desk, host);
        probes = new Probes(desk);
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
                needed = !plan.applications().isEmpty() || !load.isEmpty();
                report();
            }
            leave();
        }
    }

    private void enforce(Plan next) throws IOException {
        ports.catchUp();
        plan = next;
        demands.replan(next);
        activities.replan(next);
        ports.replan(next);
        probes.replan(next);
        List<Call> calls = load.calls();
        calls.forEach(Call::replan);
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
        int count = load.admitted() + ports.holding();
        if (changed || count != connections) {
            changed = false;
            connections = count;
            WakerReport.Builder report = WakerReport.newBuilder()
                    .setRevision(plan.revision())
                    .addAllDemands(demands.all())
                    .addAllKnocked(ports.knocked())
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
        ports.replan(Plan.NONE);
        for (Connection connection : load.open()) {
            if (!(connection instanceof Answer)) {
                connection.abandon();
            }
        }
        loop.timer(() -> load.open().forEach(Connection::abandon)).in(FAREWELL_MILLIS);
        while (!load.isEmpty()) {
            loop.turn();
        }
    }

    /** Whether the plan has an application, or any caller is connected. For any thread. */
    boolean isNeeded() {
        return needed;
    }

    /** For any thread. */
    void stop() {
        stopped = true;
        loop.wake();
    }
}
