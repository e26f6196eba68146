package dev.ebb.controller.rules;

import dev.ebb.controller.kube.Fields;
import dev.ebb.inventory.Requests;
import dev.ebb.inventory.kube.Tree;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a rule's sleeps have added up to.
 *
 * @param asOf null unless a sleep is under way, in which {@code cpus} and {@code memoryGiB} are free
 */
public record Saved(
        long sleeps,
        double hours,
        double cpuHours,
        double memoryGiBHours,
        @Nullable Instant asOf,
        double cpus,
        double memoryGiB) {
    public static final Saved NOTHING = new Saved(0, 0, 0, 0, null, 0, 0);

    static Saved read(Tree saved) {
        return new Saved(
                (long) saved.number("sleeps"),
                saved.number("hours"),
                saved.number("cpuHours"),
                saved.number("memoryGiBHours"),
                saved.time("asOf"),
                saved.number("cpus"),
                saved.number("memoryGiB"));
    }

    /** With the sleep that is under way, if any, counted up to this time. */
    public Saved at(Instant now) {
        if (asOf == null || !now.isAfter(asOf)) {
            return this;
        }
        double more = Duration.between(asOf, now).toMillis() / 3.6e6;
        return new Saved(
                sleeps,
                round(hours + more),
                round(cpuHours + cpus * more),
                round(memoryGiBHours + memoryGiB * more),
                now,
                cpus,
                memoryGiB);
    }

    /** Notes what the next sleep will free. */
    Saved freeing(Requests requests) {
        double gib = requests.memoryBytes() / (1 << 30);
        return new Saved(sleeps, hours, cpuHours, memoryGiBHours, asOf, round(requests.cpus()), round(gib));
    }

    Saved begin(Instant now) {
        return new Saved(sleeps + 1, hours, cpuHours, memoryGiBHours, now, cpus, memoryGiB);
    }

    Saved end(Instant now) {
        Saved all = at(now);
        return new Saved(sleeps, all.hours, all.cpuHours, all.memoryGiBHours, null, 0, 0);
    }

    private static double round(double value) {
        return Math.round(value * 1e6) / 1e6;
    }

    @Nullable
    Map<String, Object> json() {
        return equals(NOTHING)
                ? null
                : Fields.of(
                        "sleeps", sleeps,
                        "hours", hours,
                        "cpuHours", cpuHours,
                        "memoryGiBHours", memoryGiBHours,
                        "asOf", asOf,
                        "cpus", cpus,
                        "memoryGiB", memoryGiB);
    }
}
