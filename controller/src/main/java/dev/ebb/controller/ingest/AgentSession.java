package dev.ebb.controller.ingest;

import dev.ebb.common.Shared;
import dev.ebb.common.Span;
import dev.ebb.common.Times;
import dev.ebb.controller.changes.PendingChanges;
import dev.ebb.controller.changes.StoredState;
import dev.ebb.controller.naming.Call;
import dev.ebb.controller.request.RequestRefused;
import dev.ebb.v1.Gap;
import dev.ebb.v1.Heartbeat;
import dev.ebb.v1.Loss;
import dev.ebb.v1.PodReport;
import dev.ebb.v1.ReportRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** What the controller knows of one node's agent: its run, its totals, and the time and the pods that it vouches for. */
public final class AgentSession {
    /** An agent whose coverage ends longer ago than this vouches for nothing. It reports every second. */
    static final Duration FRESH = Duration.ofSeconds(5);

    static final int MAX_EDGES = 1_000_000;

    private static final int MAX_ENDED_RUNS = 16;

    /** An agent that first reports within this long of the store's loss is taken to have had a predecessor. */
    private static final Duration REBUILDING = Duration.ofMinutes(10);

    /** {@code readySince} is null while the pod is not ready. */
    public record VouchedPod(PodReport report, @Nullable Instant readySince) {}

    public final String node;
    public final AgentTotals agentTotals;
    private final Gaps gaps;
    private final PendingChanges changes;
    private final Consumer<AgentSession> vouchedAnew;

    private String run = "";
    private final List<String> endedRuns = new ArrayList<>();
    private long revision;

    /** Each answer to the agent reads it, without the lock. */
    private volatile long storedRevision;

    private Span covered = Span.NEVER;
    private String coveredBy = "";
    private Instant trustedFrom = Instant.MIN;
    private Instant heardAt;
    private Map<String, VouchedPod> pods = Map.of();
    private long podsVersion;

    private @Nullable Object stream;
    private boolean inFullState;
    private Instant freshUntil = Instant.MIN;

    /** While {@link #covered} is as an earlier controller stored it. */
    private @Nullable ClockComparison clocks;

    /** {@code vouchedAnew} is told of each heartbeat that has other pods, or that follows a time in which it was not fresh. */
    AgentSession(
            String node,
            EdgeAttributor attributor,
            Gaps gaps,
            PendingChanges changes,
            Consumer<AgentSession> vouchedAnew,
            Instant now) {
        this.vouchedAnew = vouchedAnew;
        this.node = node;
        this.agentTotals = new AgentTotals(node, attributor);
        this.gaps = gaps;
        this.changes = changes;
        this.heardAt = now;
    }

    public void restore(StoredState.AgentRow row) {
        run = row.run();
        endedRuns.addAll(row.endedRuns());
        revision = storedRevision = row.revision();
        covered = row.covered();
        coveredBy = row.coveredBy();
        trustedFrom = row.trustedFrom();
        heardAt = row.heardAt();
        clocks = new ClockComparison(covered.first());
    }

    public void restore(StoredState.PodsRow row) {
        pods = byUid(row.pods(), _ -> null);
    }

    private static Map<String, VouchedPod> byUid(Heartbeat.Pods pods, Function<PodReport, @Nullable Instant> ready) {
        Map<String, VouchedPod> byUid = HashMap.newHashMap(pods.getPodsCount());
        for (PodReport pod : pods.getPodsList()) {
            // The inventory has the same names.
            PodReport shared = pod.toBuilder()
                    .setUid(Shared.of(pod.getUid()))
                    .setName(Shared.of(pod.getName()))
                    .setWorkload(Shared.of(pod.getWorkload()))
                    .clearReadyAge()
                    .build();
            byUid.put(shared.getUid(), new VouchedPod(shared, ready.apply(pod)));
        }
        return byUid;
    }

