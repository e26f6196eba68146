package dev.ebb.controller.use;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Sets;
import dev.ebb.v1.Peer;
import dev.ebb.wire.Peers;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A member that can't be stopped safely. {@code reason} is one word, and {@code message} is for people. */
public record LeftRunning(Peer workload, String reason, String message) {
    private static final String DATA = "EphemeralData";
    private static final String CONSUMER = "Consumer";
    private static final String TUNNEL = "Tunnel";
    private static final String CALLED = "StillCalled";

    /** AMQP, Kafka, NATS, MQTT, ActiveMQ, STOMP, Pulsar, NSQ, beanstalkd and Temporal. Redis is more often a cache. */
    private static final Set<Integer> BROKER_PORTS =
            Set.of(5671, 5672, 9092, 9093, 9094, 4222, 1883, 8883, 61616, 61613, 6650, 4150, 11300, 7233);

    /** A connection that has been open for less may be one short call that a report happened to catch. */
    private static final Duration WAITING_AFTER = Duration.ofSeconds(3);

    /** More than a client sends to log in and subscribe. */
    private static final long HANDSHAKE_BYTES = 4 << 10;

    /** Whether {@code keepAwake.workers} is what has it left running. */
    public boolean isWaitingForWork() {
        return reason.equals(CONSUMER) || reason.equals(TUNNEL);
    }

    /** Those among an application's members, in order. A call within {@code window} is one that goes on. */
    public static List<LeftRunning> among(Set<Peer> members, UseDefinition use, Duration window, Instant now) {
        Map<Peer, LeftRunning> left = new TreeMap<>(Peers.ORDER);
        Queue<Peer> unfollowed = new ArrayDeque<>();
        Consumer<LeftRunning> leave = each -> {
            if (!use.settings().stopsAnyway(each.workload) && left.putIfAbsent(each.workload, each) == null) {
                unfollowed.add(each.workload);
            }
        };
        members.forEach(member -> use.roles()
                .ephemeralStore(member)
                .ifPresent(container -> leave.accept(new LeftRunning(
                        member,
                        DATA,
                        "the data of its container " + container
                                + " would go with its pod: give it a PersistentVolumeClaim"))));

        // A store of the application's own is as good as outside if others write to it, since that wakes nothing.
        Set<Peer> fedFromOutside = use.usage()
                .into(members)
                .filter(call -> !use.roles().isInfrastructure(call.client()) && !Peers.is(call.client(), "Node"))
                .map(Traffic::server)
                .filter(left::containsKey)
                .collect(Collectors.toSet());
        inOrder(use.usage().outOf(Sets.difference(members, fedFromOutside)))
                .filter(call -> use.settings().workers() && isWaiting(call, use, now))
                .forEach(call -> leave.accept(waiting(call, use)));

        ListMultimap<Peer, Traffic> calls = Multimaps.index(
                inOrder(use.usage().within(members))
                        .filter(call ->
                                call.isOpen() || call.last().plus(window).isAfter(now))
                        .iterator(),
                Traffic::client);
        while (unfollowed.poll() instanceof Peer caller) {
            calls.get(caller)
                    .forEach(call -> leave.accept(new LeftRunning(
                            call.server(), CALLED, caller.getName() + ", which is left running, keeps calling it")));
        }
        return List.copyOf(left.values());
    }

    private static Stream<Traffic> inOrder(Stream<Traffic> calls) {
        return calls.sorted(Comparator.comparing(Traffic::server, Peers.ORDER));
    }

    private static boolean isWaiting(Traffic call, UseDefinition use, Instant now) {
        boolean publishes = call.counts().bytesToServer() > 2 * call.counts().bytesToClient() + HANDSHAKE_BYTES;
        return call.openSince() instanceof Instant since
                && !since.plus(WAITING_AFTER).isAfter(now)
                && use.isWork(call)
                && ((BROKER_PORTS.contains(call.port()) && !publishes)
                        || use.roles().isWorker(call.client()));
    }

    private static LeftRunning waiting(Traffic call, UseDefinition use) {
        String server = Peers.text(call.server());
        return use.roles().hasTunnel(call.client())
                ? new LeftRunning(
                        call.client(),
                        TUNNEL,
                        "its callers come through a tunnel from " + server + ", and could not wake it")
                : new LeftRunning(
                        call.client(), CONSUMER, "it waits for work from " + server + ", which could not wake it");
    }
}
