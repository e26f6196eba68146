package dev.ebb.controller;

import dev.ebb.inventory.Inventory;
import dev.ebb.v1.Gap;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** All nodes' agents, and what becomes of one that falls silent. */
final class Reporters {
    static final int MAX_NODES = 20_000;

    /** After this, an agent's connections no longer show as open. */
    private static final Duration OPEN_UNCONFIRMED = Duration.ofSeconds(30);

    /** After this, the ledger of a node that has left the cluster is dropped. */
    private static final Duration NODE_GONE = Duration.ofMinutes(10);

    private final Inventory inventory;
    private final Postings postings;
    private final Gaps gaps;
    private final Changes changes;
    private final Map<String, Reporter> byNode = new HashMap<>();
    private Set<String> announced = Set.of();

    Reporters(Inventory inventory, Postings postings, Gaps gaps, Changes changes) {
        this.inventory = inventory;
        this.postings = postings;
        this.gaps = gaps;
        this.changes = changes;
    }

    Reporter of(String node, Instant now) {
        if (byNode.size() >= MAX_NODES && !byNode.containsKey(node)) {
            throw new Refusal(Refusal.Reason.TOO_MUCH, "a controller holds at most " + MAX_NODES + " nodes");
        }
        return byNode.computeIfAbsent(node, _ -> new Reporter(node, postings, gaps, changes, now));
    }

    @Nullable
    Reporter find(String node) {
        return byNode.get(node);
    }

    /** How many edges all agents hold. */
    int edges() {
        return byNode.values().stream().mapToInt(each -> each.ledger.size()).sum();
    }

    /** Whether a node may hold so many edges. Once all have {@code limit}, those above an even share may not. */
    boolean hasRoomFor(int edges, int limit) {
        return edges <= limit / Math.max(byNode.size(), 1) || edges() <= limit;
    }

    Collection<Reporter> all() {
        return byNode.values();
    }

    /** The gaps that are still open. One closes without a trace if its agent returns and vouches for the time. */
    List<Gap> silences(Instant now) {
        Set<String> nodes = inventory.nodeNames();
        List<Gap> silences = new ArrayList<>();
        for (Reporter reporter : byNode.values()) {
            Span covered = reporter.covered();
            if (covered.happened()
                    && covered.last().plus(Reporter.FRESH).isBefore(now)
                    && (!inventory.isLive() || nodes.contains(reporter.node))) {
                silences.add(Gaps.of(
                        Gap.Kind.UNOBSERVED, reporter.node, covered.last(), now, 0, "the agent is not reporting"));
            }
        }
        return silences;
    }

    void announceSilences(Instant now, Consumer<Gap> events) {
        Set<String> silent = new HashSet<>();
        for (Gap gap : silences(now)) {
            silent.add(gap.getNode());
            if (!announced.contains(gap.getNode())) {
                events.accept(gap);
            }
        }
        announced = silent;
    }

    void expire(Instant cutoff, Instant now) {
        Set<String> nodes = inventory.nodeNames();
        for (Reporter reporter : List.copyOf(byNode.values())) {
            Instant heardAt = reporter.heardAt();
            if (heardAt.plus(OPEN_UNCONFIRMED).isBefore(now)) {
                reporter.releaseOpen();
            }
            boolean longGone = heardAt.plus(NODE_GONE).isBefore(now);
            if (longGone && inventory.isLive() && !nodes.contains(reporter.node)) {
                reporter.endRun();
            }
            if (longGone && heardAt.isBefore(cutoff)) {
                reporter.endRun();
                byNode.remove(reporter.node);
                changes.agents.remove(reporter.node);
                changes.pods.remove(reporter.node);
            }
        }
    }
}
