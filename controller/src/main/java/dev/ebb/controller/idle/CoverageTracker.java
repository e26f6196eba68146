package dev.ebb.controller.idle;

import dev.ebb.common.Nanos;
import dev.ebb.common.Span;
import dev.ebb.common.Times;
import dev.ebb.controller.changes.StoredState;
import dev.ebb.controller.idle.RunningPods.Member;
import dev.ebb.controller.ingest.AgentSession;
import dev.ebb.controller.ingest.AgentSessions;
import dev.ebb.inventory.Pod;
import dev.ebb.v1.Peer;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Since when a workload has been covered: every pod seen by an agent, and some pod ready.
 *
 * <p>A silent agent leaves the workload in doubt but the timer as it is, since the agent may return and vouch for the
 * time. The timer starts again once a stretch can never be vouched for.
 */
public final class CoverageTracker {
    /** The controller's watch and an agent's may be this far apart about a pod that starts or ends. */
    private static final Duration WATCH_LAG = Duration.ofSeconds(5);

    public sealed interface Coverage {}

    public record Covered(Instant from, Instant to) implements Coverage {}

    record InDoubt(String reason) implements Coverage {}

    /** A node that has to vouch for the workload's time on it. */
    private static final class Stay {
        final String node;
        Instant from;

        /** {@link Instant#MAX} while pods run there. */
        Instant until = Instant.MAX;

        /** This and the next two are as of the last step. */
        @Nullable
        AgentSession agent;

        boolean fresh;
        long podsVersion;

        Stay(String node, Instant from) {
            this.node = node;
            this.from = from;
        }

        void look(AgentSessions sessions, Instant now) {
            agent = sessions.find(node);
            fresh = agent != null && agent.isFresh(now);
            podsVersion = agent == null ? 0 : agent.podsVersion();
        }

        /** Whether a look would show the same. Only the session of a silent agent is ever replaced. */
        boolean isAsBefore(AgentSessions sessions, Instant now) {
            return (fresh || Objects.equals(agent, sessions.find(node)))
                    && (agent == null || (agent.isFresh(now) == fresh && agent.podsVersion() == podsVersion));
        }

        /** Whether pods may have run there before its agent vouched for them. */
        boolean beganBefore(Span covered) {
            return covered.first().plus(WATCH_LAG).isAfter(from);
        }
    }

    private final Map<String, Stay> stays = new HashMap<>(2);

    /** {@link Instant#MAX} while coverage is broken. */
    private Instant from = Instant.MIN;

    /** Like {@link #from}, but a time with no ready pod does not break it. It is not stored. */
    private Instant watchedFrom = Instant.MAX;

    /** Whether use may be posted under a wrong name, which only this controller can put right. */
    private boolean watchBehind;

    private @Nullable Instant unvouchedSince;
    private @Nullable String doubt = "the controller is starting";

    /** This and the next are bare numbers, as new objects each second for each workload would keep the collector busy. */
    private long coveredToNanos;

    private long lookedAtNanos = Long.MIN_VALUE;

    private boolean nodesChanged = true;

    /**
     * Whether its pods may have changed while no controller looked. Their times are on the cluster's clock, so they can't say
     * when that was by this controller's.
     */
    private boolean missedLooks;

    /** Each pod that was ready at the last look had been so since this time on the cluster's clock, or for longer. */
    private Instant readyBy = Instant.MIN;

    /** While nothing is left to settle: the inventory's pods that this rests on, and their stays. */
    private @Nullable List<Pod> steadyPods;

    private List<Stay> steadyStays = List.of();

    static CoverageTracker restore(StoredState.TimerRow row, Instant lookedAt) {
        CoverageTracker tracker = new CoverageTracker();
        tracker.lookedAtNanos = Nanos.of(lookedAt);
        tracker.nodesChanged = false;
        tracker.missedLooks = true;
        tracker.readyBy = row.readyBy();
        tracker.from = row.coveredFrom();
        row.nodes().forEach(node -> tracker.stays.put(node, new Stay(node, Instant.MIN)));
        return tracker;
    }

