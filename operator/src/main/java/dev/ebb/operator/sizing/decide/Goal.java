package dev.ebb.operator.sizing.decide;

import com.google.common.base.CaseFormat;
import com.google.common.primitives.Longs;
import com.google.errorprone.annotations.Immutable;
import dev.ebb.api.scaler.ContainerPolicy;
import dev.ebb.common.RequestAndLimit;
import dev.ebb.controller.usage.UsageProfile;
import dev.ebb.kube.resources.Resource;
import org.jspecify.annotations.Nullable;

/** How much room a container is given beyond what it has used. docs/right-sizing.md has the same figures. */
public enum Goal {
    ECONOMY(new Percentiles(80, 50), 0, 90, 10),
    BALANCED(new Percentiles(94, 80), 0.25, 100, 15),
    SAFE(new Percentiles(99, 99), 0.5, 100, 30);

    /** What history calls for, before any guardrail, and what that rests on. */
    public record Need(RequestAndLimit size, String evidence) {}

    /** All the time counts beside the time in use, as work may come with no call. */
    @Immutable
    private record Percentiles(int overall, int inUse) {
        static final Percentiles MEDIAN = new Percentiles(50, 50);

        // A bucket's top may lie above all that was ever in it.
        long overall(UsageProfile.Series used) {
            return overall == 100 ? used.peak() : Math.min(used.percentile(overall), used.peak());
        }

        long inUse(UsageProfile.Series used) {
            return Math.min(used.percentileInUse(inUse), used.peak());
        }

        long greater(UsageProfile.Series used) {
            return Math.max(overall(used), inUse(used));
        }
    }

    private final Percentiles cpu;

    /** CPU that is lacking only slows a start, so a request covers just this much of it. */
    private final double shareOfStart;

    private final Percentiles memory;
    private final int marginPercent;

    Goal(Percentiles cpu, double shareOfStart, int memoryPercentile, int marginPercent) {

        this.cpu = cpu;
        this.shareOfStart = shareOfStart;
        this.memory = new Percentiles(memoryPercentile, memoryPercentile);
        this.marginPercent = marginPercent;
    }

    static Goal of(ContainerPolicy.@Nullable ScalingGoal given) {
        return switch (given) {
            case Economy -> ECONOMY;
            case Balanced -> BALANCED;
            case Safe -> SAFE;
            case null -> BALANCED;
        };
    }

    /** The margin on CPU is over its median: over a high percentile it costs much, and spares little. */
    public Need need(Resource resource, UsageProfile profile) {
        UsageProfile.Series used = profile.of(resource);
        boolean isCpu = resource == Resource.CPU;
        Percentiles high = isCpu ? cpu : memory;
        long usual = isCpu ? Percentiles.MEDIAN.overall(used) : high.greater(used);
        // What has only ever been seen starting, as a short Job, has no other use to go by.
        double start = used.peakOfStart() * (isCpu && usual > 0 ? shareOfStart : 1);
        long request = Longs.max(
                resource.least,
                resource.round((double) high.greater(used)),
                withMargin(resource, Math.max((double) usual, start)));
        long limit = Math.max(request, withMargin(resource, (double) used.peak()));
        String evidence = "p%d %s in use and p%d %s overall, %s at start-up, %s at most; %s adds %d%%%s"
                .formatted(
                        high.inUse,
                        resource.rough(high.inUse(used)),
                        high.overall,
                        resource.rough(high.overall(used)),
                        resource.rough(used.peakOfStart()),
                        resource.rough(used.peak()),
                        CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.UPPER_CAMEL, name()),
                        marginPercent,
                        isCpu ? " to the median, " + resource.rough(usual) : "");
        return new Need(new RequestAndLimit(request, limit), evidence);
    }

    long withMargin(Resource resource, double amount) {
        return resource.round(amount * (100 + marginPercent) / 100);
    }
}
