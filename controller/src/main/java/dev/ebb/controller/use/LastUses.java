package dev.ebb.controller.use;

import dev.ebb.common.Times;
import dev.ebb.v1.Application;
import dev.ebb.v1.Peer;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.stream.Stream;

/**
 * When an application was last in use, from which its state over any window follows.
 *
 * @param other what is no clockwork
 */
public record LastUses(Instant other, Instant any, Coverage coverage) {
    public static LastUses of(
            UseDefinition use, Set<Peer> members, Set<Peer> application, Coverage coverage, Instant now) {
        Instant other = last(use.withoutClockwork().uses(members, application), now);
        Instant clockwork = Stream.concat(use.usage().into(members), use.workerCalls(members, application))
                .filter(call -> call.clockwork() != null)
                .map(Traffic::last)
                .reduce(other, Times::later);
        return new LastUses(other, clockwork, coverage);
    }

    private static Instant last(Stream<Use> uses, Instant now) {
        return uses.map(use -> use.holdsUntil().isAfter(now) ? now : use.at()).reduce(Instant.EPOCH, Times::later);
    }

    public Application.State state(Duration window, Instant now) {
        Instant from = now.minus(window);
        if (other.isAfter(from)) {
            return Application.State.IN_USE;
        }
        if (coverage.isInDoubt() || coverage.from().isAfter(from)) {
            return Application.State.UNKNOWN;
        }
        return any.isAfter(from) ? Application.State.MACHINES_ONLY : Application.State.IDLE;
    }
}
