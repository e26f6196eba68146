package dev.ebb.agent.uplink;

import dev.ebb.agent.Agent;
import dev.ebb.agent.ReportSchedule;
import dev.ebb.common.Durations;
import dev.ebb.common.SteadyClock;
import dev.ebb.wire.Dialer;
import dev.ebb.wire.Failure;
import io.grpc.Status;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;

/** Streams an agent's reports to every replica of the controller. For one thread. */
public final class Uplinks implements AutoCloseable {
    private static final Duration FLUSH_STEP = Duration.ofMillis(100);

    private final Agent agent;
    private final Dialer dialer;
    private final ControllerAddresses replicas;
    private final InstantSource clock;
    private final DeliveryStats deliveries = new DeliveryStats();
    private final ReportSchedule pace = new ReportSchedule();
    private final Map<InetSocketAddress, Uplink> links = new HashMap<>();

    /** Each name stands for all of its addresses, and is looked up again as they change. */
    public Uplinks(Agent agent, List<InetSocketAddress> controllers, Dialer dialer) {
        this(agent, controllers, dialer, new SteadyClock());
    }

    Uplinks(Agent agent, List<InetSocketAddress> controllers, Dialer dialer, InstantSource clock) {
        this.clock = clock;
        this.agent = agent;
        this.dialer = dialer;
        this.replicas = new ControllerAddresses(controllers);
    }

    public DeliveryStats deliveries() {
        return deliveries;
    }

    /** Like {@link #step()}, but an agent that is shedding load skips some. Totals run on, so that loses nothing. */
    public void step(boolean shedding) {
        if (pace.isDue(clock.instant(), shedding)) {
            step();
        }
    }

    /**
     * Sends what has changed, without blocking.
     *
     * @throws Failure if another agent has taken over the node
     */
    public void step() {
        Set<InetSocketAddress> addresses = replicas.addresses();
        addresses.forEach(
                address -> links.computeIfAbsent(address, _ -> new Uplink(agent, address, dialer, clock, deliveries)));
        links.entrySet().removeIf(link -> {
            // A replica that is merely unready drops out of DNS, so keep a stream for as long as it works.
            boolean gone = !addresses.contains(link.getKey()) && link.getValue().failure() != null;
            if (gone) {
                link.getValue().close();
            }
            return gone;
        });
        deliveries.replicas(links.size());
        for (Uplink link : links.values()) {
            if (link.failure() instanceof Status status && status.getCode() == Status.Code.FAILED_PRECONDITION) {
                throw new Failure(Uplink.explain(status));
            }
            link.step();
        }
        agent.expire(storedRevision());
    }

    private long storedRevision() {
        return links.values().stream().mapToLong(Uplink::storedRevision).min().orElse(-1);
    }

    /**
     * Waits until every controller has stored all that the agent holds.
     *
     * @throws Failure if one has not within the limit, or refuses
     */
    public void flush(Duration limit) {
        flush(limit, clock.instant().plus(limit));
    }

    private void flush(Duration limit, Instant deadline) {
        for (step(); storedRevision() < agent.revision(); step()) {
            for (var link : links.entrySet()) {
                if (link.getValue().failure() instanceof Status status
                        && links.values().stream().allMatch(this::settled)) {
                    throw new Failure(
                            "can't report to the controller at " + link.getKey().getHostString() + ":"
                                    + link.getKey().getPort() + ": " + Uplink.explain(status));
                }
            }
            if (clock.instant().isAfter(deadline) || (links.isEmpty() && replicas.failure() != null)) {
                throw new Failure(
                        replicas.failure() instanceof String failure
                                ? failure
                                : "the controller did not store the reports within " + Durations.text(limit));
            }
            LockSupport.parkNanos(FLUSH_STEP.toNanos());
        }
    }

    /**
     * The last flush of totals that would otherwise be gone for good: while no controller has them, it waits for one
     * to come back.
     *
     * @throws Failure as {@link #flush} does
     */
    public void drain(Duration limit) {
        Instant deadline = clock.instant().plus(limit);
        while (agent.revision() > 0
                && deliveries.hasConnected()
                && links.values().stream().noneMatch(link -> link.storedRevision() >= agent.revision())
                && clock.instant().isBefore(deadline)) {
            step();
            LockSupport.parkNanos(FLUSH_STEP.toNanos());
        }
        flush(limit, deadline);
    }

    private boolean settled(Uplink link) {
        return link.failure() != null || link.storedRevision() >= agent.revision();
    }

    @Override
    public void close() {
        replicas.close();
        links.values().forEach(Uplink::close);
    }
}
