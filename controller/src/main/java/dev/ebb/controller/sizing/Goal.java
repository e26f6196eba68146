package dev.ebb.controller.sizing;

import dev.ebb.controller.resources.Resource;
import dev.ebb.controller.usage.Profile;
import dev.ebb.inventory.Size;

/** How much room a container is given beyond what it has used. docs/right-sizing.md has the same figures. */
public enum Goal {
    ECONOMY("Economy", 80, 0, 90, 10),
    BALANCED("Balanced", 95, 0.25, 99, 15),
    SAFE("Safe", 99, 0.5, 100, 30);

    /** What history calls for, before any guardrail, and what that rests on. */
    public record Need(Size size, String evidence) {}

    final String text;
    private final int cpuPercentile;

    /** CPU that is lacking only slows a start, so a request covers just this much of it. */
    private final double shareOfStart;

    private final int memoryPercentile;
    private final int marginPercent;

    Goal(String text, int cpuPercentile, double shareOfStart, int memoryPercentile, int marginPercent) {
        this.text = text;
        this.cpuPercentile = cpuPercentile;
        this.shareOfStart = shareOfStart;
        this.memoryPercentile = memoryPercentile;
        this.marginPercent = marginPercent;
    }

    /** All the time counts beside the time in use, as work may come with no call. */
    public Need need(Resource resource, Profile profile) {
        Profile.Series used = resource.of(profile);
        boolean cpu = resource == Resource.CPU;
        int percent = cpu ? cpuPercentile : memoryPercentile;
        // A bucket's top may lie above all that was ever in it.
        long inUse = Math.min(used.percentileInUse(percent), used.peak());
        long always = Math.min(used.percentile(percent), used.peak());
        long steady = percent == 100 ? used.peak() : Math.max(inUse, always);
        // What has only ever been seen starting, as a short Job, has no other use to go by.
        double start = used.peakOfStart() * (cpu && always > 0 ? shareOfStart : 1);
        long request = Math.max(resource.least, withMargin(resource, Math.max((double) steady, start)));
        long limit = Math.max(request, withMargin(resource, (double) used.peak()));
        String evidence = "p%d %s in use and %s overall, %s at start-up, %s at most; %s adds %d%%"
                .formatted(
                        percent,
                        resource.rough(inUse),
                        resource.rough(always),
                        resource.rough(used.peakOfStart()),
                        resource.rough(used.peak()),
                        text,
                        marginPercent);
        return new Need(new Size(request, limit), evidence);
    }

    private long withMargin(Resource resource, double amount) {
        return resource.round(amount * (100 + marginPercent) / 100);
    }
}
