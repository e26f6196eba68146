package dev.ebb.controller.rules;

import dev.ebb.controller.kube.Reason;
import dev.ebb.controller.use.Coverage;
import dev.ebb.wire.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Whether a rule with {@code detection: Proxy} can have the waker in its Ingress's path.
 *
 * @param services those whose callers are to go through it; none if there is a fault
 * @param since when they began to, without a break; null if they don't
 * @param contested whether something keeps putting the Ingress back
 */
record Proxy(
        List<Exposure> services,
        @Nullable Reason fault,
        @Nullable Instant since,
        boolean contested) {
    static final Proxy NONE = new Proxy(List.of(), null, null, false);
    static final String PROXIED = "Proxied";

    /** The reasons of a pause that also leaves the Ingress alone. */
    static final String CONTESTED = "IngressContested";

    static final String RESTORED = "Restored";

    private static final int MAX_NAME = 63;

    /** A report's ages wobble by the time that it takes to arrive. */
    private static final Duration SLACK = Duration.ofSeconds(1);

    /** What the rule wants, before anything is known of how far that has come. */
    static Proxy of(Rule rule, Situation situation, List<Door> doors, boolean allowed) {
        if (!rule.spec().proxy() || rule.deleting()) {
            return NONE;
        }
        List<Exposure> services = situation.membership().all().stream()
                .flatMap(workload -> situation.holdings().services(workload).stream())
                .filter(service ->
                        doors.stream().anyMatch(door -> door.services().contains(service.name())))
                .toList();
        Reason fault = fault(rule, situation, services, allowed);
        return new Proxy(fault == null ? services : List.of(), fault, null, false);
    }

    private static @Nullable Reason fault(Rule rule, Situation situation, List<Exposure> services, boolean allowed) {
        if (!allowed) {
            return new Reason("NotAllowed", "Ebb may change no Ingress: set the chart's rbac.proxyIngresses");
        }
        if (!rule.spec().enforce()) {
            return new Reason("DryRun", "a rule in DryRun mode leaves the Ingress alone, and so sees no use");
        }
        if (situation.membership().refusal() != null) {
            return situation.membership().refusal();
        }
        if (rule.pauseAt(situation.now()) instanceof Status.Pause pause
                && Set.of(CONTESTED, RESTORED).contains(pause.reason())) {
            return new Reason(pause.reason(), pause.message());
        }
        if (services.isEmpty()) {
            return new Reason("NoIngress", "no Ingress leads to a Service of its workload");
        }
        for (Exposure service : services) {
            if ((service.name() + Door.SUFFIX).length() > MAX_NAME) {
                return Reason.of(
                        "NameTooLong",
                        "the name of the Service %s may have at most %d characters",
                        service.name(),
                        MAX_NAME - Door.SUFFIX.length());
            }
        }
        List<Workload> workloads = situation.membership().all();
        Routes routes = Routes.of(rule, workloads, situation);
        return routes.blocker() != null
                ? routes.blocker()
                : new Policies(rule, situation).blocker(workloads, routes.all());
    }

    boolean isWanted() {
        return !services.isEmpty();
    }

    /** Why use may go unseen, or null. */
    @Nullable
    Reason doubt(String wakersTrouble) {
        return fault != null || since != null
                ? fault
                : Reason.of("Pending", "the Ingress does not lead through the waker yet: %s", wakersTrouble);
    }

    /** The wakers' word for coverage. Agents, if there are any, only add their samples. */
    Coverage vouch(List<Wakers.Heard> heard, String wakersTrouble, Coverage agents) {
        Instant from = Objects.requireNonNullElse(since, Instant.EPOCH);
        Instant to = Instant.MAX;
        for (Wakers.Heard each : heard) {
            from = Times.later(from, each.knownFrom());
            to = Times.earlier(to, each.at().minus(SLACK));
        }
        Reason doubt = heard.isEmpty() && since != null ? new Reason("", "no waker is heard") : doubt(wakersTrouble);
        return new Coverage(doubt == null ? "" : doubt.message(), from, to, agents.sampledTo());
    }
}
