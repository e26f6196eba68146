package dev.ebb.controller.sizing;

import dev.ebb.controller.kube.Fields;
import dev.ebb.controller.resources.Resource;
import dev.ebb.controller.usage.Profile;
import dev.ebb.inventory.Size;
import dev.ebb.wire.Durations;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What is recommended for one resource of one container.
 *
 * @param target null if nothing is
 * @param next as much of the way there as is worth a change
 * @param killNoticedAt if running out of memory has raised it
 */
record Advice(
        Size current,
        @Nullable Size target,
        Size next,
        String evidence,
        boolean lacksData,
        @Nullable Instant killNoticedAt) {
    /** The share of the least history that a workload with a Service must have been in use for, to be cut. */
    private static final int IN_USE_ONE_IN = 24;

    private static final double RAISE_AFTER_KILL = 1.25;
    private static final long LEAST_RAISE_BYTES = 32 << 20;

    static Advice of(String container, Fit fit, Profile profile, Scene scene) {
        Resource resource = fit.resource();
        Size current = fit.current();
        if (scene.autoscaler(container, resource) instanceof String autoscaler) {
            return none(current, "left alone: the HorizontalPodAutoscaler " + autoscaler + " scales on it", false);
        }
        Profile.Kill kill = resource == Resource.MEMORY ? profile.kill(scene.now()) : null;
        boolean known = profile.observed().compareTo(scene.leastHistory()) >= 0
                && (resource == Resource.CPU || profile.memory().peak() > 0);
        if (!known && kill == null) {
            return none(current, shortOfData(profile, scene), true);
        }
        if (fit.conflict() instanceof String conflict) {
            return none(current, "left alone: " + conflict, false);
        }
        Goal.Need need =
                known ? fit.rails().goal().need(resource, profile) : new Goal.Need(current, "too little history");
        Size size = need.size();
        String evidence = need.evidence();
        if (known && lacksUse(profile, scene)) {
            size = max(size, current);
            evidence += "; not lowered, as a Service leads to it and it has hardly been called";
        }
        if (kill != null) {
            size = max(size, raised(kill.memory(), profile));
            evidence += "; it ran out of memory at " + kill.at() + " with a limit of "
                    + resource.rough(kill.memory().limit());
        }
        Size target = fit.target(size);
        if (target.request() < size.request() || (target.limit() > 0 && target.limit() < size.limit())) {
            evidence += "; held below what that calls for by its guardrails or its limit";
        }
        // No threshold holds back the answer to a kill.
        Size then = kill == null ? Size.NONE : kill.memory();
        boolean answers = kill != null
                && (then.limit() > 0
                        ? current.limit() <= then.limit() && target.limit() > current.limit()
                        : current.request() <= then.request() && target.request() > current.request());
        return kill != null && answers
                ? new Advice(current, target, target, evidence, false, kill.noticedAt())
                : new Advice(current, target, fit.step(target, size), evidence, false, null);
    }

    static boolean lacksUse(Profile profile, Scene scene) {
        return scene.isExposed()
                && profile.inUse().compareTo(scene.leastHistory().dividedBy(IN_USE_ONE_IN)) < 0;
    }

    private static Advice none(Size current, String why, boolean lacksData) {
        return new Advice(current, null, current, why, lacksData, null);
    }

    private static String shortOfData(Profile profile, Scene scene) {
        return profile.observed().compareTo(scene.leastHistory()) >= 0
                ? "the agent can't read its memory: see the chart's agent.cgroupPath"
                : "too little history: %s of the %s that it takes"
                        .formatted(Durations.rough(profile.observed()), Durations.text(scene.leastHistory()));
    }

    /** With no limit, it was the node that ran out, and only a higher request helps. */
    private static Size raised(Size before, Profile profile) {
        return before.limit() > 0
                ? new Size(Resource.MEMORY.round(before.request() * RAISE_AFTER_KILL), raised(before.limit()))
                : new Size(raised(Math.max(before.request(), profile.memory().peak())), 0);
    }

    private static long raised(long bytes) {
        return Resource.MEMORY.round(Math.max(bytes * RAISE_AFTER_KILL, (double) (bytes + LEAST_RAISE_BYTES)));
    }

    private static Size max(Size a, Size b) {
        return new Size(Math.max(a.request(), b.request()), Math.max(a.limit(), b.limit()));
    }

    Advice leftAlone(String why) {
        return none(current, "left alone: " + why, false);
    }

    Map<String, Object> json(Resource resource) {
        return Fields.of(
                "request",
                target == null ? "" : resource.text(target.request()),
                "limit",
                target == null ? "" : resource.text(target.limit()),
                "currentRequest",
                resource.text(current.request()),
                "currentLimit",
                resource.text(current.limit()),
                "evidence",
                evidence);
    }
}
