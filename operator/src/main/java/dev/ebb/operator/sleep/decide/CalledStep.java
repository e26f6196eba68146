package dev.ebb.operator.sleep.decide;

import com.google.common.base.Ascii;
import com.google.common.collect.Comparators;
import com.google.common.net.InetAddresses;
import dev.ebb.api.rule.SpecChange;
import dev.ebb.api.rule.Wake;
import dev.ebb.common.Address;
import dev.ebb.common.Durations;
import dev.ebb.common.Peers;
import dev.ebb.common.Printable;
import dev.ebb.kube.meta.Reason;
import dev.ebb.v1.Peer;
import dev.ebb.v1.WakerReport;
import java.time.Duration;

/** The step of a rule that a call wakes: it notes who called, and backs off if that comes just after each stop. */
record CalledStep(StepBuilder builder, RuleContext context) {
    private static final Duration MOMENTS = Duration.ofMinutes(2);
    private static final int BACKS_OFF_AT = 3;
    private static final int MAX_DOUBLINGS = 5;
    private static final Duration LONGEST_PAUSE = Duration.ofDays(1);
    private static final int MAX_TEXT = 256;

    void step(WakerReport.Demand demand) {
        Peer caller = InetAddresses.isInetAddress(demand.getClient())
                ? context.facts().holder(Address.parse(demand.getClient()))
                : Peers.FOLDED;
        Wake.Call call = new Wake.Call(
                Peers.text(caller),
                line(demand.getMethod()),
                line(demand.getPath()),
                line(demand.getUserAgent()),
                demand.getWebSocket());
        // Whoever passes on others' requests must not be ignored.
        String cure = call.cure()
                .or(() -> SpecChange.ignoring(caller, null, 0)
                        .filter(_ -> !context.use().roles().followsEndpoints(caller)))
                .map(SpecChange::text)
                .orElse("");
        int inARow = inARow();
        builder.beginWake(
                Reason.of(
                        "Called",
                        "the Service %s was called from %s",
                        line(demand.getService()),
                        line(demand.getClient())),
                call,
                cure,
                inARow);
        if (inARow >= BACKS_OFF_AT) {
            Duration pause = Comparators.min(
                    LONGEST_PAUSE,
                    builder.rule
                            .settings()
                            .idleAfter()
                            .multipliedBy(1L << Math.min(inARow - BACKS_OFF_AT + 1, MAX_DOUBLINGS)));
            builder.pause(
                    Reason.of(
                            "BackingOff",
                            "it was woken within moments of its last %d stops, so the next waits for %s or an edit of the rule: %s%s",
                            inARow,
                            Durations.text(pause),
                            call.text(),
                            cure.isEmpty() ? "" : "; that ends with " + cure),
                    pause,
                    "");
        }
    }

    /** A stop that was asked for says nothing of the timer. */
    private int inARow() {
        if (!builder.reason.word().equals(AwakeStep.IDLE) || builder.hasPassed(builder.since, MOMENTS)) {
            return 0;
        }
        return 1
                + builder.wakes.stream()
                        .limit(1)
                        .filter(last -> last.generation() == builder.rule.generation())
                        .mapToInt(Wake::inARow)
                        .sum();
    }

    /** A caller has chosen this text. */
    private static String line(String text) {
        return Printable.printable(Ascii.truncate(text, MAX_TEXT, ""));
    }
}
