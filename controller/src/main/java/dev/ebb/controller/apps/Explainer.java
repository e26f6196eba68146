package dev.ebb.controller.apps;

import com.google.common.primitives.Ints;
import dev.ebb.api.rule.SpecChange;
import dev.ebb.common.Address;
import dev.ebb.common.Cidr;
import dev.ebb.common.IgnoreRule;
import dev.ebb.common.Peers;
import dev.ebb.common.Times;
import dev.ebb.controller.use.Clockwork;
import dev.ebb.controller.use.Traffic;
import dev.ebb.controller.use.WorkloadRoles;
import dev.ebb.inventory.MeshPorts;
import dev.ebb.kube.Installation;
import dev.ebb.v1.Caller;
import dev.ebb.v1.Edge;
import dev.ebb.v1.Gap;
import dev.ebb.v1.GetExplanationResponse;
import dev.ebb.v1.GetMapResponse;
import dev.ebb.v1.Idleness;
import dev.ebb.v1.Peer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Says why one workload is awake. Of a caller in another namespace it uses only the edge, which any viewer of this
 * namespace can see.
 */
record Explainer(Peer workload, Groups groups, List<Traffic> traffic) {
    static final int MAX_LISTED = 100;

    /** Whence load balancers call: private networks, and the ranges of Google Cloud's proxies and health checks. */
    private static final List<Cidr> BALANCERS = Stream.of(
                    "10.0.0.0/8",
                    "172.16.0.0/12",
                    "192.168.0.0/16",
                    "100.64.0.0/10",
                    "169.254.0.0/16",
                    "fc00::/7",
                    "35.191.0.0/16",
                    "130.211.0.0/22")
            .map(Cidr::parse)
            .toList();

    private static final Comparator<Caller> LATEST_FIRST = Comparator.comparing(
                    (Caller caller) -> Times.instant(caller.getEdge().getLastSeen()))
            .reversed();

    /** {@code week} starts at the minute {@code from}, and {@code nodes} are where its pods run. */
    GetExplanationResponse explain(
            GetMapResponse map, Idleness idleness, ActivitySeries week, int from, Set<String> nodes) {
        List<Caller> used = new ArrayList<>();
        List<Caller> others = new ArrayList<>();
        for (Edge edge : map.getEdgesList()) {
            if (edge.getServer().equals(workload)) {
                String why = notCounted(edge);
                if (why.isEmpty()) {
                    used.add(user(edge));
                } else {
                    others.add(Caller.newBuilder().setEdge(edge).setNote(why).build());
                }
            }
        }
        used.sort(LATEST_FIRST);
        others.sort(LATEST_FIRST);
        List<Gap> gaps = unobserved(week, from);
        map.getGapsList().stream()
                .filter(gap -> gap.getNode().isEmpty() || nodes.contains(gap.getNode()))
                .forEach(gaps::add);
        gaps.sort(Comparator.comparing(gap -> Times.instant(gap.getTo())));
        return GetExplanationResponse.newBuilder()
                .setAsOf(map.getAsOf())
                .setIdleness(idleness)
                .setApplication(groups.application(workload))
                .addAllUsedBy(listed(used))
                .addAllNotCounted(listed(others))
                .setOmitted(Math.max(0, used.size() - MAX_LISTED) + Math.max(0, others.size() - MAX_LISTED))
                .addAllGaps(gaps.subList(Math.max(0, gaps.size() - MAX_LISTED), gaps.size()))
                .build();
    }

    // A crowd of visitors must not push out the monitor that calls once an hour.
    private static List<Caller> listed(List<Caller> callers) {
        return callers.stream()
                .sorted(Comparator.comparing(caller -> !caller.hasClockwork()))
                .limit(MAX_LISTED)
                .sorted(LATEST_FIRST)
                .toList();
    }

    private String notCounted(Edge edge) {
        return switch (edge.getClass_()) {
            case PROBE -> "the kubelet, calling a port that the pod declares for probes";
            case SCRAPE -> "a metrics collector, calling a scrape port";
            case LOCAL -> "traffic that never leaves its pod";
            case IGNORED -> "an ignore rule matches it";
            case USE, UNRECOGNIZED ->
                edge.getClient().equals(workload)
                        ? "a call among the workload's own pods"
                        : edge.hasLastSeen() ? "" : "a connection that has been silent for as long as it was observed";
        };
    }

