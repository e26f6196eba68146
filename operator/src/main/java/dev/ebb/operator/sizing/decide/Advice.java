package dev.ebb.operator.sizing.decide;

import dev.ebb.api.scaler.Floors;
import dev.ebb.api.scaler.ScalerStatus;
import dev.ebb.common.Durations;
import dev.ebb.common.RequestAndLimit;
import dev.ebb.controller.usage.UsageProfile;
import dev.ebb.kube.meta.Reason;
import dev.ebb.kube.resources.Resource;
import java.time.Instant;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * What is recommended for one resource of one container.
 *
 * @param target null if nothing is
 * @param next as much of the way there as is worth a change
 * @param killNoticedAt if running out of memory has raised it
 * @param shortfall why it may not have what it needs
 */
record Advice(
        RequestAndLimit current,
        @Nullable RequestAndLimit target,
        RequestAndLimit next,
        String evidence,
        boolean lacksData,
        @Nullable Instant killNoticedAt,
        @Nullable Reason shortfall) {
    /** The share of the least history that a workload with a Service must have been in use for, to be cut. */
    private static final int IN_USE_ONE_IN = 24;

    /** After a kill, or where a limit throttles. */
    private static final double RAISE = 1.25;

    private static final long LEAST_RAISE_BYTES = 32 << 20;

    static Advice of(String container, AllowedSizes fit, UsageProfile profile, ScalerContext context, Floors floors) {
        Resource resource = fit.resource();
        RequestAndLimit current = fit.current();
        if (context.autoscaler(container, resource) instanceof String autoscaler) {
            return none(current, "left alone: the HorizontalPodAutoscaler " + autoscaler + " scales on it", false);
        }
        UsageProfile.Kill kill = resource == Resource.MEMORY ? profile.kill(context.now()) : null;
        boolean known = profile.observed().compareTo(context.leastHistory()) >= 0
                && (resource == Resource.CPU || profile.memory().peak() > 0);
        if (!known && kill == null) {
            return none(current, shortOfData(profile, context), true);
        }
        if (fit.conflict() instanceof String conflict) {
            return none(current, "left alone: " + conflict, false);
        }
        Goal.Need need =
                known ? fit.rails().goal().need(resource, profile) : new Goal.Need(current, "too little history");
        RequestAndLimit size = need.size();
        String evidence = need.evidence();
        if (known && lacksUse(profile, context)) {
            size = size.max(current);
            evidence += "; not lowered, as a Service leads to it and it has hardly been called";
        }
        Goal.Need least = leastLimit(container, fit, profile, context);
        if (least.size().limit() > size.limit()) {
            size = size.max(least.size());
            evidence += "; " + least.evidence();
        }
        RequestAndLimit floor = floors.of(container, resource, current);
        if (!size.max(floor).equals(size)) {
            size = size.max(floor);
            evidence += "; not lowered, as a cut was undone or is still on trial";
        }
        if (kill != null) {
            size = size.max(raised(kill.memory(), profile));
            evidence += "; it ran out of memory at " + kill.at() + " with a limit of "
                    + resource.rough(kill.memory().limit());
        }
        RequestAndLimit target = fit.target(size);
        if (target.request() < size.request() || (target.limit() > 0 && target.limit() < size.limit())) {
            evidence += "; held below what that calls for by its guardrails or its limit";
        }
        RequestAndLimit then = kill == null ? RequestAndLimit.NONE : kill.memory();
        ToLongFunction<RequestAndLimit> cure = then.limit() > 0 ? RequestAndLimit::limit : RequestAndLimit::request;
        if (kill == null || cure.applyAsLong(current) > cure.applyAsLong(then)) {
            return new Advice(
                    current,
                    target,
                    fit.step(target, size),
                    evidence,
                    false,
                    null,
                    shortfall(container, resource, size, target, profile));
        }
        // No threshold holds back the answer to a kill, and nothing short of an answer is worth a change.
        return cure.applyAsLong(target) > cure.applyAsLong(current)
                ? new Advice(current, target, target, evidence, false, kill.noticedAt(), null)
                : new Advice(
                        current,
                        target,
                        fit.allows(current) ? current : target,
                        evidence,
                        false,
                        null,
                        Reason.of(
                                "OutOfMemory",
                                "%s ran out of memory at %s, and its max, scalingPolicy or a LimitRange allows no more than %s",
                                container,
                                kill.at(),
                                resource.rough(cure.applyAsLong(current))));
    }

    /** What the samples of its use can't tell about a limit. */
    private static Goal.Need leastLimit(
            String container, AllowedSizes fit, UsageProfile profile, ScalerContext context) {
        Resource resource = fit.resource();
        long limit = fit.current().limit();
        long ceiling = profile.of(resource).ceiling();
        BiFunction<Long, String, Goal.Need> least = (amount, why) -> new Goal.Need(new RequestAndLimit(0, amount), why);
        if (resource == Resource.CPU) {
            return least.apply(
                    resource.round(ceiling * RAISE), "a limit of " + resource.rough(ceiling) + " has throttled it");
        }
        if (context.podSpec().memorySetting(container) instanceof String sign) {
            return least.apply(limit, "its limit is not lowered, as it sizes its own memory: it has " + sign);
        }
        if (ceiling == 0) {
            return least.apply(limit, "its limit is not lowered, as the kernel has told no peak");
        }
        long peak = Math.min(limit, fit.rails().goal().withMargin(resource, (double) ceiling));
        long half = resource.round(limit / 2.0);
        return peak > half
                ? least.apply(peak, "the kernel's peak is " + resource.rough(ceiling))
                : least.apply(half, "a limit is at most halved at a time");
    }

    private static @Nullable Reason shortfall(
            String container, Resource resource, RequestAndLimit need, RequestAndLimit target, UsageProfile profile) {
        if (resource == Resource.CPU && target.limit() > 0 && profile.cpu().ceiling() >= target.limit()) {
            return Reason.of(
                    "Throttled",
                    "%s is throttled, and its max or scalingPolicy allows no CPU limit above %s",
                    container,
                    resource.rough(target.limit()));
        }
        return target.request() < need.request()
                ? Reason.of(
                        "Capped",
                        "%s needs %s of %s, and its guardrails or its limit allow %s",
                        container,
                        resource.rough(need.request()),
                        resource.key,
                        resource.rough(target.request()))
                : null;
    }

    static boolean lacksUse(UsageProfile profile, ScalerContext context) {
        return context.isExposed()
                && profile.inUse().compareTo(context.leastHistory().dividedBy(IN_USE_ONE_IN)) < 0;
    }

    private static Advice none(RequestAndLimit current, String why, boolean lacksData) {
        return new Advice(current, null, current, why, lacksData, null, null);
    }

    private static String shortOfData(UsageProfile profile, ScalerContext context) {
        return profile.observed().compareTo(context.leastHistory()) >= 0
                ? "the agent can't read its memory: see the chart's agent.cgroupPath"
                : "too little history: %s of the %s that it takes"
                        .formatted(Durations.rough(profile.observed()), Durations.text(context.leastHistory()));
    }

    /** With no limit, it was the node that ran out, and only a higher request helps. */
    private static RequestAndLimit raised(RequestAndLimit before, UsageProfile profile) {
        return before.limit() > 0
                ? new RequestAndLimit(Resource.MEMORY.round(before.request() * RAISE), raised(before.limit()))
                : new RequestAndLimit(
                        raised(Math.max(before.request(), profile.memory().peak())), 0);
    }

    private static long raised(long bytes) {
        return Resource.MEMORY.round(Math.max(bytes * RAISE, (double) (bytes + LEAST_RAISE_BYTES)));
    }

    Advice putOff() {
        return new Advice(current, target, current, evidence, lacksData, null, shortfall);
    }

    Advice leftAlone(String why) {
        return none(current, "left alone: " + why, false);
    }

    ScalerStatus.ForResource status(Resource resource) {
        RequestAndLimit shown = Objects.requireNonNullElse(target, RequestAndLimit.NONE);
        return new ScalerStatus.ForResource(
                resource.text(shown.request()),
                resource.text(shown.limit()),
                resource.text(current.request()),
                resource.text(current.limit()),
                evidence);
    }
}
