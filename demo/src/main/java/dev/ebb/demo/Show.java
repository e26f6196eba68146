package dev.ebb.demo;

import dev.ebb.page.Site;
import java.time.Duration;

/** The shop's traffic and what Ebb makes of it, live or from a capture. */
sealed interface Show extends AutoCloseable permits LiveShow, RecordedShow {
    String introduction();

    /** What the page shows. */
    Site site();

    View advanceTo(Duration elapsed);

    /** The view once all traffic so far has been counted. */
    View settle();

    String conclusion(View last);

    @Override
    void close();
}
