package dev.ebb.operator.sleep.decide;

import dev.ebb.api.rule.Rule;
import dev.ebb.api.rule.RuleStatus;
import dev.ebb.common.Times;
import dev.ebb.controller.use.Coverage;
import dev.ebb.kube.meta.Reason;
import dev.ebb.operator.snapshot.IngressView;
import dev.ebb.operator.snapshot.ServiceView;
import dev.ebb.operator.snapshot.WorkloadView;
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
public record ProxyDetection(
        List<ServiceView> services,
        @Nullable Reason fault,
        @Nullable Instant since,
        boolean contested) {
    public static final ProxyDetection NONE = new ProxyDetection(List.of(), null, null, false);
    static final String PROXIED = "Proxied";

    /** The reasons of a pause that also leaves the Ingress alone. */
    static final String CONTESTED = "IngressContested";

    public static final String RESTORED = "Restored";

    private static final int MAX_NAME = 63;

    /** A report's ages wobble by the time that it takes to arrive. */
    private static final Duration SLACK = Duration.ofSeconds(1);

    /** What the rule wants, before anything is known of how far that has come. */
    public static ProxyDetection of(Rule rule, RuleContext context, List<IngressView> ingresses, boolean allowed) {
        if (!rule.settings().proxy() || rule.deleting()) {
            return NONE;
        }
        List<ServiceView> services = context.membership().all().stream()
                .flatMap(workload -> context.snapshot().services(workload).stream())
                .filter(service -> ingresses.stream()
                        .anyMatch(ingress -> ingress.services().contains(service.name())))
                .toList();
        Reason fault = fault(rule, context, services, allowed);
        return new ProxyDetection(fault == null ? services : List.of(), fault, null, false);
    }

    private static @Nullable Reason fault(Rule rule, RuleContext context, List<ServiceView> services, boolean allowed) {
        if (!allowed) {
            return new Reason("NotAllowed", "Ebb may change no Ingress: set the chart's rbac.proxyIngresses");
        }
        if (!rule.settings().enforce()) {
            return new Reason("DryRun", "a rule in DryRun mode leaves the Ingress alone, and so sees no use");
        }
        if (context.membership().refusal() != null) {
            return context.membership().refusal();
        }
        if (rule.pauseAt(context.now()) instanceof RuleStatus.Pause pause
                && Set.of(CONTESTED, RESTORED).contains(pause.reason())) {
            return new Reason(pause.reason(), pause.message());
        }
        if (services.isEmpty()) {
            return new Reason("NoIngress", "no Ingress leads to a Service of its workload");
        }
        for (ServiceView service : services) {
            if ((service.name() + IngressView.SUFFIX).length() > MAX_NAME) {
                return Reason.of(
                        "NameTooLong",
                        "the name of the Service %s may have at most %d characters",
                        service.name(),
                        MAX_NAME - IngressView.SUFFIX.length());
            }
        }
        List<WorkloadView> workloads = context.membership().all();
        WakerRoutes routes = WakerRoutes.of(rule, workloads, context);
        return routes.blocker() != null
                ? routes.blocker()
                : new NetworkPolicies(rule, context).blocker(workloads, routes.all());
    }

    public boolean isWanted() {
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
    public Coverage vouch(List<WakerActivity> heard, String wakersTrouble, Coverage agents) {
        Instant from = Objects.requireNonNullElse(since, Instant.EPOCH);
        Instant to = Instant.MAX;
        for (WakerActivity each : heard) {
            from = Times.later(from, each.knownFrom());
            to = Times.earlier(to, each.at().minus(SLACK));
        }
        Reason doubt = heard.isEmpty() && since != null ? new Reason("", "no waker is heard") : doubt(wakersTrouble);
        return new Coverage(doubt == null ? "" : doubt.message(), from, to, agents.sampledTo());
    }
}