    private Caller user(Edge edge) {
        boolean chatter = groups.isChatter(edge.getClient(), workload);
        Caller.Builder caller = Caller.newBuilder().setEdge(edge).setSameApplication(chatter);
        if (chatter) {
            caller.setNote("It is in the same application, so it keeps this workload active but not the application.");
        }
        if (Installation.isWaker(edge.getClient())) {
            return caller.setNote("It passed on the calls that came during a wake.")
                    .build();
        }
        for (Traffic call : traffic) {
            if (!caller.hasClockwork()
                    && call.server().equals(workload)
                    && call.client().equals(edge.getClient())
                    && call.port() == edge.getPort()
                    && call.clockwork() instanceof Clockwork clockwork) {
                Clockwork.Beat beat = clockwork.beats().getFirst();
                caller.getClockworkBuilder()
                        .setPeriod(Times.proto(beat.period()))
                        .setBytes(beat.bytes())
                        .setCalls(Ints.saturatedCast(beat.calls()));
                advise(caller, edge, clockwork);
            }
        }
        return caller.build();
    }

    private void advise(Caller.Builder caller, Edge edge, Clockwork clockwork) {
        Peer client = edge.getClient();
        WorkloadTraits own = groups.traits(workload);
        String target = "to=" + workload.getNamespace() + "/" + workload.getName() + ",port=";
        boolean mixed = clockwork.mixed() || exceeds(edge, clockwork);
        boolean sidePort = !mixed
                && own.exposed()
                && !own.served().contains(edge.getPort())
                && !MeshPorts.INBOUND.contains(edge.getPort());
        if (!sidePort && (mixed || isWayIn(edge))) {
            caller.setNote((mixed
                            ? "This caller has carried other traffic too, so ignoring it would hide users."
                            : "This looks like the health check of an entry point, so ignoring it would hide its users too.")
                    + " A rule with " + SpecChange.NO_CLOCKWORK.text() + " leaves out only the checks.");
            return;
        }
        boolean nameable = Peers.isWorkload(client) || Peers.is(client, "Address");
        String rule = (nameable ? "from=" + Peers.text(client) + "," : "") + target + edge.getPort();
        if (!nameable && !sidePort) {
            caller.setNote("If nothing else calls from this range, ignore it: from=CIDR," + target + edge.getPort());
        } else if (!IgnoreRule.naming(workload).isEmpty()
                && (!nameable || !IgnoreRule.naming(client).isEmpty())) {
            caller.setIgnoreRule(rule);
            if (!caller.getSameApplication()) {
                caller.setNote("This looks like a monitor or a poller. If its calls are not use, ignore them.");
            }
        }
    }

    /** Whether users may come the same way, though none has been seen to. */
    private boolean isWayIn(Edge edge) {
        Peer client = edge.getClient();
        boolean entered = groups.entered().containsKey(workload);
        if (Peers.isWorkload(client)) {
            boolean knownProxy = client.getNamespace().equals(workload.getNamespace())
                    && groups.traits(client).infrastructure().equals(WorkloadTraits.INGRESS);
            // Ingress controllers call pods' own addresses, where other clients go through a Service.
            return knownProxy || WorkloadRoles.isNamedLikeAProxy(client) || (entered && edge.getViaCount() == 0);
        }
        boolean published = entered || groups.traits(workload).published();
        if (Peers.is(client, "Address")) {
            return published && (entered || mayBeBalancer(client.getName()));
        }
        return published || !Peers.is(client, "Range"); // a node, or the folded rest, stands for anyone
    }

    private static boolean mayBeBalancer(String name) {
        try {
            Address address = Address.parse(name);
            return BALANCERS.stream().anyMatch(range -> range.contains(address));
        } catch (IllegalArgumentException e) {
            return true;
        }
    }

    /** Whether the edge has carried clearly more than its clockwork alone would have. */
    private static boolean exceeds(Edge edge, Clockwork clockwork) {
        Duration life = Duration.between(Times.instant(edge.getFirstSeen()), Times.instant(edge.getLastSeen()));
        double bytes = clockwork.beats().stream()
                .mapToDouble(each -> (2.0 + life.dividedBy(each.period())) * each.bytes())
                .sum();
        int handshake = 8 << 10; // of a connection that is then kept
        return edge.getBytesToServer() + edge.getBytesToClient() > 1.25 * bytes + handshake;
    }

    // The time before a workload's history is no gap in it.
    private static List<Gap> unobserved(ActivitySeries week, int first) {
        List<Gap> gaps = new ArrayList<>();
        BitSet minutes = week.unobserved();
        for (int from = minutes.nextSetBit(week.firstKnown()); from >= 0; ) {
            int until = minutes.nextClearBit(from);
            gaps.add(Gap.newBuilder()
                    .setKind(Gap.Kind.UNOBSERVED)
                    .setFrom(Times.proto(MinuteHistory.start(first + from)))
                    .setTo(Times.proto(MinuteHistory.start(first + until)))
                    .setDetail("it had no ready pod, or an agent or the controller was away")
                    .build());
            from = minutes.nextSetBit(until);
        }
        return gaps;
    }
}
