package dev.ebb.cli.simulation;

import dev.ebb.agent.Agent;
import dev.ebb.agent.ClusterAgents;
import dev.ebb.agent.flow.Flow;
import dev.ebb.agent.flow.Sighting;
import dev.ebb.common.Address;
import dev.ebb.common.Counts;
import dev.ebb.inventory.Pod;
import dev.ebb.v1.ContainerSample;
import dev.ebb.v1.EdgeReport.Side;
import dev.ebb.v1.Protocol;
import dev.ebb.v1.ReportResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A real agent, on a clock that is hours off and drifts, with a model of its kernel and of its uplink. */
final class AgentProcess {
    private static final Duration SILENCE = Duration.ofSeconds(15);
    private static final Duration SAMPLE_EVERY = Duration.ofSeconds(15);
    private static final Counts EXCHANGE = new Counts(1, 0, 0, Call.REQUEST_BYTES, Call.REPLY_BYTES);

    /** A call that the agent has taken in, and the revision from which its reports hold it. */
    private record Taken(Call call, long revision, boolean named) {}

    final String node;
    private final Schedule schedule;
    private final Cluster cluster;
    private final ControllerProcess controller;
    private final Instant bootedAt;
    private final Duration clockError;
    private final int driftPerMillion;
    private final Map<Long, String> cgroups = new HashMap<>();
    private final Map<Flow, Sighting> kernel = new LinkedHashMap<>();
    private final Map<Call, Flow> pooled = new LinkedHashMap<>();
    private final List<Call> unread = new ArrayList<>();
    private final List<Taken> taken = new ArrayList<>();
    private final List<AgentConnection> connections = new ArrayList<>();

    private @Nullable Agent agent;
    private LaggingWatch watch;
    private Instant startedAt;
    private @Nullable AgentConnection connection;
    private Agent.Feed feed;
    private Instant heardAt;
    private boolean welcomed;
    private long sentRevision;
    private Instant sampledAt = Instant.MIN;
    private Instant pausedUntil = Instant.MIN;
    private Instant muteUntil = Instant.MIN;
    private Instant deafUntil = Instant.MIN;

    AgentProcess(String node, Schedule schedule, Cluster cluster, ControllerProcess controller) {
        this.node = node;
        this.schedule = schedule;
        this.cluster = cluster;
        this.controller = controller;
        bootedAt = schedule.now();
        clockError = schedule.offset(100_000);
        driftPerMillion = schedule.below(1_001) - 500; // as far as NTP slews a clock
    }

    private Instant clock() {
        return schedule.now()
                .plus(clockError)
                .plusNanos(bootedAt.until(schedule.now()).toMillis() * driftPerMillion);
    }

    /** Counts this node's ends of a call. */
    void observe(Call call) {
        if (agent == null) {
            return;
        }
        boolean fromHere = call.client != null && call.client.node.equals(node);
        Address from = call.client == null ? Address.parse("203.0.113." + schedule.below(3)) : call.client.address;
        long origin = fromHere ? call.client.cgroup : 0;
        if (fromHere) {
            count(flow(Side.CLIENT, origin, 0, from, call), call.refused ? Counts.ZERO.withFailed(1) : EXCHANGE);
            unread.add(call);
        }
        if (call.server.node.equals(node) && !call.refused) {
            Flow flow = flow(Side.SERVER, call.server.cgroup, origin, from, call);
            call.open = call.client == null && schedule.oneIn(3);
            if (call.open) {
                pooled.put(call, flow);
            }
            count(flow, EXCHANGE.withOpen(call.open ? 1 : 0));
            unread.add(call);
        }
    }

    private static Flow flow(Side side, long cgroup, long origin, Address from, Call call) {
        return new Flow(
                side,
                new Flow.Socket(cgroup, 0),
                new Flow.Socket(origin, 0),
                false,
                from,
                call.server.address,
                80,
                Protocol.TCP,
                null,
                0);
    }

    private void count(Flow flow, Counts change) {
        kernel.merge(
                flow,
                new Sighting(flow, change, clock(), change.open() < 0 ? null : clock()),
                (old, next) -> new Sighting(
                        flow, old.change().plus(change), old.first(), next.last() == null ? old.last() : next.last()));
    }

