package dev.ebb.operator.trial;

import dev.ebb.kube.meta.Reason;
import org.jspecify.annotations.Nullable;

/** What has been seen since Ebb made a change. Each method gives null where it has nothing to tell. */
public interface Evidence {
    /** Harm that the change may have done. */
    @Nullable
    Reason harm();

    /** A failure that undoing the change would not mend. */
    default @Nullable Reason failure() {
        return null;
    }

    /** What has yet to be seen before the change can be trusted. */
    @Nullable
    Reason doubt();
}
