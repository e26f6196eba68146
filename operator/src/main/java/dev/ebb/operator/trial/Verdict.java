package dev.ebb.operator.trial;

import dev.ebb.kube.meta.Reason;

/** What follows from the {@link Evidence} on a change. Sleep and sizing both act, ask for this, and undo if it says so. */
public sealed interface Verdict {
    /** The change must be undone, and not be made again soon. */
    record Undo(Reason why) implements Verdict {}

    /** Nothing is gained by an undo, but all is not well. */
    record NoCure(Reason why) implements Verdict {}

    record Wait(Reason why) implements Verdict {}

    record Keep() implements Verdict {}

    static Verdict of(Evidence evidence) {
        if (evidence.harm() instanceof Reason harm) {
            return new Undo(harm);
        }
        if (evidence.failure() instanceof Reason failure) {
            return new NoCure(failure);
        }
        return evidence.doubt() instanceof Reason doubt ? new Wait(doubt) : new Keep();
    }
}