    StoredState.TimerRow row(Peer workload) {
        return new StoredState.TimerRow(workload, storedFrom(), Set.copyOf(stays.keySet()), readyBy);
    }

    private Instant storedFrom() {
        return watchBehind ? Instant.MAX : from;
    }

    /** When its pods were last looked at. */
    Instant lookedAt() {
        return Nanos.time(lookedAtNanos);
    }

    Coverage coverage() {
        return doubt != null ? new InDoubt(doubt) : new Covered(from, Nanos.time(coveredToNanos));
    }

    /** Since when an agent has seen each pod for as long as that was ready; {@link Instant#MAX} while one is unseen. */
    Instant watchedFrom() {
        return watchedFrom;
    }

    /**
     * Steps it without a look at its pods, if neither they nor their agents' word on them have changed, and says whether it could.
     * Nearly every step is such a one.
     */
    @SuppressWarnings("ReferenceEquality") // as Inventory.members promises
    boolean extend(List<Pod> members, AgentSessions sessions, Instant now) {
        if (members != steadyPods) {
            return false;
        }
        Instant to = now;
        for (Stay stay : steadyStays) {
            if (!stay.isAsBefore(sessions, now)) {
                return false;
            }
            if (stay.fresh && stay.agent instanceof AgentSession agent) {
                Span covered = agent.covered();
                if (covered.first().isAfter(Times.earlier(from, watchedFrom)) && stay.beganBefore(covered)) {
                    return false;
                }
                to = Times.earlier(to, covered.last());
            }
        }
        coveredToNanos = Nanos.of(to);
        lookedAtNanos = Nanos.of(now);
        return true;
    }

    /** Notes from which of the inventory's pods the last step's were made, if it rests on no more than those and their agents. */
    void restsOn(List<Pod> members) {
        boolean steady =
                unvouchedSince == null && stays.values().stream().allMatch(stay -> stay.until.equals(Instant.MAX));
        steadyPods = steady ? members : null;
        steadyStays = steady ? List.copyOf(stays.values()) : List.of();
    }

    /**
     * Says whether its {@link #row} has changed.
     *
     * @param lagging a doubt that, like a silent agent, leaves the timer as it is
     */
    boolean step(List<Member> pods, AgentSessions sessions, @Nullable String lagging, boolean restart, Instant now) {
        Instant before = storedFrom();
        Instant readyByBefore = readyBy;
        steadyPods = null;
        watchBehind = lagging != null;
        missedLooks |= lookedAt().plus(WATCH_LAG).isBefore(now);
        if (restart) {
            restartAt(now);
        }
        Instant to = settleNodes(pods, sessions, now);
        String silent = silentNode(pods, sessions, now);
        String broken = broken(pods, silent != null, now);
        if (broken != null) {
            from = Instant.MAX;
            missedLooks = false;
        } else if (from.equals(Instant.MAX)) {
            from = now;
        }
        settleReadiness(pods, now);
        boolean unseen = lagging != null || pods.stream().anyMatch(pod -> isReadyUnseen(pod, sessions, now));
        watchedFrom = unseen ? Instant.MAX : Times.earlier(watchedFrom, now);
        doubt = broken != null ? broken : silent != null ? silent : lagging;
        coveredToNanos = Nanos.of(to);
        lookedAtNanos = Nanos.of(now);
        boolean changed = nodesChanged || !storedFrom().equals(before) || !readyBy.equals(readyByBefore);
        nodesChanged = false;
        return changed;
    }

    private void restartAt(Instant time) {
        from = Times.later(from, time);
        watchedFrom = Times.later(watchedFrom, time);
    }

