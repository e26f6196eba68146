package dev.ebb.controller.ingest;

import dev.ebb.common.Span;
import dev.ebb.controller.changes.PendingChanges;
import dev.ebb.controller.request.RequestRefused;
import dev.ebb.inventory.Inventory;
import dev.ebb.v1.Gap;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** All nodes' agents, and what becomes of one that falls silent. */
public final class AgentSessions {
    static final int MAX_NODES = 20_000;

    /** After this, an agent's connections no longer show as open. */
    private static final Duration OPEN_UNCONFIRMED = Duration.ofSeconds(30);

    /** After this, the totals of a node that has left the cluster is dropped. */
    private static final Duration NODE_GONE = Duration.ofMinutes(10);

    private final Inventory inventory;
    private final EdgeAttributor attributor;
    private final Gaps gaps;
    private final PendingChanges changes;
    private final Map<String, AgentSession> byNode = new HashMap<>();
    private final Set<AgentSession> vouchedAnew = new LinkedHashSet<>();
    private Set<String> announced = Set.of();

    public AgentSessions(Inventory inventory, EdgeAttributor attributor, Gaps gaps, PendingChanges changes) {
        this.inventory = inventory;
        this.attributor = attributor;
        this.gaps = gaps;
        this.changes = changes;
    }

    public AgentSession of(String node, Instant now) {
        if (byNode.size() >= MAX_NODES && !byNode.containsKey(node)) {
            throw new RequestRefused(
                    RequestRefused.Reason.TOO_MUCH, "a controller holds at most " + MAX_NODES + " nodes");
        }
        return byNode.computeIfAbsent(
                node, _ -> new AgentSession(node, attributor, gaps, changes, vouchedAnew::add, now));
    }

    public @Nullable AgentSession find(String node) {
        return byNode.get(node);
    }

    /** How many edges all agents hold. */
    int edges() {
        return byNode.values().stream()
                .mapToInt(each -> each.agentTotals.size())
                .sum();
    }

    /** Whether a node may hold so many edges. Once all have {@code limit}, those above an even share may not. */
    public boolean hasRoomFor(int edges, int limit) {
        return edges <= limit / Math.max(byNode.size(), 1) || edges() <= limit;
    }

    public Collection<AgentSession> all() {
        return byNode.values();
    }

    /** The fresh agents whose pods have changed since the last call, or that were not fresh for some of that time. */
    public List<AgentSession> takeVouchedAnew(Instant now) {
        List<AgentSession> fresh =
                vouchedAnew.stream().filter(each -> each.isFresh(now)).toList();
        vouchedAnew.clear();
        return fresh;
    }

    /** The gaps that are still open. One closes without a trace if its agent returns and vouches for the time. */
    public List<Gap> silences(Instant now) {
        Set<String> nodes = inventory.nodeNames();
        List<Gap> silences = new ArrayList<>();
        for (AgentSession session : byNode.values()) {
            Span covered = session.covered();
            if (covered.happened()
                    && covered.last().plus(AgentSession.FRESH).isBefore(now)
                    && (!inventory.isLive() || nodes.contains(session.node))) {
                silences.add(Gaps.of(
                        Gap.Kind.UNOBSERVED, session.node, covered.last(), now, 0, "the agent is not reporting"));
            }
        }
        return silences;
    }

    public void announceSilences(Instant now, Consumer<Gap> events) {
        Set<String> silent = new HashSet<>();
        for (Gap gap : silences(now)) {
            silent.add(gap.getNode());
            if (!announced.contains(gap.getNode())) {
                events.accept(gap);
            }
        }
        announced = silent;
    }

    public void expire(Instant cutoff, Instant now) {
        Set<String> nodes = inventory.nodeNames();
        for (AgentSession session : List.copyOf(byNode.values())) {
            Instant heardAt = session.heardAt();
            if (heardAt.plus(OPEN_UNCONFIRMED).isBefore(now)) {
                session.releaseOpen();
            }
            boolean longGone = heardAt.plus(NODE_GONE).isBefore(now);
            if (longGone && inventory.isLive() && !nodes.contains(session.node)) {
                session.endRun();
            }
            if (longGone && heardAt.isBefore(cutoff)) {
                session.endRun();
                byNode.remove(session.node);
                vouchedAnew.remove(session);
                changes.agents.remove(session.node);
                changes.pods.remove(session.node);
            }
        }
    }
}
