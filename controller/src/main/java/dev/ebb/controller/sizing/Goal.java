package dev.ebb.controller.sizing;

import com.google.common.primitives.Longs;
import com.google.errorprone.annotations.Immutable;
import dev.ebb.controller.resources.Resource;
import dev.ebb.controller.usage.Profile;
import dev.ebb.inventory.Size;

/** How much room a container is given beyond what it has used. docs/right-sizing.md has the same figures. */
public enum Goal {
    ECONOMY("Economy", new Percentiles(80, 50), 0, 90, 10),
    BALANCED("Balanced", new Percentiles(94, 80), 0.25, 100, 15),
    SAFE("Safe", new Percentiles(99, 99), 0.5, 100, 30);

    /** What history calls for, before any guardrail, and what that rests on. */
    public record Need(Size size, String evidence) {}

    /** All the time counts beside the time in use, as work may come with no call. */
    @Immutable
    private record Percentiles(int overall, int inUse) {
        static final Percentiles MEDIAN = new Percentiles(50, 50);

        // A bucket's top may lie above all that was ever in it.
        long overall(Profile.Series used) {
            return overall == 100 ? used.peak() : Math.min(used.percentile(overall), used.peak());
        }

        long inUse(Profile.Series used) {
            return Math.min(used.percentileInUse(inUse), used.peak());
        }

        long greater(Profile.Series used) {
            return Math.max(overall(used), inUse(used));
        }
    }

    final String text;
    private final Percentiles cpu;

    /** CPU that is lacking only slows a start, so a request covers just this much of it. */
    private final double shareOfStart;

    private final Percentiles memory;
    private final int marginPercent;

    Goal(String text, Percentiles cpu, double shareOfStart, int memoryPercentile, int marginPercent) {
        this.text = text;
        this.cpu = cpu;
        this.shareOfStart = shareOfStart;
        this.memory = new Percentiles(memoryPercentile, memoryPercentile);
        this.marginPercent = marginPercent;
    }

    /** The margin on CPU is over its median: over a high percentile it costs much, and spares little. */
    public Need need(Resource resource, Profile profile) {
        Profile.Series used = resource.of(profile);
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
                        text,
                        marginPercent,
                        isCpu ? " to the median, " + resource.rough(usual) : "");
        return new Need(new Size(request, limit), evidence);
    }

    long withMargin(Resource resource, double amount) {
        return resource.round(amount * (100 + marginPercent) / 100);
    }
}
