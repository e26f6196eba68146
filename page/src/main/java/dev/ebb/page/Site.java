package dev.ebb.page;

import io.grpc.Channel;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link PageServer} shows, and to whom.
 *
 * @param controls null for a site that only reads
 */
public record Site(
        Channel api,
        Source source,
        PageAccess access,
        @Nullable Controls controls) {
    public Site {
        if (controls != null && !(access instanceof PageAccess.Link)) {
            throw new IllegalArgumentException("one user's controls must be behind that user's link");
        }
    }

    public Site(Channel api, Source source, PageAccess access) {
        this(api, source, access, null);
    }

    public enum Source {
        LIVE,
        /** The demo's, whose clock runs. */
        RECORDING,
        /** Its clock stands still between answers. */
        CAPTURE
    }
}