    /** Makes {@code newStream} the one that speaks for the node. */
    public void open(Object newStream, String newRun, Instant now) {
        if (endedRuns.contains(newRun)) {
            throw new RequestRefused(
                    RequestRefused.Reason.RUN_ENDED,
                    "another agent has taken over node " + node
                            + ": run one agent for each node, each with its own --node");
        }
        if (!newRun.equals(run)) {
            if (stream != null && heardAt.plus(FRESH).isAfter(now)) {
                throw new RequestRefused(
                        RequestRefused.Reason.NODE_TAKEN,
                        "another agent is reporting for node " + node + ": give each agent its own --node");
            }
            endRun();
            run = newRun;
        }
        stream = newStream;
        heardAt = now;
        freshUntil = Instant.MIN;
        inFullState = true;
        agentTotals.beginFullState();
        save();
    }

    /** Drops the run's totals. The run may then never report again, as all of its totals would count twice. */
    void endRun() {
        if (!run.isEmpty()) {
            endedRuns.add(run);
            if (endedRuns.size() > MAX_ENDED_RUNS) {
                endedRuns.removeFirst();
            }
            run = "";
            stream = null;
            revision = storedRevision = 0;
            trustedFrom = Instant.MIN;
            agentTotals.clear();
            save();
        }
    }

    /** Stops showing connections as open. Should the stream come back to life, it has to start again and restate them. */
    void releaseOpen() {
        stream = null;
        agentTotals.releaseOpen();
    }

    public void close(Object oldStream) {
        if (oldStream.equals(stream)) {
            stream = null;
        }
    }

    public void accept(Object from, ReportRequest report, List<Call> calls, IntPredicate hasRoomFor, Instant now) {
        if (!from.equals(stream)) {
            String cause = stream == null ? "this stream no longer reports" : "a later stream reports";
            throw new RequestRefused(RequestRefused.Reason.STREAM_REPLACED, cause + " for node " + node);
        }
        int edges = agentTotals.mentioned() - report.getForgottenEdgesCount();
        if (edges > MAX_EDGES) {
            throw new RequestRefused(RequestRefused.Reason.TOO_MUCH, "a node has at most " + MAX_EDGES + " edges");
        }
        if (!hasRoomFor.test(edges)) {
            throw new RequestRefused(
                    RequestRefused.Reason.TOO_MUCH,
                    "the controller has no room for the " + edges + " edges of node " + node
                            + ": raise the controller's memory limit, or lower the agents' --max-edges");
        }
        agentTotals.requireNames(report);
        heardAt = now;
        report.getForgottenEdgesList().forEach(agentTotals::forget);
        for (int i = 0; i < calls.size(); i++) {
            agentTotals.apply(report.getEdges(i), calls.get(i), now);
        }
        if (report.hasHeartbeat()) {
            beat(report.getHeartbeat(), now);
        }
    }

    private void beat(Heartbeat heartbeat, Instant now) {
        if (heartbeat.hasPods() || !isFresh(now)) {
            vouchedAnew.accept(this);
        }
        if (inFullState) {
            inFullState = false;
            agentTotals.endFullState();
        }
        if (heartbeat.getForgottenRevision() > revision) {
            trustedFrom = Times.later(trustedFrom, now.minus(Times.duration(heartbeat.getForgottenAge())));
            Instant from =
                    covered.happened() ? covered.last() : now.minus(Times.duration(heartbeat.getCoveredFromAge()));
            gaps.record(
                    run + " forgot " + heartbeat.getForgottenRevision(),
                    Gaps.of(
                            Gap.Kind.LOST,
                            node,
                            from,
                            trustedFrom,
                            0,
                            "the agent dropped edges before this controller had them: the controller is new or was away too long, or the agent needs a higher --max-edges"));
        }
        for (Loss loss : heartbeat.getLossesList()) {
            Instant to = now.minus(Times.duration(loss.getToAge()));
            Gap.Kind kind = loss.getKind() == Gap.Kind.UNRECOGNIZED ? Gap.Kind.LOST : loss.getKind();
            Instant from = now.minus(Times.duration(loss.getFromAge()));
            gaps.record(run + " " + loss.getId(), Gaps.of(kind, node, from, to, loss.getCount(), loss.getDetail()));
        }
        freshUntil = Instant.MIN;
        if (heartbeat.hasCoveredToAge() && heartbeat.hasEcho()) {
            cover(heartbeat, now);
        }
        revision = Math.max(revision, heartbeat.getRevision());
        if (heartbeat.hasPods()) {
            podsVersion++;
            changes.pods.put(node, new StoredState.PodsRow(node, heartbeat.getPods()));
            pods = byUid(
                    heartbeat.getPods(),
                    pod -> pod.hasReadyAge() ? now.minus(Times.duration(pod.getReadyAge())) : null);
        }
        save();
    }

