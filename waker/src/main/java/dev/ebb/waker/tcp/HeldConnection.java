package dev.ebb.waker.tcp;

import dev.ebb.common.Durations;
import dev.ebb.waker.http.HttpReplies;
import dev.ebb.waker.http.ProgressPage;
import dev.ebb.waker.http.RequestHead;
import dev.ebb.waker.io.SelectorLoop;
import dev.ebb.waker.io.SocketSetup;
import dev.ebb.waker.plan.ApplicationPhase;
import dev.ebb.waker.plan.CallerAction;
import dev.ebb.waker.plan.CallerKind;
import dev.ebb.waker.plan.Escaping;
import dev.ebb.waker.plan.PlannedApplication;
import dev.ebb.waker.plan.RequestKind;
import dev.ebb.waker.plan.Route;
import dev.ebb.waker.port.ActivityMeter;
import dev.ebb.waker.port.CallerConnection;
import dev.ebb.waker.port.LastUse;
import dev.ebb.waker.port.PortContext;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A connection that has been neither passed through nor answered. Whatever happens to it, be it bytes, a time or a new
 * plan, it is judged afresh. No byte of it goes to a backend until it becomes a {@link ProxiedConnection}, which it does only once.
 */
public final class HeldConnection implements CallerConnection {
    /** A busy controller may be slow to end its route probe. */
    private static final int ROUTE_PROBE_TIMEOUT_MILLIS = 400;

    /** Waiting for an ignored caller delays no wake. */
    private static final int IGNORED_TIMEOUT_MILLIS = 1000;

    /** Nothing hangs on refusing a silent caller soon, and a request that comes late should get the reason. */
    private static final int TIMEOUTS_BEFORE_RESET = 10;

    private static final int CHECK_MILLIS = 1000;

    /** Enough for most request lines. */
    private static final int FIRST_READ_BYTES = 256;

    private static final int READ_BYTES = 1024;

    private final PortContext context;
    private final TcpPort port;
    private final SocketChannel channel;
    private final InetAddress client;
    private final SelectionKey key;
    private final SelectorLoop.Timer timer;
    private final RequestHead head = new RequestHead();
    private final DialAttempts attempts;
    private final int bufferBytes;
    private final long since;
    private final boolean cameDuringRouteProbes;

    private Route route;
    private @Nullable String orphaned;
    private @Nullable BackendDial dial;
    private boolean ended;
    private boolean admitted;
    private boolean held;
    private boolean left;

    HeldConnection(PortContext context, TcpPort port, SocketChannel channel, InetAddress client) throws IOException {
        this.context = context;
        this.port = port;
        this.channel = channel;
        this.client = client;
        bufferBytes = context.budget().socketBufferBytes();
        SocketSetup.prepare(channel, bufferBytes);
        route = port.route();
        since = context.loop().now();
        cameDuringRouteProbes = route.application().isProbingRoutes();
        attempts = new DialAttempts(port::nextTurn);
        timer = context.loop().timer(this::step);
        key = context.loop().watch(channel, 0, this::step);
    }

    void begin() {
        context.budget().add(this);
        step();
    }

    /** Takes up the plan that is now in force, but does not act on it. */
    public void replan() {
        if (orphaned == null && port.serves(route)) {
            if (!port.route().backends().equals(route.backends())) {
                attempts.startOver();
            }
            route = port.route();
        } else {
            orphaned = "the route to " + name() + " was taken away before it was ready";
        }
    }

    @Override
    public void abandon() {
        orphaned = "the waker of " + name() + " was stopped before it was ready";
        if (dial != null) {
            dial.cancel();
            dial = null;
        }
        refuse(HttpReplies.unavailable(head, orphaned), true);
    }

    public void step() {
        if (left || dial != null) {
            return;
        }
        boolean broken = !listen();
        if (ended
                && head.length() == 0
                && (cameDuringRouteProbes || route.application().isProbingRoutes())) {
            port.probeRoute(route);
            leave();
            SocketSetup.close(channel);
            return;
        }
        long now = context.loop().now();
        CallerKind known = route.caller(client);
        long patientUntil = since + timeout(known);
        boolean overdue = now >= patientUntil || !canListen();
        PlannedApplication application = route.application();
        boolean hasBackend = !route.backends().isEmpty() && now >= attempts.pausedUntil();
        ApplicationPhase phase = application.phase();
        RequestKind intent = head.intent(application, overdue);
        CallerAction verdict = CallerAction.of(phase, caller(), hasBackend, intent);
        if (verdict == CallerAction.PASS
                && (application.isInPath() || known == CallerKind.COLLECTOR)
                && intent == RequestKind.UNKNOWN) {
            verdict = CallerAction.LISTEN;
        }
        if (orphaned == null && verdict.isDemandIn(phase)) {
            context.demands().add(route, client, head.request());
        }
        if (verdict.isUnmet()
                && intent != RequestKind.HEALTH_CHECK
                && activity() instanceof LastUse.Activity activity) {
            activity.used(client, route.service());
        }
        key.interestOps(canListen() ? SelectionKey.OP_READ : 0);
        timer.at(patientUntil);
        if (broken) {
            reset();
        } else if (orphaned != null) {
            refuse(HttpReplies.unavailable(head, orphaned), overdue);
        } else {
            switch (verdict) {
                case LISTEN -> {}
                case PASS -> pass(overdue);
                case HOLD -> hold(now, overdue);
                case REASSURE -> answer(HttpReplies.OK);
                case SHOW_PAGE -> answer(ProgressPage.response(application));
                case TURN_AWAY -> {
                    long resetAt = since + (long) TIMEOUTS_BEFORE_RESET * timeout(known);
                    timer.at(now < patientUntil ? patientUntil : resetAt);
                    refuse(HttpReplies.forcedDown(head, application), now >= resetAt || !canListen());
                }
                case DECLINE ->
                    answer(HttpReplies.unavailable(head, name() + " is asleep, and a WebSocket does not wake it"));
                case CLOSE -> {
                    leave();
                    SocketSetup.close(channel);
                }
            }
        }
    }

