package dev.ebb.operator.sleep.decide;

import dev.ebb.operator.snapshot.PodView;
import dev.ebb.v1.WakerReport;
import java.time.Instant;

/** What a waker's pod last said of an application, and when. */
public record WakerActivity(PodView pod, Instant at, WakerReport.Activity activity) {
    /** Since when it has had the application. */
    public Instant knownFrom() {
        return at.minusMillis(activity.getKnownMillis());
    }
}