    // The start is counted back from the heartbeat's arrival, and the end from the earliest time at which it can have
    // been made. However long it took to arrive, coverage can only look shorter than it was.
    private void cover(Heartbeat heartbeat, Instant now) {
        Instant made =
                Times.earlier(Times.instant(heartbeat.getEcho()).plus(Times.duration(heartbeat.getEchoAge())), now);
        Duration fromAge = Times.duration(heartbeat.getCoveredFromAge());
        Instant from = now.minus(fromAge);
        Instant to = made.minus(Times.duration(heartbeat.getCoveredToAge()));
        if (!run.equals(coveredBy)) {
            declareRestart(from, now);
        } else if (clocks != null) {
            switch (clocks.compare(new Span(made.minus(fromAge), from), now)) {
                case UNDECIDED -> {
                    return;
                }
                case AHEAD -> trustedFrom = now;
                case NOT_AHEAD -> {}
            }
        }
        clocks = null;
        coveredBy = run;
        // A long delay puts the start after the end. The next gap begins at the end, so that must not move.
        covered = new Span(Times.earlier(from, to), to);
        freshUntil = to.isBefore(Times.later(from, trustedFrom)) ? Instant.MIN : to.plus(FRESH);
    }

    private void declareRestart(Instant coveredFrom, Instant now) {
        Instant since = covered.happened() ? covered.last() : gaps.storeLostAt();
        // A stored time is no proof that the runs overlapped, as it may be off another clock.
        boolean missed = covered.happened()
                ? since.isBefore(coveredFrom) || clocks != null
                : since.isBefore(coveredFrom) && since.plus(REBUILDING).isAfter(now);
        if (missed) {
            gaps.record(
                    run + " start", Gaps.of(Gap.Kind.UNOBSERVED, node, since, coveredFrom, 0, "the agent restarted"));
        }
    }

    private void save() {
        changes.agents.put(
                node,
                new StoredState.AgentRow(
                        node, run, List.copyOf(endedRuns), revision, covered, coveredBy, trustedFrom, heardAt));
    }

    public void storeAllAgain() {
        save();
        Heartbeat.Pods.Builder all = Heartbeat.Pods.newBuilder();
        pods.values().forEach(pod -> all.addPods(pod.report()));
        changes.pods.put(node, new StoredState.PodsRow(node, all.build()));
    }

    public void stored(StoredState.AgentRow row) {
        if (row.run().equals(run)) {
            storedRevision = row.revision();
        }
    }

    public long storedRevision() {
        return storedRevision;
    }

    public boolean isFresh(Instant now) {
        return stream != null && freshUntil.isAfter(now);
    }

    /** What it last vouched for. */
    public Span covered() {
        return trustedFrom.isAfter(covered.first())
                ? new Span(trustedFrom, Times.later(trustedFrom, covered.last()))
                : covered;
    }

    Instant heardAt() {
        return heardAt;
    }

    /** Grows whenever {@link #pods} may have changed. */
    public long podsVersion() {
        return podsVersion;
    }

    /** By UID. */
    public Map<String, VouchedPod> pods() {
        return pods;
    }
}
