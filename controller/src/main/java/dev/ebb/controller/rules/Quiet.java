package dev.ebb.controller.rules;

import dev.ebb.controller.Usage;
import dev.ebb.controller.kube.Reason;
import dev.ebb.v1.Peer;
import dev.ebb.wire.Durations;
import dev.ebb.wire.Peers;
import dev.ebb.wire.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Whether an application has gone a whole covered window without use.
 *
 * @param status that of the condition Idle: True, False or Unknown
 * @param used when traffic last kept it awake, or the epoch
 * @param due when to ask again at the latest
 */
record Quiet(String status, Reason reason, Instant used, Instant due) {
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
        Instant used = Instant.EPOCH;
        Reason latest = Reason.of("Restarted", "the timer restarted: %s", timer.cause());
        Reason restarted = latest;
        for (Usage.Traffic call : calls(rule, situation)) {
            if (call.last().isAfter(used)) {
                used = call.last();
                latest = Reason.of("Used", "used by %s", Peers.text(call.client()));
            }
        }
        for (Usage.Traffic call :
                work(rule, workers(members, situation), usage, situation).toList()) {
            if (call.last().isAfter(used)) {
                used = call.last();
                latest = Reason.of(
                        "Working",
                        "%s, which no Service exposes, calls %s; keepAwake.workers turns this off",
                        call.client().getName(),
                        Peers.text(call.server()));
            }
        }
        Instant last = Times.later(used, timer.at());
        // The window ends where coverage does.
        Instant end = usage.doubt().isEmpty() ? Times.earlier(usage.coveredTo(), now) : now;
        if (last.plus(window).isAfter(end)) {
            return new Quiet(
                    "False", used.isAfter(timer.at()) ? latest : restarted, used, Times.later(soon, last.plus(window)));
        }
        for (Usage.Traffic call :
                Stream.concat(calls(rule, situation).stream(), forwards(rule)).toList()) {
            if (call.open() && call.last().plus(rule.spec().silentFor()).isAfter(end)) {
                Reason open = Reason.of(
                        "OpenConnection",
                        "%s has a connection open that has not been silent for %s",
                        Peers.text(call.client()),
                        Durations.text(rule.spec().silentFor()));
                return new Quiet("False", open, used, later);
            }
        }
        if (!usage.doubt().isEmpty()) {
            return new Quiet("Unknown", new Reason("NotCovered", usage.doubt()), used, later);
        }
        if (usage.coveredFrom().plus(window).isAfter(end)) {
            Reason brief = Reason.of(
                    "NotCovered", "no use, but it has not been watched for a whole %s", Durations.text(window));
            return new Quiet(
                    "Unknown",
                    brief,
                    used,
                    Times.later(soon, usage.coveredFrom().plus(window)));
        }
        return new Quiet("True", Reason.of("Idle", "no use for %s", Durations.text(window)), used, later);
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

    /** The webhook sees a port-forward begin, but not end: so it is an open connection, silent since then. */
    static Stream<Usage.Traffic> forwards(Rule rule) {
        Peer kubectl = Peers.address("kubectl port-forward");
        return Stream.ofNullable(rule.forward().at()).map(at -> new Usage.Traffic(kubectl, kubectl, 0, at, true, ""));
    }

    private static Set<Peer> workers(List<Workload> members, Situation situation) {
        return members.stream()
                .filter(each -> !each.id().isCronJob())
                .filter(each -> situation.holdings().services(each).isEmpty())
                .map(Workload::peer)
                .collect(Collectors.toSet());
    }

    /** The calls that show workloads which no Service exposes to be at work. */
    static Stream<Usage.Traffic> work(Rule rule, Set<Peer> workers, Usage usage, Situation situation) {
        return usage.outbound().stream()
                .filter(call -> rule.spec().workers() && workers.contains(call.client()))
                .filter(call -> !BACKGROUND_PORTS.contains(call.port()))
                .filter(call -> !situation.facts().isBackground(call.server()));
    }
}
