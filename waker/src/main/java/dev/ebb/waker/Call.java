package dev.ebb.waker;

import dev.ebb.wire.Durations;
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
 * plan, it is judged afresh. No byte of it goes to a backend until it becomes a {@link Splice}, which it does only once.
 */
final class Call implements Connection {
    /** A busy controller may be slow to end its knock. */
    private static final int KNOCK_PATIENCE_MILLIS = 400;

    /** Waiting for an ignored caller delays no wake. */
    private static final int IGNORED_PATIENCE_MILLIS = 1000;

    /** Nothing hangs on refusing a silent caller soon, and a request that comes late should get the reason. */
    private static final int PATIENCES_BEFORE_RESET = 10;

    private static final int CHECK_MILLIS = 1000;

    /** Enough for most request lines. */
    private static final int FIRST_READ_BYTES = 256;

    private static final int READ_BYTES = 1024;

    private final Desk desk;
    private final TcpPort port;
    private final SocketChannel channel;
    private final InetAddress client;
    private final SelectionKey key;
    private final Loop.Timer timer;
    private final Head head = new Head();
    private final Attempts attempts;
    private final int bufferBytes;
    private final long since;
    private final boolean cameDuringKnocking;

    private Route route;
    private @Nullable String orphaned;
    private @Nullable Dial dial;
    private boolean ended;
    private boolean admitted;
    private boolean held;
    private boolean left;

    Call(Desk desk, TcpPort port, SocketChannel channel, InetAddress client) throws IOException {
        this.desk = desk;
        this.port = port;
        this.channel = channel;
        this.client = client;
        bufferBytes = desk.load().socketBufferBytes();
        Sockets.prepare(channel, bufferBytes);
        route = port.route();
        since = desk.loop().now();
        cameDuringKnocking = route.application().isKnocking();
        attempts = new Attempts(port::nextTurn);
        timer = desk.loop().timer(this::step);
        key = desk.loop().watch(channel, 0, this::step);
    }

    void begin() {
        desk.load().add(this);
        step();
    }

    /** Takes up the plan that is now in force, but does not act on it. */
    void replan() {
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
        refuse(Replies.unavailable(head, orphaned), true);
    }

    void step() {
        if (left || dial != null) {
            return;
        }
        boolean broken = !listen();
        if (ended
                && head.length() == 0
                && (cameDuringKnocking || route.application().isKnocking())) {
            port.knock(route);
            leave();
            Sockets.close(channel);
            return;
        }
        long now = desk.loop().now();
        Caller known = route.caller(client);
        long patientUntil = since + patience(known);
        boolean overdue = now >= patientUntil || !canListen();
        Application application = route.application();
        boolean hasBackend = !route.backends().isEmpty() && now >= attempts.pausedUntil();
        Phase phase = application.phase();
        Intent intent = head.intent(application, overdue);
        Verdict verdict = Verdict.of(phase, caller(), hasBackend, intent);
        if (verdict == Verdict.PASS
                && (application.isInPath() || known == Caller.COLLECTOR)
                && intent == Intent.UNKNOWN) {
            verdict = Verdict.LISTEN;
        }
        if (orphaned == null && verdict.isDemandIn(phase)) {
            desk.demands().add(route, client);
        }
        if (verdict.isUnmet() && intent != Intent.HEALTH_CHECK && activity() instanceof Activities.Activity activity) {
            activity.used(client);
        }
        key.interestOps(canListen() ? SelectionKey.OP_READ : 0);
        timer.at(patientUntil);
        if (broken) {
            reset();
        } else if (orphaned != null) {
            refuse(Replies.unavailable(head, orphaned), overdue);
        } else {
            switch (verdict) {
                case LISTEN -> {}
                case PASS -> pass(overdue);
                case HOLD -> hold(now, overdue);
                case REASSURE -> answer(Replies.OK);
                case SHOW_PAGE -> answer(application.page());
                case TURN_AWAY -> {
                    long resetAt = since + (long) PATIENCES_BEFORE_RESET * patience(known);
                    timer.at(now < patientUntil ? patientUntil : resetAt);
                    refuse(Replies.forcedDown(head, application), now >= resetAt || !canListen());
                }
                case CLOSE -> {
                    leave();
                    Sockets.close(channel);
                }
            }
        }
    }

