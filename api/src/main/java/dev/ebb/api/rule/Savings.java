package dev.ebb.api.rule;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.ebb.common.ResourceRequests;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What a rule's sleeps have added up to.
 *
 * @param asOf null unless a sleep is under way, in which {@code cpus} and {@code memoryGiB} are free
 */
public record Savings(
        long sleeps,
        double hours,
        double cpuHours,
        double memoryGiBHours,

        @JsonPropertyDescription("Present only during a sleep.") @Nullable
        Instant asOf,

        double cpus,
        double memoryGiB) {
    public static final Savings NOTHING = new Savings(0, 0, 0, 0, null, 0, 0);

    /** With the sleep that is under way, if any, counted up to this time. */
    public Savings at(Instant now) {
        if (asOf == null || !now.isAfter(asOf)) {
            return this;
        }
        double more = Duration.between(asOf, now).toMillis() / 3.6e6;
        return new Savings(
                sleeps,
                round(hours + more),
                round(cpuHours + cpus * more),
                round(memoryGiBHours + memoryGiB * more),
                now,
                cpus,
                memoryGiB);
    }

    /** Notes what the next sleep will free. */
    public Savings freeing(ResourceRequests requests) {
        double gib = requests.memoryBytes() / (1 << 30);
        return new Savings(sleeps, hours, cpuHours, memoryGiBHours, asOf, round(requests.cpus()), round(gib));
    }

    public ResourceRequests freed() {
        return new ResourceRequests(cpus, memoryGiB * (1 << 30));
    }

    public Savings begin(Instant now) {
        return new Savings(sleeps + 1, hours, cpuHours, memoryGiBHours, now, cpus, memoryGiB);
    }

    public Savings end(Instant now) {
        Savings all = at(now);
        return new Savings(sleeps, all.hours, all.cpuHours, all.memoryGiBHours, null, 0, 0);
    }

    public static double round(double value) {
        return Math.round(value * 1e6) / 1e6;
    }
}
