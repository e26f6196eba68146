package dev.ebb.controller.apps;

import com.google.common.collect.ListMultimap;
import dev.ebb.api.rule.LeftRunning;
import dev.ebb.api.rule.WakerCost;
import dev.ebb.common.Durations;
import dev.ebb.common.Peers;
import dev.ebb.common.ResourceRequests;
import dev.ebb.common.Times;
import dev.ebb.controller.cost.PriceList;
import dev.ebb.controller.use.Clockwork;
import dev.ebb.controller.use.Traffic;
import dev.ebb.controller.use.UnsafeStops;
import dev.ebb.controller.use.UseDefinition;
import dev.ebb.controller.use.WorkloadRoles;
import dev.ebb.v1.Application;
import dev.ebb.v1.AutoStoppingRule;
import dev.ebb.v1.Peer;
import dev.ebb.v1.Recommendation;
import dev.ebb.v1.Recommendation.Outcome;
import dev.ebb.v1.Trial;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses an application's idle time by replaying its history under each of several.
 *
 * @param rules those that exist, by namespace
 * @param running whether a workload has pods now, or is asleep
 * @param unseenSleeper whether it has slept since before this controller started, which has seen none of its pods
 * @param week a workload's last {@link MinuteHistory#WEEK} minutes
 */