    /** A collector is ignored until its first bytes show that it does not scrape. */
    private Caller caller() {
        Caller known = route.caller(client);
        if (known != Caller.COLLECTOR) {
            return known;
        }
        boolean pushes = head.length() > 0
                && head.intent(route.application(), !canListen()) == Intent.OTHER
                && !(head.isTls() && route.onlyScraped());
        return pushes ? Caller.OUTSIDER : Caller.IGNORED;
    }

    /** Null unless what this caller does is use. */
    private Activities.@Nullable Activity activity() {
        return caller() == Caller.OUTSIDER ? desk.activities().of(route.application()) : null;
    }

    private int patience(Caller caller) {
        int planned = route.patienceMillis() > 0
                ? route.patienceMillis()
                : desk.load().limits().patienceMillis();
        if (caller == Caller.IGNORED || caller == Caller.COLLECTOR) {
            return Math.max(planned, IGNORED_PATIENCE_MILLIS);
        }
        boolean mayBeKnock = route.application().isKnocking() && head.length() == 0;
        return Math.max(planned, mayBeKnock ? KNOCK_PATIENCE_MILLIS : 0);
    }

    private boolean canListen() {
        return !ended
                && head.wantsMore()
                && (head.length() < READ_BYTES || !desk.load().isShortOfMemory());
    }

    /** Reads what there is of the head, and says whether the caller is still there. */
    private boolean listen() {
        try {
            while (canListen()) {
                ByteBuffer bytes = desk.loop().scratch(head.length() == 0 ? FIRST_READ_BYTES : READ_BYTES);
                int count = channel.read(bytes);
                if (count == 0) {
                    return true;
                }
                ended = count < 0;
                int before = head.capacity();
                head.add(bytes.flip());
                desk.load().buffer(head.capacity() - before);
            }
            return !desk.loop().isBroken(channel);
        } catch (IOException _) {
            ended = true;
            return false;
        }
    }

    private boolean admit(boolean overdue) {
        admitted = admitted || desk.load().admit();
        if (!admitted) {
            String why = "the waker is at its limit of " + desk.load().limits().connections() + " connections";
            refuse(Replies.unavailable(head, why), overdue);
        }
        return admitted;
    }

    private void hold(long now, boolean overdue) {
        Application application = route.application();
        long deadline = since + application.holdMillis();
        if (now >= deadline) {
            String limit = Durations.text(Duration.ofMillis(application.holdMillis()));
            refuse(Replies.timedOut(head, name() + " was not ready within " + limit), overdue);
        } else if (admit(overdue)) {
            held = held || desk.load().hold(application);
            if (held) {
                long retry = attempts.pausedUntil() > now ? attempts.pausedUntil() : Long.MAX_VALUE;
                timer.at(Math.min(Math.min(deadline, retry), now + CHECK_MILLIS));
            } else {
                String why = name() + " is starting, and its limit of " + application.maxHeld()
                        + " waiting connections is reached";
                refuse(Replies.unavailable(head, why), overdue);
            }
        }
    }

    private void pass(boolean overdue) {
        if (admit(overdue)) {
            key.interestOps(0);
            timer.cancel();
            List<InetSocketAddress> backends = route.backends();
            InetSocketAddress backend = backends.get(attempts.next(backends.size()));
            dial = new Dial(desk, backend, attempts.timeoutMillis(), bufferBytes, this::connected, this::failed);
            dial.begin();
        }
    }

    private void failed() {
        dial = null;
        long now = desk.loop().now();
        boolean late = now >= since + route.application().holdMillis();
        attempts.failed(late ? 0 : route.backends().size(), now);
        step();
    }

    private void connected(SocketChannel backend) {
        admitted = false; // Its place goes to the splice.
        leave();
        Runnable knock = route.application().isKnocking() ? port.knocker(route) : () -> {};
        boolean checking = head.intent(route.application(), true) == Intent.HEALTH_CHECK;
        Meter meter = new Meter(activity(), client, checking ? head.length() : 0);
        new Splice(desk, channel, backend, head.bytes(), meter, knock).begin();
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
        new Answer(desk, channel, reply).begin();
    }

    private void reset() {
        leave();
        Sockets.reset(channel);
    }

    private void leave() {
        left = true;
        timer.cancel();
        desk.load().remove(this);
        desk.load().buffer(-head.capacity());
        if (admitted) {
            desk.load().dismiss();
        }
        if (held) {
            desk.load().release(route.application());
        }
    }

    private String name() {
        return Text.line(route.application().name());
    }
}
