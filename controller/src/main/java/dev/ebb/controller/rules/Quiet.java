package dev.ebb.controller.rules;

import dev.ebb.controller.Usage;
import dev.ebb.v1.Peer;
import dev.ebb.wire.Durations;
import dev.ebb.wire.Peers;
import dev.ebb.wire.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Whether an application has gone a whole covered window without use.
 *
 * @param status that of the condition Idle: True, False or Unknown
 * @param due when to ask again at the latest
 */
record Quiet(String status, Reason reason, Instant due) {
    private static final Duration SOONEST = Duration.ofMillis(500);

    /** DNS, OTLP, StatsD, Datadog, Zipkin, Jaeger, Pushgateway, Loki, Fluentd, Beats, syslog, GELF and NTP. */
    private static final Set<Integer> BACKGROUND_PORTS = Set.of(
            53, 853, 4317, 4318, 8125, 8126, 9411, 5778, 6831, 6832, 14250, 14268, 9091, 3100, 24224, 5044, 514, 12201,
            123);

    boolean isIdle() {
        return status.equals("True");
    }

    static Quiet of(Rule rule, List<Workload> members, Status.Timer timer, Situation situation) {
        Usage usage = situation.usage();
        Instant now = situation.now();
        Duration window = rule.spec().idleAfter();
        Instant soon = now.plus(SOONEST);
        Instant later = Times.later(soon, now.plus(window.dividedBy(10)));
        Instant last = timer.at();
        Reason latest = Reason.of("Restarted", "the timer restarted: %s", timer.cause());
        for (Usage.Traffic call : calls(rule, situation)) {
            if (call.last().isAfter(last)) {
                last = call.last();
                latest = Reason.of("Used", "used by %s", Peers.text(call.client()));
            }
        }
        for (Usage.Traffic call : work(rule, members, situation)) {
            if (call.last().isAfter(last)) {
                last = call.last();
                latest = Reason.of(
                        "Working",
                        "%s, which no Service exposes, calls %s; keepAwake.workers turns this off",
                        call.client().getName(),
                        Peers.text(call.server()));
            }
        }
        // The window ends where coverage does.
        Instant end = usage.doubt().isEmpty() ? Times.earlier(usage.coveredTo(), now) : now;
        if (last.plus(window).isAfter(end)) {
            return new Quiet("False", latest, Times.later(soon, last.plus(window)));
        }
        for (Usage.Traffic call : calls(rule, situation)) {
            if (call.open() && call.last().plus(rule.spec().silentFor()).isAfter(end)) {
                Reason open = Reason.of(
                        "OpenConnection",
                        "%s has a connection open that has not been silent for %s",
                        Peers.text(call.client()),
                        Durations.text(rule.spec().silentFor()));
                return new Quiet("False", open, later);
            }
        }
        if (!usage.doubt().isEmpty()) {
            return new Quiet("Unknown", new Reason("NotCovered", usage.doubt()), later);
        }
        if (usage.coveredFrom().plus(window).isAfter(end)) {
            Reason brief = Reason.of(
                    "NotCovered", "no use, but it has not been watched for a whole %s", Durations.text(window));
            return new Quiet(
                    "Unknown", brief, Times.later(soon, usage.coveredFrom().plus(window)));
        }
        return new Quiet("True", Reason.of("Idle", "no use for %s", Durations.text(window)), later);
    }

    /** The calls from outside. The waker only passes on others' calls, which count where they reach it. */
    private static List<Usage.Traffic> calls(Rule rule, Situation situation) {
        Peer waker = WakerDeployment.peer(rule.namespace());
        Set<Integer> ports =
                rule.status().routes().stream().map(Status.Route::port).collect(Collectors.toSet());
        return situation.usage().inbound().stream()
                .filter(call -> call.server().equals(waker)
                        ? ports.contains(call.port())
                        : !call.client().equals(waker))
                .toList();
    }

    private static List<Usage.Traffic> work(Rule rule, List<Workload> members, Situation situation) {
        Set<Peer> workers = members.stream()
                .filter(each -> rule.spec().workers() && !each.id().isCronJob())
                .filter(each -> situation.holdings().services(each).isEmpty())
                .map(Workload::peer)
                .collect(Collectors.toSet());
        return situation.usage().outbound().stream()
                .filter(call -> workers.contains(call.client()) && !BACKGROUND_PORTS.contains(call.port()))
                .filter(call -> !situation.facts().isBackground(call.server()))
                .toList();
    }
}