    /** A collector is ignored until its first bytes show that it does not scrape. */
    private CallerKind caller() {
        CallerKind known = route.caller(client);
        if (known != CallerKind.COLLECTOR) {
            return known;
        }
        boolean pushes = head.length() > 0
                && head.intent(route.application(), !canListen()) == RequestKind.OTHER
                && !(head.isTls() && route.onlyScraped());
        return pushes ? CallerKind.OUTSIDER : CallerKind.IGNORED;
    }

    /** Null unless what this caller does is use. */
    private LastUse.@Nullable Activity activity() {
        return caller() == CallerKind.OUTSIDER ? context.activities().of(route.application()) : null;
    }

    private int timeout(CallerKind caller) {
        int planned = route.timeoutMillis() > 0
                ? route.timeoutMillis()
                : context.budget().limits().timeoutMillis();
        if (caller == CallerKind.IGNORED || caller == CallerKind.COLLECTOR) {
            return Math.max(planned, IGNORED_TIMEOUT_MILLIS);
        }
        boolean mayBeRouteProbe = route.application().isProbingRoutes() && head.length() == 0;
        return Math.max(planned, mayBeRouteProbe ? ROUTE_PROBE_TIMEOUT_MILLIS : 0);
    }

    private boolean canListen() {
        return !ended
                && head.wantsMore()
                && (head.length() < READ_BYTES || !context.budget().isShortOfMemory());
    }

    /** Reads what there is of the head, and says whether the caller is still there. */
    private boolean listen() {
        try {
            while (canListen()) {
                ByteBuffer bytes = context.loop().scratch(head.length() == 0 ? FIRST_READ_BYTES : READ_BYTES);
                int count = channel.read(bytes);
                if (count == 0) {
                    return true;
                }
                ended = count < 0;
                int before = head.capacity();
                head.add(bytes.flip());
                context.budget().buffer(head.capacity() - before);
            }
            return !context.loop().isBroken(channel);
        } catch (IOException _) {
            ended = true;
            return false;
        }
    }

    private boolean admit(boolean overdue) {
        admitted = admitted || context.budget().admit();
        if (!admitted) {
            String why =
                    "the waker is at its limit of " + context.budget().limits().connections() + " connections";
            refuse(HttpReplies.unavailable(head, why), overdue);
        }
        return admitted;
    }

    private void hold(long now, boolean overdue) {
        PlannedApplication application = route.application();
        long deadline = since + application.holdMillis();
        if (now >= deadline) {
            String limit = Durations.text(Duration.ofMillis(application.holdMillis()));
            refuse(HttpReplies.timedOut(head, name() + " was not ready within " + limit), overdue);
        } else if (admit(overdue)) {
            held = held || context.budget().hold(application);
            if (held) {
                long retry = attempts.pausedUntil() > now ? attempts.pausedUntil() : Long.MAX_VALUE;
                timer.at(Math.min(Math.min(deadline, retry), now + CHECK_MILLIS));
            } else {
                String why = name() + " is starting, and its limit of " + application.maxHeld()
                        + " waiting connections is reached";
                refuse(HttpReplies.unavailable(head, why), overdue);
            }
        }
    }

    private void pass(boolean overdue) {
        if (admit(overdue)) {
            key.interestOps(0);
            timer.cancel();
            List<InetSocketAddress> backends = route.backends();
            InetSocketAddress backend = backends.get(attempts.next(backends.size()));
            dial = new BackendDial(
                    context, backend, attempts.timeoutMillis(), bufferBytes, this::connected, this::failed);
            dial.begin();
        }
    }

    private void failed() {
        dial = null;
        long now = context.loop().now();
        boolean late = now >= since + route.application().holdMillis();
        attempts.failed(late ? 0 : route.backends().size(), now);
        step();
    }

    private void connected(SocketChannel backend) {
        admitted = false; // Its place goes to the splice.
        leave();
        Runnable probeRoute = route.application().isProbingRoutes() ? port.prober(route) : () -> {};
        boolean checking = head.intent(route.application(), true) == RequestKind.HEALTH_CHECK;
        ActivityMeter meter = new ActivityMeter(activity(), client, route.service(), checking ? head.length() : 0);
        new ProxiedConnection(context, channel, backend, head.bytes(), meter, port.excuses(route, client), probeRoute)
                .begin();
    }

    /** Does nothing yet if the next bytes may still show that the caller speaks HTTP. */
    private void refuse(byte[] reply, boolean overdue) {
        if (head.isHttp()) {
            answer(reply);
        } else if (overdue) {
            reset();
        }
    }

    private void answer(byte[] reply) {
        leave();
        new AnsweredConnection(context, channel, reply).begin();
    }

    private void reset() {
        leave();
        SocketSetup.reset(channel);
    }

    private void leave() {
        left = true;
        timer.cancel();
        context.budget().remove(this);
        context.budget().buffer(-head.capacity());
        if (admitted) {
            context.budget().dismiss();
        }
        if (held) {
            context.budget().release(route.application());
        }
    }

    private String name() {
        return Escaping.line(route.application().name());
    }
}
