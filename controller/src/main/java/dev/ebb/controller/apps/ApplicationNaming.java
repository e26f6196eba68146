package dev.ebb.controller.apps;

import static java.util.Comparator.comparing;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import dev.ebb.common.Peers;
import dev.ebb.v1.Peer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Names the groups of one namespace. A label comes first. Then each name that was in use goes to one heir among the
 * groups that its bearers are now in, and a group that inherits several keeps one. Any other group gets a new name.
 */
final class ApplicationNaming {
    /** While an application is new its edges appear in any order, so until then no name has a claim by size. */
    static final Duration SETTLES_AFTER = Duration.ofMinutes(5);

    private static final int MAX_LENGTH = 63;
    private static final CharMatcher ALLOWED = CharMatcher.inRange('a', 'z').or(CharMatcher.inRange('0', '9'));

    /** Puts first the member through which an application is most likely entered. */
    private static final Comparator<GraphNode> FRONT_FIRST = comparing(GraphNode::hasEntryPoint)
            .thenComparing(member -> member.traits.exposed())
            .thenComparing(member -> member.callers.stream().noneMatch(caller -> caller.traits.exposed()))
            .thenComparing(GraphNode::isCalledFromOutside)
            .thenComparing(member -> member.callers.isEmpty())
            .reversed()
            .thenComparing(member -> member.peer, Peers.ORDER);

    /** A group's claim to a name that some of its members bore. {@code apt} if it would be named so afresh. */
    private record Claim(
            int group, String name, boolean settled, boolean entered, boolean called, int bearers, boolean apt) {
        Claim and(Claim other) {
            return new Claim(
                    group,
                    name,
                    settled || other.settled,
                    entered || other.entered,
                    called || other.called,
                    bearers + other.bearers,
                    apt);
        }
    }

    private static final Comparator<Claim> AS_HEIR = comparing(Claim::entered)
            .thenComparing(Claim::apt)
            .thenComparingInt(Claim::bearers)
            .thenComparingInt(claim -> -claim.group);
    private static final Comparator<Claim> AS_NAME = comparing(Claim::settled)
            .thenComparing(Claim::entered)
            .thenComparingInt(claim -> claim.settled ? claim.bearers : 0)
            // Whatever calls an application joins it, and does not take it over.
            .thenComparing(claim -> claim.settled && claim.called)
            .thenComparing(Claim::apt)
            .thenComparingInt(Claim::bearers)
            .thenComparing(Claim::name, Comparator.reverseOrder());

    private ApplicationNaming() {}

    /** A name for each group, in their order. */
    static List<String> of(List<List<GraphNode>> groups, Map<Peer, ApplicationName> before, Instant now) {
        String[] names = new String[groups.size()];
        Arrays.setAll(names, group -> groups.get(group).getFirst().label);
        Set<String> taken = new HashSet<>(Arrays.asList(names));
        List<String> fresh = groups.stream().map(ApplicationNaming::fresh).toList();

        Map<String, Claim> heirs = new HashMap<>();
        for (int group = 0; group < names.length; group++) {
            Map<String, Claim> claims = new HashMap<>();
            for (GraphNode member : groups.get(group)) {
                if (member.label.isEmpty()
                        && before.get(member.peer) instanceof ApplicationName old
                        && !taken.contains(old.text())) {
                    boolean settled = old.since().plus(SETTLES_AFTER).isBefore(now);
                    boolean apt = old.text().equals(fresh.get(group));
                    claims.merge(
                            old.text(),
                            new Claim(
                                    group,
                                    old.text(),
                                    settled,
                                    member.hasEntryPoint(),
                                    !member.callers.isEmpty(),
                                    1,
                                    apt),
                            Claim::and);
                }
            }
            claims.forEach((name, claim) -> heirs.merge(name, claim, (a, b) -> AS_HEIR.compare(a, b) > 0 ? a : b));
        }
        List<Claim> won = new ArrayList<>(heirs.values());
        won.sort(AS_NAME.reversed());
        for (Claim claim : won) {
            if (names[claim.group].isEmpty()) {
                names[claim.group] = claim.name;
                taken.add(claim.name);
            }
        }
        for (int group = 0; group < names.length; group++) {
            if (names[group].isEmpty()) {
                names[group] = unique(fresh.get(group), taken);
            }
        }
        return List.of(names);
    }

    private static String fresh(List<GraphNode> group) {
        GraphNode front = Collections.min(group, FRONT_FIRST);
        Optional<String> whole = group.stream()
                .sorted(FRONT_FIRST)
                .flatMap(member -> member.traits.labels().wholes().stream())
                .findFirst();
        // A lone workload is better known by its own name.
        if (whole.isPresent() && (group.size() > 1 || front.hasEntryPoint())) {
            return valid(whole.get());
        }
        return valid((front.hasEntryPoint() ? Collections.min(front.entryPoints, Peers.ORDER) : front.peer).getName());
    }

    private static String unique(String wanted, Set<String> taken) {
        String name = wanted;
        for (int number = 2; !taken.add(name); number++) {
            String suffix = "-" + number;
            name = Ascii.truncate(wanted, MAX_LENGTH - suffix.length(), "") + suffix;
        }
        return name;
    }

    /** The nearest DNS label, so that a rule can bear it. */
    static String valid(String text) {
        String plain = ALLOWED.negate().trimAndCollapseFrom(Ascii.toLowerCase(text), '-');
        String name = CharMatcher.is('-').trimTrailingFrom(Ascii.truncate(plain, MAX_LENGTH, ""));
        return name.isEmpty() ? "application" : name;
    }
}
