package dev.ebb.agent;

import dev.ebb.agent.table.EdgeTable;
import dev.ebb.common.Times;
import dev.ebb.v1.Gap;
import dev.ebb.v1.Heartbeat;
import dev.ebb.v1.Loss;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the agent vouches for: the time that it has observed without a gap, and what it has lost or dropped. */
final class AgentCoverage {
    /** Losses with one cause that are closer than this make one gap. */
    private static final Duration ONE_GAP = Duration.ofMinutes(1);

    private record Stretch(long id, Gap.Kind kind, long count, Instant from, Instant to) {}

    private final Map<String, Stretch> losses = new LinkedHashMap<>();
    private long stretches;
    private @Nullable Instant from;
    private Instant to = Instant.MIN;
    private long forgottenRevision;
    private Instant forgottenLast = Instant.MIN;

    @Nullable
    Instant from() {
        return from;
    }

    Duration length() {
        return from == null || to.isBefore(from) ? Duration.ZERO : Duration.between(from, to);
    }

    void observed(Instant since, Instant until) {
        from = from == null ? since : from;
        to = until;
    }

    void lose(Gap.Kind kind, long count, Instant since, Instant until, String detail) {
        Stretch last = losses.get(detail);
        losses.put(
                detail,
                last == null || last.to.plus(ONE_GAP).isBefore(since)
                        ? new Stretch(++stretches, kind, count, since, until)
                        : new Stretch(last.id, kind, last.count + count, last.from, until));
        if (kind != Gap.Kind.FOLDED) {
            from = until;
        }
    }

    void forgot(EdgeTable.Entry entry) {
        forgottenRevision = Math.max(forgottenRevision, entry.revision);
        forgottenLast = Times.later(forgottenLast, entry.lastKnown());
    }

    Heartbeat.Builder heartbeat(Instant now) {
        Heartbeat.Builder heartbeat = Heartbeat.newBuilder();
        if (from != null && !to.isBefore(from)) {
            heartbeat.setCoveredFromAge(Times.age(from, now)).setCoveredToAge(Times.age(to, now));
        }
        if (forgottenRevision > 0) {
            heartbeat.setForgottenRevision(forgottenRevision).setForgottenAge(Times.age(forgottenLast, now));
        }
        losses.forEach((detail, loss) -> heartbeat.addLosses(Loss.newBuilder()
                .setId(loss.id)
                .setKind(loss.kind)
                .setCount(loss.count)
                .setFromAge(Times.age(loss.from, now))
                .setToAge(Times.age(loss.to, now))
                .setDetail(detail)));
        return heartbeat;
    }
}
