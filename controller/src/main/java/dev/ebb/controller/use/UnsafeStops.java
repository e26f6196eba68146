package dev.ebb.controller.use;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Sets;
import dev.ebb.api.rule.LeftRunning;
import dev.ebb.common.Peers;
import dev.ebb.kube.meta.Reason;
import dev.ebb.v1.Peer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the members of an application that can't be stopped safely. */
public final class UnsafeStops {

    /** AMQP, Kafka, NATS, MQTT, ActiveMQ, STOMP, Pulsar, NSQ, beanstalkd and Temporal. Redis is more often a cache. */
    private static final Set<Integer> BROKER_PORTS =
            Set.of(5671, 5672, 9092, 9093, 9094, 4222, 1883, 8883, 61616, 61613, 6650, 4150, 11300, 7233);

    /** A connection that has been open for less may be one short call that a report happened to catch. */
    private static final Duration WAITING_AFTER = Duration.ofSeconds(3);

    /** More than a client sends to log in and subscribe. */
    private static final long HANDSHAKE_BYTES = 4 << 10;

    private UnsafeStops() {}

    /** Those among an application's members, in order. A call within {@code window} is one that goes on. */
    public static List<LeftRunning> among(Set<Peer> members, UseDefinition use, Duration window, Instant now) {
        Map<Peer, LeftRunning> left = new TreeMap<>(Peers.ORDER);
        Queue<Peer> unfollowed = new ArrayDeque<>();
        BiConsumer<Peer, Reason> leave = (member, why) -> {
            if (!use.settings().stopsAnyway(member.getName())
                    && left.putIfAbsent(member, LeftRunning.of(member, why)) == null) {
                unfollowed.add(member);
            }
        };
        members.forEach(member -> use.roles()
                .ephemeralStore(member)
                .ifPresent(container -> leave.accept(
                        member,
                        new Reason(
                                LeftRunning.DATA,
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
                .forEach(call -> leave.accept(call.client(), waiting(call, use)));

        ListMultimap<Peer, Traffic> calls = Multimaps.index(
                inOrder(use.usage().within(members))
                        .filter(call ->
                                call.isOpen() || call.last().plus(window).isAfter(now))
                        .iterator(),
                Traffic::client);
        while (unfollowed.poll() instanceof Peer caller) {
            calls.get(caller)
                    .forEach(call -> leave.accept(
                            call.server(),
                            new Reason(
                                    LeftRunning.CALLED,
                                    caller.getName() + ", which is left running, keeps calling it")));
        }
        return List.copyOf(left.values());
    }

    /** Whether it is to a broker, or to Redis, which may be one. */
    public static boolean mayBeToAQueue(Traffic call) {
        return BROKER_PORTS.contains(call.port()) || call.port() == 6379;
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

    private static Reason waiting(Traffic call, UseDefinition use) {
        String server = Peers.text(call.server());
        return use.roles().hasTunnel(call.client())
                ? new Reason(
                        LeftRunning.TUNNEL,
                        "its callers come through a tunnel from " + server + ", and could not wake it")
                : new Reason(LeftRunning.CONSUMER, "it waits for work from " + server + ", which could not wake it");
    }
}