    void step() {
        injectFaults();
        // A close can overflow a small table, which is a fault beginning: it makes a gap, and restarts the timers.
        boolean mayClose = !(schedule.isCalm() && schedule.has(Fault.SMALL_TABLE));
        for (Call call : List.copyOf(pooled.keySet())) {
            if (schedule.isDue(call.server.ended) || (schedule.oneIn(150) && mayClose)) {
                call.open = false;
                count(pooled.remove(call), Counts.ZERO.withOpen(-1));
            }
        }
        for (ActualPod pod : cluster.running()) {
            if (pod.node.equals(node)) {
                cgroups.put(pod.cgroup, pod.uid());
            }
        }
        if (agent == null && schedule.recovers(5)) {
            watch = new LaggingWatch(schedule, cluster, pod -> pod.node.equals(node), this::clock);
            int maxEdges = schedule.has(Fault.SMALL_TABLE) ? 3 : 1_000;
            agent = ClusterAgents.of(node, watch.inventory, this::clock, maxEdges, cgroups);
            startedAt = clock();
            pausedUntil = Instant.MIN;
        }
        if (agent != null && schedule.isDue(pausedUntil)) {
            watch.step();
            read();
            report();
        }
        connections.forEach(each -> each.step(controller.running(), schedule.isDue(muteUntil)));
        connections.removeIf(AgentConnection::hasEnded);
        if (connection != null && schedule.isDue(pausedUntil) && schedule.isDue(deafUntil)) {
            listen();
        }
    }

    private void injectFaults() {
        if (schedule.strikes(Fault.AGENT_CRASH, 120)) {
            crash();
        }
        if (schedule.strikes(Fault.AGENT_PAUSE, 120)) {
            pausedUntil = schedule.within(40);
        }
        if (schedule.strikes(Fault.PARTITION, 100)) {
            Instant until = schedule.within(60);
            int directions = schedule.below(3);
            muteUntil = directions == 0 ? muteUntil : until;
            deafUntil = directions == 1 ? deafUntil : until;
        }
    }

    private void crash() {
        hangUp();
        agent = null;
        // The next agent meets an older connection only at its next packet, and these carry no more.
        pooled.keySet().forEach(call -> call.open = false);
        List.of(pooled.keySet(), kernel.keySet(), unread, taken).forEach(Collection::clear);
    }

    private void read() {
        kernel.values().forEach(agent);
        kernel.clear();
        unread.forEach(call -> taken.add(new Taken(call, agent.revision(), watch.knew(call.server, schedule.now()))));
        unread.clear();
        agent.observed(startedAt, clock());
        if (schedule.isDue(sampledAt.plus(SAMPLE_EVERY))) {
            sampledAt = schedule.now();
            agent.sampled(watch.inventory.runningPods().stream()
                    .map(AgentProcess::sample)
                    .toList());
        }
    }

    private static ContainerSample sample(Pod pod) {
        return ContainerSample.newBuilder()
                .setPod(pod.uid())
                .setContainer(pod.containers().getFirst().name())
                .setSpanMillis((int) SAMPLE_EVERY.toMillis())
                .setStarting(pod.readySince() == null)
                .setCpuMillicores(Workload.USED_MILLICORES)
                .setMemoryBytes(Workload.USED_BYTES)
                .setPeakMemoryBytes(Workload.USED_BYTES)
                .build();
    }

    boolean isDown() {
        return agent == null;
    }

    private void report() {
        if (connection != null && schedule.isDue(heardAt.plus(SILENCE))) {
            hangUp();
        }
        if (connection == null && controller.running() != null && schedule.recovers(3)) {
            connection = new AgentConnection(schedule, controller.running(), agent.hello());
            connections.add(connection);
            feed = agent.feed();
            heardAt = schedule.now();
            welcomed = false;
            sentRevision = 0;
        }
        if (connection != null && welcomed) {
            List<Taken> news =
                    taken.stream().filter(each -> each.revision > sentRevision).toList();
            sentRevision = agent.revision();
            feed.drain(report -> connection.send(report, () -> news.forEach(this::arrived)));
        }
    }

    private void arrived(Taken news) {
        controller.arrived(news.call);
        // A small table may have dropped the edge unsent, which the node's gap answers for.
        if (news.named && !schedule.has(Fault.SMALL_TABLE)) {
            news.call.toldAt = schedule.now();
        }
    }

    private void listen() {
        for (ReportResponse response; (response = connection.responses.poll()) != null; ) {
            feed.accept(response);
            heardAt = schedule.now();
            if (welcomed) {
                long stored = response.getStoredRevision();
                agent.expire(stored);
                // A store that is lost has to be told everything again.
                taken.removeIf(each -> each.revision <= stored && !schedule.has(Fault.DAMAGED_STORE));
            }
            welcomed = true;
        }
        if (connection.hasEndedRun()) {
            crash();
        } else if (connection.hasEnded()) {
            hangUp();
        }
    }

    private void hangUp() {
        if (connection != null) {
            connection.abandon();
            feed.close();
            connection = null;
        }
    }
}
