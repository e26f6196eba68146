package dev.ebb.operator.snapshot;

import dev.ebb.common.Shared;
import dev.ebb.kube.json.Tree;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How one of a pod's containers fares.
 *
 * @param runningSince null if it does not run
 * @param lastEnd at the epoch if it has never ended
 */
public record ContainerStatus(
        String name, int restarts, @Nullable Instant runningSince, End lastEnd) {
    /** A container that ends sooner than this after its start, and is not yet older, is taken to crash at each start. */
    public static final Duration SHORT_RUN = Duration.ofMinutes(1);

    public record End(String reason, int exitCode, Instant startedAt, Instant finishedAt) {}

    static ContainerStatus read(Tree status) {
        Tree end = status.at(status.at("state", "terminated").exists() ? "state" : "lastState", "terminated");
        return new ContainerStatus(
                status.text("name").intern(),
                (int) status.number("restartCount"),
                status.time("state", "running", "startedAt"),
                Shared.of(new End(
                        end.text("reason"),
                        (int) end.number("exitCode"),
                        Objects.requireNonNullElse(end.time("startedAt"), Instant.EPOCH),
                        Objects.requireNonNullElse(end.time("finishedAt"), Instant.EPOCH))));
    }

    boolean isCrashing(Instant now) {
        boolean brief = lastEnd.startedAt.plus(SHORT_RUN).isAfter(lastEnd.finishedAt);
        boolean recovered =
                runningSince != null && (!brief || runningSince.plus(SHORT_RUN).isBefore(now));
        return lastEnd.exitCode != 0 && !recovered;
    }
}