record IdleTimeAdvisor(
        PriceList prices,
        ListMultimap<String, AutoStoppingRule> rules,
        Function<Set<Peer>, UseDefinition> definition,
        Instant now,
        Function<Peer, WorkloadTraits> traits,
        Predicate<Peer> running,
        Predicate<Peer> unseenSleeper,
        Function<Peer, ActivitySeries> week) {
    static final String NOTICE =
            "A recommended rule is in DryRun mode: it stops nothing until you set its mode to Enforce.";

    private static final List<Integer> IDLE_MINUTES = List.of(5, 15, 30, 60, 120, 240, 480);
    private static final int DEFAULT_IDLE_MINUTES = 60;
    private static final Duration ENOUGH_HISTORY = Duration.ofDays(1);

    /** Each wake keeps somebody waiting, and must buy this much sleep. */
    private static final Duration PRICE_OF_A_WAKE = Duration.ofMinutes(30);

    /** A longer idle time is preferred while it gives up no more than this share of the history. */
    private static final double NEGLIGIBLE = 0.01;

    private static final double WORTHWHILE = 0.05;
    private static final int MAX_COMMENTS = 5;
    private static final double GIB = 1L << 30;

    Recommendation advise(Application application) {
        Recommendation.Builder advice = Recommendation.newBuilder().setApplication(application);
        List<Peer> members = application.getWorkloadsList();
        List<Peer> covered = members.stream()
                .filter(RecommendedRule::canStop)
                .filter(running)
                .toList();
        List<Peer> inRule = members.stream()
                .filter(each -> covered.contains(each) || (!RecommendedRule.canStop(each) && isCovered(each)))
                .toList();
        UseDefinition use = definition.apply(Set.copyOf(inRule));
        List<Peer> stopped = new ArrayList<>(covered);
        for (LeftRunning left :
                UnsafeStops.among(Set.copyOf(covered), use, Duration.ofMinutes(DEFAULT_IDLE_MINUTES), now)) {
            stopped.remove(left.peer(application.getNamespace()));
            advice.addNotes(
                    "The rule would leave %s %s running, as %s.".formatted(left.kind(), left.name(), left.message()));
        }
        note(advice, members, Predicate.not(this::isCovered), "A rule can't stop %s, whose calls count as use.");
        note(
                advice,
                members,
                each -> RecommendedRule.canStop(each) && !running.test(each),
                "Left out, with no running pod: %s.");
        if (stopped.isEmpty()) {
            return noRule(
                    advice,
                    Outcome.NOTHING_TO_STOP,
                    covered.isEmpty()
                            ? "it has no running workload that a rule could stop"
                            : "a rule would leave all of its workloads running");
        }
        AutoStoppingRule existing = existingRule(application);
        if (existing == null
                && stopped.stream().allMatch(each -> !traits.apply(each).exposed() && !unseenSleeper.test(each))) {
            return noRule(advice, Outcome.CANNOT_WAKE, "no Service leads to it, so no request could wake it");
        }
        if (existing == null && queueOfOthers(application, stopped, use) instanceof Traffic call) {
            return noRule(
                    advice,
                    Outcome.SHARED_BROKER,
                    "%s is a broker or a queue that %s uses"
                            .formatted(call.server().getName(), Peers.text(call.client())));
        }
        ResourceRequests requests = stopped.stream()
                .map(traits)
                .map(WorkloadTraits::requests)
                .reduce(ResourceRequests.NONE, ResourceRequests::plus);
        // A namespace's rules share one waker.
        Optional<String> loss = WakerCost.above(requests, rules.containsKey(application.getNamespace()) ? 0 : 1);
        if (loss.isPresent()) {
            return noRule(advice, Outcome.WAKER_COSTS_MORE, "it is too small to pay: " + loss.get());
        }

        List<ActivitySeries> parts = stopped.stream().map(week).toList();
        ActivitySeries activity = ActivitySeries.together(MinuteHistory.WEEK, parts);
        int known = MinuteHistory.WEEK
                - parts.stream().mapToInt(ActivitySeries::firstKnown).min().orElseThrow();
        Duration history = Duration.ofMinutes(known);
        Duration observed =
                Duration.ofMinutes(MinuteHistory.WEEK - activity.unobserved().cardinality());

        List<Trial> trials = replay(activity, known, requests);
        advice.setHistory(Times.proto(history))
                .setObserved(Times.proto(observed))
                .addAllTrials(trials);

        Trial chosen = best(trials, history);
        if (observed.compareTo(ENOUGH_HISTORY) < 0) {
            chosen = trials.get(IDLE_MINUTES.indexOf(DEFAULT_IDLE_MINUTES));
            advice.setOutcome(Outcome.HISTORY_TOO_SHORT)
                    .setSummary("the history is too short: %s observed of the %s needed, so %s is only a default"
                            .formatted(Durations.rough(observed), Durations.text(ENOUGH_HISTORY), idleText(chosen)));
        } else if (!worth(chosen).isPositive()
                || Times.duration(chosen.getAsleep()).toMinutes() < WORTHWHILE * observed.toMinutes()) {
            return advice.setOutcome(Outcome.TOO_BUSY)
                    .setSummary("it is too busy to stop: even " + sentence(trials.getFirst(), history))
                    .addNotes("See who keeps it awake with ebb why.")
                    .build();
        } else {
            advice.setOutcome(Outcome.RECOMMENDED).setSummary(sentence(chosen, history));
            if (history.minus(observed).toMinutes() > NEGLIGIBLE * known) {
                advice.addNotes(Durations.rough(history.minus(observed))
                        + " of the history was not observed, and counts as awake.");
            }
        }
        caveats(advice, stopped, use.roles());
        if (existing instanceof AutoStoppingRule rule) {
            String replay = advice.getOutcome() == Outcome.RECOMMENDED ? "; " + advice.getSummary() : "";
            return advice.setOutcome(Outcome.HAS_RULE)
                    .setSummary("the rule " + rule.getName() + " exists" + replay)
                    .build();
        }
        List<String> clockwork = clockwork(Set.copyOf(stopped), Set.copyOf(inRule), use);
        if (!clockwork.isEmpty()) {
            advice.addNotes("The rule leaves out clockwork, as the replay does: " + clockwork.getFirst()
                    + (clockwork.size() > 1 ? ", and more." : "."));
        }
        return advice.setChosen(chosen)
                .addAllRuleWorkloads(inRule)
                .setRuleIgnoresClockwork(!clockwork.isEmpty())
                .setRuleYaml(
                        RecommendedRule.yaml(application, inRule, Times.duration(chosen.getIdleAfter()), clockwork))
                .build();
    }

    private boolean isCovered(Peer member) {
        return RecommendedRule.covers(member, traits.apply(member));
    }

    private static Recommendation noRule(Recommendation.Builder advice, Outcome outcome, String summary) {
        return advice.setOutcome(outcome)
                .setSummary(summary)
                .setHistory(Times.proto(Duration.ZERO))
                .setObserved(Times.proto(Duration.ZERO))
                .build();
    }

    private static @Nullable Traffic queueOfOthers(Application application, List<Peer> stopped, UseDefinition use) {
        return use.usage()
                .into(Set.copyOf(stopped))
                .filter(call -> Peers.isWorkload(call.client())
                        && !call.client().getNamespace().equals(application.getNamespace())
                        && UnsafeStops.mayBeToAQueue(call))
                .min(Comparator.comparing(Traffic::client, Peers.ORDER))
                .orElse(null);
    }

    /** A line for each edge whose clockwork would count as use. */
    private static List<String> clockwork(Set<Peer> stopped, Set<Peer> inRule, UseDefinition use) {
        Map<String, String> lines = new TreeMap<>();
        Stream.concat(
                        use.usage().into(inRule).filter(call -> stopped.contains(call.server())),
                        use.workerCalls(stopped, inRule))
                .forEach(call -> {
                    if (call.clockwork() instanceof Clockwork clockwork) {
                        lines.putIfAbsent(call.text(), call.text() + " with " + clockwork.text());
                    }
                });
        return lines.values().stream().limit(MAX_COMMENTS).toList();
    }

    /** One that a recommended rule would replace, or share a workload with. */
    private @Nullable AutoStoppingRule existingRule(Application application) {
        return rules.get(application.getNamespace()).stream()
                .filter(rule -> rule.getName().equals(application.getName())
                        || !Collections.disjoint(rule.getWorkloadsList(), application.getWorkloadsList()))
                .findFirst()
                .orElse(null);
    }

    private void caveats(Recommendation.Builder advice, List<Peer> stopped, WorkloadRoles roles) {

        note(
                advice,
                stopped,
                roles::isWorker,
                "No Service exposes %s, whose calls out of the application count as use.");
        note(advice, stopped, RecommendedRule::isCustom, "Check that %s has a scale subresource.");
        note(
                advice,
                stopped,
                each -> traits.apply(each).requests().equals(ResourceRequests.NONE),
                "No CPU or memory request is known for %s, which adds nothing to the hours freed.");
    }

    private static void note(Recommendation.Builder advice, List<Peer> members, Predicate<Peer> which, String text) {
        List<Peer> found = members.stream().filter(which).toList();
        if (!found.isEmpty()) {
            String names = found.stream()
                    .limit(3)
                    .map(each -> each.getKind() + " " + each.getName())
                    .collect(Collectors.joining(", "));
            advice.addNotes(
                    text.replace("%s", found.size() > 3 ? names + " and " + (found.size() - 3) + " more" : names));
        }
    }

    // Use, and a minute that nobody saw, both start the timer again when they end, and both end a sleep with a wake.
    private List<Trial> replay(ActivitySeries activity, int known, ResourceRequests requests) {
        BitSet awake = (BitSet) activity.used().clone();
        awake.or(activity.unobserved());
        awake.set(activity.length());
        int[] asleep = new int[IDLE_MINUTES.size()];
        int[] wakes = new int[asleep.length];
        for (int from = awake.nextClearBit(0); from < activity.length(); ) {
            int until = awake.nextSetBit(from);
            for (int i = 0; i < asleep.length && until - from > IDLE_MINUTES.get(i); i++) {
                asleep[i] += until - from - IDLE_MINUTES.get(i);
                wakes[i] += until < activity.length() ? 1 : 0;
            }
            from = awake.nextClearBit(until);
        }
        List<Trial> trials = new ArrayList<>();
        for (int i = 0; i < asleep.length; i++) {
            Trial.Builder trial = Trial.newBuilder()
                    .setIdleAfter(Times.proto(Duration.ofMinutes(IDLE_MINUTES.get(i))))
                    .setAsleep(Times.proto(Duration.ofMinutes(asleep[i])))
                    .setAsleepShare(known == 0 ? 0 : (double) asleep[i] / known)
                    .setWakes(wakes[i])
                    .setCpuHours(requests.cpus() * asleep[i] / 60)
                    .setMemoryGibHours(requests.memoryBytes() / GIB * asleep[i] / 60);
            if (!prices.isEmpty()) {
                trial.setEstimatedSaving(trial.getCpuHours() * prices.prices().cpu()
                        + trial.getMemoryGibHours() * prices.prices().memory());
            }
            trials.add(trial.build());
        }
        return trials;
    }

    private static Duration worth(Trial trial) {
        return Times.duration(trial.getAsleep()).minus(PRICE_OF_A_WAKE.multipliedBy(trial.getWakes()));
    }

    private static Trial best(List<Trial> trials, Duration history) {
        long most =
                trials.stream().mapToLong(each -> worth(each).toMinutes()).max().orElseThrow();
        return trials.reversed().stream()
                .filter(each -> worth(each).toMinutes() >= most - NEGLIGIBLE * history.toMinutes())
                .findFirst()
                .orElseThrow();
    }

    private static String sentence(Trial trial, Duration history) {
        return "with " + idleText(trial) + " it would have slept " + (int) (trial.getAsleepShare() * 100) + "% of "
                + (history.toMinutes() == MinuteHistory.WEEK ? "last week" : "the last " + Durations.rough(history))
                + " and woken " + (trial.getWakes() == 1 ? "once" : trial.getWakes() + " times");
    }

    private static String idleText(Trial trial) {
        return Durations.text(Times.duration(trial.getIdleAfter()));
    }
}
