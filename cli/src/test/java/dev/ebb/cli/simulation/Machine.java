package dev.ebb.cli.simulation;

import dev.ebb.agent.Agent;
import dev.ebb.agent.ClusterAgents;
import dev.ebb.agent.flow.Flow;
import dev.ebb.agent.flow.Sighting;
import dev.ebb.common.Address;
import dev.ebb.common.Counts;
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

/** A node: a real agent, on a clock that is hours off and drifts, with a model of its kernel and of its uplink. */
final class Machine {
    private static final Duration SILENCE = Duration.ofSeconds(15);
    private static final Counts EXCHANGE = new Counts(1, 0, 0, Call.REQUEST_BYTES, Call.REPLY_BYTES);

    /** A call that the agent has taken in, and the revision from which its reports hold it. */
    private record Taken(Call call, long revision, boolean named) {}

    private final String name;
    private final Schedule schedule;
    private final Cluster cluster;
    private final Headquarters headquarters;
    private final Instant bootedAt;
    private final Duration clockError;
    private final int driftPerMillion;
    private final Map<Long, String> cgroups = new HashMap<>();
    private final Map<Flow, Sighting> kernel = new LinkedHashMap<>();
    private final Map<Call, Flow> pooled = new LinkedHashMap<>();
    private final List<Call> unread = new ArrayList<>();
    private final List<Taken> taken = new ArrayList<>();
    private final List<Link> links = new ArrayList<>();

    private @Nullable Agent agent;
    private Cluster.Watch watch;
    private Instant startedAt;
    private @Nullable Link link;
    private Agent.Feed feed;
    private Instant heardAt;
    private boolean welcomed;
    private long sentRevision;
    private Instant pausedUntil = Instant.MIN;
    private Instant muteUntil = Instant.MIN;
    private Instant deafUntil = Instant.MIN;

    Machine(String name, Schedule schedule, Cluster cluster, Headquarters headquarters) {
        this.name = name;
        this.schedule = schedule;
        this.cluster = cluster;
        this.headquarters = headquarters;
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
    void witness(Call call) {
        if (agent == null) {
            return;
        }
        boolean fromHere = call.client != null && call.client.node.equals(name);
        Address from = call.client == null ? Address.parse("203.0.113." + schedule.below(3)) : call.client.address;
        long origin = fromHere ? call.client.cgroup : 0;
        if (fromHere) {
            count(flow(Side.CLIENT, origin, 0, from, call), call.refused ? Counts.ZERO.withFailed(1) : EXCHANGE);
            unread.add(call);
        }
        if (call.server.node.equals(name) && !call.refused) {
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
        upset();
        // A close can overflow a small table, which is a fault beginning: it makes a gap, and restarts the timers.
        boolean mayClose = !(schedule.isCalm() && schedule.has(Fault.SMALL_TABLE));
        for (Call call : List.copyOf(pooled.keySet())) {
            if (schedule.isDue(call.server.ended) || (schedule.oneIn(150) && mayClose)) {
                call.open = false;
                count(pooled.remove(call), Counts.ZERO.withOpen(-1));
            }
        }
        cluster.running().stream()
                .filter(pod -> pod.node.equals(name))
                .forEach(pod -> cgroups.put(pod.cgroup, pod.uid()));
        if (agent == null && schedule.recovers(5)) {
            watch = cluster.new Watch(pod -> pod.node.equals(name), this::clock);
            int maxEdges = schedule.has(Fault.SMALL_TABLE) ? 3 : 1_000;
            agent = ClusterAgents.of(name, watch.inventory, this::clock, maxEdges, cgroups);
            startedAt = clock();
            pausedUntil = Instant.MIN;
        }
        if (agent != null && schedule.isDue(pausedUntil)) {
            watch.step();
            read();
            report();
        }
        links.forEach(each -> each.step(headquarters.controller(), schedule.isDue(muteUntil)));
        links.removeIf(Link::hasEnded);
        if (link != null && schedule.isDue(pausedUntil) && schedule.isDue(deafUntil)) {
            listen();
        }
    }

    private void upset() {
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
    }

    private void report() {
        if (link != null && schedule.isDue(heardAt.plus(SILENCE))) {
            hangUp();
        }
        if (link == null && headquarters.controller() != null && schedule.recovers(3)) {
            link = new Link(schedule, headquarters.controller(), agent.hello());
            links.add(link);
            feed = agent.feed();
            heardAt = schedule.now();
            welcomed = false;
            sentRevision = 0;
        }
        if (link != null && welcomed) {
            List<Taken> news =
                    taken.stream().filter(each -> each.revision > sentRevision).toList();
            sentRevision = agent.revision();
            feed.drain(report -> link.send(report, () -> news.forEach(this::arrived)));
        }
    }

    private void arrived(Taken news) {
        headquarters.arrived(news.call);
        // A small table may have dropped the edge unsent, which the node's gap answers for.
        news.call.told |= news.named && !schedule.has(Fault.SMALL_TABLE);
    }

    private void listen() {
        for (ReportResponse response; (response = link.responses.poll()) != null; ) {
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
        if (link.hasEndedRun()) {
            crash();
        } else if (link.hasEnded()) {
            hangUp();
        }
    }

    private void hangUp() {
        if (link != null) {
            link.abandon();
            feed.close();
            link = null;
        }
    }
}