    /** After missed looks the timer carries on only if a pod that was ready before them has stayed so. */
    private void settleReadiness(List<Member> pods, Instant now) {
        List<Instant> ready = pods.stream()
                .map(Member::readySince)
                .filter(Objects::nonNull)
                .sorted()
                .toList();
        if (ready.isEmpty()) {
            return;
        }
        if (readyBy.equals(Instant.MIN)) {
            from = Times.later(from, Times.earlier(ready.getFirst(), now));
        } else if (missedLooks && ready.getFirst().minus(WATCH_LAG).isAfter(readyBy)) {
            from = Times.later(from, now);
        }
        readyBy = ready.getLast();
        missedLooks = false;
    }

    /** Holds each node to the time that the workload spent on it, and returns up to when all have vouched. */
    private Instant settleNodes(List<Member> pods, AgentSessions sessions, Instant now) {
        stays.values().forEach(stay -> stay.until = Times.earlier(stay.until, now));
        int known = stays.size();
        for (Member pod : pods) {
            Instant started = missedLooks ? Instant.MIN : pod.started();
            Stay stay = stays.computeIfAbsent(pod.node(), node -> new Stay(node, started));
            stay.from = Times.earlier(stay.from, started);
            stay.until = Instant.MAX;
        }
        int most = stays.size();
        Instant to = now;
        for (var each = stays.values().iterator(); each.hasNext(); ) {
            Stay stay = each.next();
            stay.look(sessions, now);
            if (stay.fresh && stay.agent instanceof AgentSession agent) {
                Span covered = agent.covered();
                if (stay.beganBefore(covered)) {
                    restartAt(covered.first());
                }
                to = Times.earlier(to, covered.last());
                if (covered.last().isAfter(stay.until)) {
                    each.remove();
                }
            } else if (!stay.until.equals(Instant.MAX)) {
                restartAt(now);
                each.remove();
            }
        }
        nodesChanged |= most != known || most != stays.size();
        return to;
    }

    private static @Nullable String silentNode(List<Member> pods, AgentSessions sessions, Instant now) {
        for (Member pod : pods) {
            if (!hasAgent(pod, sessions, now)) {
                return "no agent is reporting for pod " + pod.name()
                        + (pod.node().isEmpty() ? "" : " on node " + pod.node());
            }
        }
        return null;
    }

    private static boolean hasAgent(Member pod, AgentSessions sessions, Instant now) {
        return sessions.find(pod.node()) instanceof AgentSession agent && agent.isFresh(now);
    }

    private static boolean isReadyUnseen(Member pod, AgentSessions sessions, Instant now) {
        return pod.readySince() != null
                && !(pod.vouched() && pod.unseenBecause().isEmpty() && hasAgent(pod, sessions, now));
    }

    /** Why this moment can never be vouched for, if so. */
    private @Nullable String broken(List<Member> pods, boolean silent, Instant now) {
        Member unvouched = null;
        for (Member pod : pods) {
            if (!pod.unseenBecause().isEmpty()) {
                return "the traffic of pod " + pod.name() + " can't be seen: " + pod.unseenBecause();
            }
            unvouched = pod.vouched() ? unvouched : pod;
        }
        if (unvouched == null || silent) {
            unvouchedSince = null;
        } else {
            unvouchedSince = Objects.requireNonNullElse(unvouchedSince, now);
            // Only a workload that is known to be seen gets the benefit of a lagging watch.
            if (unvouchedSince.plus(WATCH_LAG).isBefore(now) || pods.stream().noneMatch(Member::vouched)) {
                return "the agent on node " + unvouched.node() + " does not know pod " + unvouched.name();
            }
        }
        if (pods.isEmpty()) {
            return "it has no running pod, so a call to it would not be seen";
        }
        // A silent agent's last word on readiness is no evidence.
        boolean knownUnready =
                !silent || pods.stream().noneMatch(pod -> pod.started().equals(Instant.MIN));
        return knownUnready && pods.stream().allMatch(pod -> pod.readySince() == null)
                ? "no pod is ready, so a call to it might not be seen"
                : null;
    }
}
